"""When a table waits for a seal or a cut, and when it answers one."""

import pytest

from dealerd_services.table.play import commands
from tests.support.memory_table import MemoryTable


class SlowCutters(MemoryTable):
    """The players' cuts wait in `held` until a test sends them."""

    def __init__(self, **options):
        self.held = []
        super().__init__(cut_seconds=2, pause_seconds=0, **options)
        self.wait_until(lambda: self.held)

    def post(self, command, reply=lambda _: None):
        self.held.append(command)


def seals_of(started):
    return [bool(stated.sealed_cut) for stated in started.statement.seats]


def test_a_void_that_overtakes_the_cuts_leaves_no_seal_out_of_the_next_hand():
    with SlowCutters() as table:
        table.manage(commands.Void, 1)
        table.let_pass(0.5)
        for cut in list(table.held):
            table.send(cut)
        assert [seals_of(each) for each in table.told("hand_started")] == [[True, True]] * 2


def test_a_seal_that_never_comes_holds_up_one_hand_for_no_longer_than_a_cut_may_take():
    with SlowCutters() as table:
        began = table.now
        table.manage(commands.Void, 1)
        table.turn()
        assert table.now - began == pytest.approx(2, abs=0.1)
        table.finish()
        assert seals_of(table.told("hand_started")[-1]) == [False, False]
        assert table.start().number == 3
        assert table.now - began < 2.5


def test_a_gateway_that_cuts_for_one_player_after_another_loses_no_cut():
    with SlowCutters(players=10, seats=10) as table:
        began = table.now
        for cut in list(table.held):
            table.send(cut)
        [cut] = table.told("deck_cut")
        assert (len(cut.cuts), table.now - began < 1) == (10, True)


def test_a_cut_that_was_answered_outlasts_its_owner_and_tells_the_others_nothing():
    with SlowCutters() as table:
        first, second = table.held
        updates = len(table.views)
        table.send(first)
        assert len(table.views) == updates
        table.fail_over()
        table.send(second)
        assert [each.cut for each in table.told("deck_cut")[0].cuts] == [first.cut, second.cut]
        table.finish()
        table.wait_until(lambda: len(table.told("hand_started")) == 2)
        assert seals_of(table.told("hand_started")[1]) == [True, True]


def test_beside_a_released_replica_nothing_new_is_stored_or_sent():
    with SlowCutters() as table:
        table.format = 1
        table.manage(commands.Void, 1)
        for cut in list(table.held):
            table.send(cut)
        table.send(table.held[2])
        assert table.told("deck_cut"), "a cut was answered that only its owner's memory held"
        hand = table.finish()
        assert not table.told("hand_started")[1].HasField("pledge")
        assert not hand.summary.HasField("receipt")
