"""An honest room whose database has gone back in time is doubted, and never caught."""

from dealerd.client.checking.seen_hand import REWOUND
from dealerd.runtime.generations import first_hand
from dealerd_services.table.play import commands
from tests.house.script import script_of
from tests.simulation.standby import Standby
from tests.support.memory_table import MemoryTable


def standby_of(table):
    standby = Standby(table.database, table.ledger, None)
    standby.hold_back()
    return standby


def rewind(table, standby):
    """Gives the snapshot that p1 is sent in place of the generation's first update."""
    standby.take_over(table.now)
    table.fail_over()
    snapshot = table.snapshot("p1")
    for player in ("p1", "p2"):
        table.send(commands.Cut(player, 0, b"", table.seal(player)))
    return snapshot


def script_with(table, snapshot):
    script = script_of(table)
    [jump] = [each for each in script.updates if each.sequence == snapshot.sequence]
    script.steps = [snapshot if step is jump else step for step in script.steps]
    kept = table.database.tables[table.id].hands
    for hand in kept:
        views = table.sealer.open_hand(table.id, hand.number, hand.record).views
        script.hands[hand.number] = table.seen("p1", views)
    return script


def test_g7_the_hand_in_play_is_void_and_the_next_but_one_is_verified(judge):
    with MemoryTable() as table:
        table.turn()
        standby = standby_of(table)
        table.play("raise 100, call")
        snapshot = rewind(table, standby)
        table.finish()
        table.finish()
        script = script_with(table, snapshot)
    first = first_hand(snapshot.table.generation)
    voided, doubted, verified = judge(script)
    assert (voided.number, voided.verdict, voided.problem) == (1, "unchecked", REWOUND)
    assert (doubted.number, verified.number) == (first + 1, first + 2)
    assert (doubted.verdict != "caught", verified.verdict) == (True, "verified")


def test_a_hand_that_was_signed_and_lost_forks_nothing(judge):
    with MemoryTable() as table:
        table.turn()
        standby = standby_of(table)
        table.finish()
        table.finish()
        snapshot = rewind(table, standby)
        table.finish()
        table.finish()
        script = script_with(table, snapshot)
    judged = judge(script)
    assert [hand.verdict for hand in judged] == ["verified", "verified", "unchecked", "verified"]
    assert "new history" in judged[2].problem
