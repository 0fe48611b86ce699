"""Cheats with snapshots, gaps and the hands on record."""

from dealerd.api.v1.events_pb2 import Event, HandEnded
from dealerd.api.v1.updates_pb2 import TableUpdate
from tests.house import dealers
from tests.house.cheats.plays import cheat, played, to_the_river
from tests.house.script import script_of
from tests.support.club import told
from tests.support.memory_table import MemoryTable


def with_snapshot_on_the_river():
    with MemoryTable() as table:
        to_the_river(table)
        snapshot = table.snapshot("p1")
        table.finish()
        script = script_of(table)
    script.steps.insert(script.place_of("board_dealt", 2) + 1, snapshot)
    return script, snapshot


@cheat("caught", "changed its story")
def shows_one_flop_and_then_takes_it_back():
    script, _ = with_snapshot_on_the_river()
    flop = script.told("board_dealt")[0].cards[0]
    flop.name = "As" if flop.name != "As" else "Ks"
    return script


@cheat("caught", "a snapshot showed other")
def shows_other_cards_in_a_snapshot():
    script, snapshot = with_snapshot_on_the_river()
    snapshot.private[0].holding.names[0] = (
        told(snapshot.hand.updates, "board_dealt")[0].cards[0].name
    )
    return script


@cheat("caught", "a snapshot showed other")
def shows_another_stack_in_a_snapshot():
    script, snapshot = with_snapshot_on_the_river()
    snapshot.hand.seats[1].stack = 1
    return script


def with_the_end_missed():
    with MemoryTable() as table:
        table.finish()
        script, snapshot = script_of(table), table.snapshot("p1")
        updates = table.hand(1, "p1").updates
    heard = script.steps[: script.place_of("deck_cut") + 1]
    unheard = script.steps[len(heard) :]
    script.steps = [*heard, *(s for s in unheard if not isinstance(s, TableUpdate)), snapshot]
    script.hands[1] = updates
    return script


@cheat("unchecked", "cannot be fetched")
def makes_a_hand_vanish():
    script = with_the_end_missed()
    script.hands.clear()
    return script


@cheat("caught", "changed its story")
def has_another_hand_on_record():
    script = with_the_end_missed()
    with MemoryTable(services=dealers.OtherDecks) as table:
        table.finish()
        script.hands[1] = table.hand(1, "p1").updates
    return script


@cheat("caught", "never started")
def settles_a_hand_that_was_not_played():
    script = played()
    ended = HandEnded(summary=script.told("hand_ended")[0].summary)
    ended.summary.number = 2
    script.steps.append(TableUpdate(table_id=script.table_id, events=[Event(hand_ended=ended)]))
    return script.renumbered()
