"""A choice made in private gets no update, since even an empty one would be a tell."""

import asyncio
from unittest import mock

import pytest

from dealerd.api.v1.events_pb2 import ACTION_KIND_CALL, ACTION_KIND_FOLD
from dealerd.api.v1.prompts_pb2 import AdvanceAction
from dealerd.api.v1.table_service_pb2 import ActInAdvanceRequest
from dealerd.runtime.errors import Unavailable
from dealerd_services.table.play import commands
from dealerd_services.table.play.facts import PreAction
from tests.support.club import told

FOLD = AdvanceAction(check_or_fold=True)


def blinds_of(table):
    start = table.start()
    return f"p{start.small_blind_seat}", f"p{start.big_blind_seat}"


def untimed(messages):
    """Without the times, which differ by the moments that a test's own commands take."""
    return [
        (each.sequence, list(each.events), [(part.seat, part.holding) for part in each.private])
        for each in messages
    ]


def test_the_others_are_sent_the_same_whether_or_not_a_player_has_chosen(memory_table):
    chosen, plain = memory_table(players=3), memory_table(players=3)
    small, big = blinds_of(chosen)
    plain.turn()
    before = chosen.snapshot(small).sequence
    for action in (FOLD, AdvanceAction(), AdvanceAction(call=0)):
        answer = chosen.act_in_advance(big, action)
        assert (answer.quiet, answer.sequence) == (True, before)
    assert chosen.ask(big, commands.ShowCards, 1).sequence == before
    assert chosen.snapshot(small).sequence == before
    for table in (chosen, plain):
        table.play("call")
    for viewer in ("", small):
        assert untimed(chosen.updates(viewer, before)) == untimed(plain.updates(viewer, before))


def test_a_quiet_choice_does_not_set_off_the_last_hands_waiting_settlement(memory_table):
    table = memory_table(players=3, pause_seconds=0)
    post = table.ledger.post
    table.ledger.post = mock.Mock(side_effect=Unavailable("the wallet is slow"))
    table.finish()
    _, big = blinds_of(table)
    before = table.snapshot().sequence
    table.ledger.post = post
    table.let_pass(1)
    table.ask(big, commands.ActInAdvance, before, PreAction(None), True)
    assert table.updates(after=before) == []
    table.play("call")
    assert (table.loaded.table.intents, table.problems()) == ([], [])


def test_a_quiet_choice_is_in_its_players_snapshot_and_next_update(memory_table):
    table = memory_table(players=3)
    _, big = blinds_of(table)
    answer = table.act_in_advance(big, FOLD)
    assert table.snapshot(big).private[0].advance_action == FOLD
    table.play("call")
    [update] = table.updates(big, answer.sequence)
    assert update.private[0].advance_action == FOLD


@pytest.mark.parametrize("journaled", [False, True])
@pytest.mark.parametrize("withdrawn", [False, True])
def test_a_quiet_choice_and_its_withdrawal_outlast_a_failover(memory_table, journaled, withdrawn):
    table = memory_table(players=3)
    _, big = blinds_of(table)
    table.act_in_advance(big, FOLD)
    if journaled:
        table.fail_over()
    if withdrawn:
        table.act_in_advance(big, AdvanceAction())
    table.fail_over()
    table.fail_over()
    table.play("raise 30, call")
    assert table.told("acted")[-1].kind == (ACTION_KIND_CALL if withdrawn else ACTION_KIND_FOLD)


def test_a_quiet_wish_to_show_outlasts_a_failover(memory_table):
    table = memory_table()
    start = table.start()
    table.ask(f"p{start.big_blind_seat}", commands.ShowCards, 1)
    table.fail_over()
    table.play("fold")
    assert [shown.seat for shown in table.told("hand_shown")] == [start.big_blind_seat]


def test_a_choice_on_ones_own_turn_is_played_at_once(memory_table):
    table = memory_table(players=3)
    answer = table.act_in_advance(f"p{table.turn()}", FOLD)
    [update] = table.updates(after=answer.sequence - 1)
    assert (answer.quiet, update.events[0].acted.kind) == (False, ACTION_KIND_FOLD)


def test_nothing_is_quiet_while_an_older_replica_could_take_the_table_over(memory_table):
    table = memory_table(players=3)
    table.format = 1
    _, big = blinds_of(table)
    before = table.snapshot().sequence
    answers = [table.act_in_advance(big, FOLD), table.ask(big, commands.ShowCards, 1)]
    assert [(each.quiet, each.sequence - before) for each in answers] == [(False, 1), (False, 2)]
    stored = table.database.tables[table.id]
    assert stored.quiet is None
    assert not any(b"quiet" in first.answer for first in stored.requests.values())


async def test_the_client_chooses_quietly_and_a_released_one_still_gets_its_update(club):
    game = await club.game(1000, 1000, 1000)
    start = await game.start()
    small, big = game.at(start.small_blind_seat), game.at(start.big_blind_seat)
    before = small.state.sequence

    await asyncio.gather(big.act_in_advance(AdvanceAction(call=0)), big.act_in_advance(FOLD))
    await small.show_cards()
    assert big.advance_action == FOLD
    assert (await club.snapshot(game.id)).sequence == before

    call = AdvanceAction(call=5)
    request = ActInAdvanceRequest(table_id=game.id, seen_sequence=before, action=call)
    answer = await game.player_at(small).tables.ActInAdvance(request)
    assert (answer.quiet, answer.sequence) == (False, before + 1)
    await small.wait_until(lambda: small.advance_action == call)

    await game.play("raise 30, call")
    await big.wait_until(lambda: not big.seat.in_hand)
    assert big.advance_action == AdvanceAction()
    await game.play("check, fold")
    shown = told((await game.ended(1)).updates, "hand_shown")
    assert [each.seat for each in shown] == [start.small_blind_seat]
