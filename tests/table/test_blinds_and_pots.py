"""The worked examples and pitfalls that span hands, on a table in memory."""

import pytest

from dealerd.api.v1 import events_pb2 as events
from dealerd.api.v1.games_pb2 import Stakes
from dealerd.api.v1.prompts_pb2 import Action
from dealerd.api.v1.tables_pb2 import Preferences, Rake
from dealerd.fairness import verify
from dealerd.formats.proofs import build_proof
from dealerd.poker import Limit
from dealerd_services.table.play import commands
from tests.support.club import FUNDS, replays, told

DEEP = 10_000


def blinds(start):
    return start.button, start.small_blind_seat, start.big_blind_seat


def posts_of(number, updates):
    return [(each.kind, each.amount) for each in told(updates, "posted") if each.seat == number]


def fold_until(table, condition):
    while not condition(start := table.start()):
        table.finish(folding=True)
    return start


def after_seat_leaves(table, number):
    """From button 1, small blind 2 and big blind 3 to the next hand, without one player."""
    fold_until(table, lambda start: blinds(start) == (1, 2, 3))
    table.ask(f"p{number}", commands.Leave, True)
    table.finish(folding=True)
    return table.start()


@pytest.mark.parametrize(("limit", "largest"), [(Limit.NO_LIMIT, DEEP), (Limit.POT_LIMIT, 75)])
def test_f9_e23_a_straddle(memory_table, limit, largest):
    willing = Preferences(straddle=True)
    table = memory_table(
        stacks=[DEEP] * 4, limit=limit, options={"straddle": "on"}, preferences=willing
    )
    legal = table.prompt().raise_to
    assert (legal.min, legal.max) == (40, largest)
    table.play("call, call, call, check")
    assert table.prompt().raise_to.min == 10


def test_f8_e24_a_short_big_blind_pays_the_blind_before_the_ante(memory_table):
    table = memory_table(stacks=[300] * 3, size=200, options={"big_blind_ante": "on"})
    table.play("call, fold")
    hand = table.hand(1)
    assert posts_of(hand.summary.big_blind_seat, hand.updates) == [
        (events.POST_KIND_BIG_BLIND, 200),
        (events.POST_KIND_BIG_BLIND_ANTE, 100),
    ]
    assert [pot.amount for pot in told(hand.updates, "round_ended")[0].pots] == [600]


def test_f3_e25_the_dead_button(memory_table):
    table = memory_table(players=6)
    assert blinds(after_seat_leaves(table, 3)) == (2, 0, 4)
    table.finish(folding=True)
    assert blinds(table.start()) == (3, 4, 5)


@pytest.mark.parametrize(("gone", "button", "big_blind"), [(1, 3, 2), (2, 3, 1), (3, 2, 1)])
def test_f4_e26_going_heads_up(memory_table, gone, button, big_blind):
    table = memory_table(players=3)
    assert blinds(after_seat_leaves(table, gone)) == (button, button, big_blind)


def test_f4_when_the_button_sits_out_the_other_two_alternate(memory_table):
    table = memory_table(players=3)
    table.ask(f"p{table.start().button}", commands.SitOut)
    big_blinds = []
    for _ in range(4):
        table.finish(folding=True)
        big_blinds.append(table.start().big_blind_seat)
    assert big_blinds[0] == big_blinds[2] != big_blinds[1] == big_blinds[3]


@pytest.mark.parametrize(
    ("leaves_at", "owed"),
    [
        pytest.param(3, [(events.POST_KIND_DEAD_POST, 5)], id="only the small blind"),
        pytest.param(
            2, [(events.POST_KIND_LIVE_POST, 10), (events.POST_KIND_DEAD_POST, 5)], id="E47"
        ),
    ],
)
def test_f6_missed_blinds(memory_table, leaves_at, owed):
    table = memory_table(players=6)
    fold_until(table, lambda start: start.big_blind_seat == leaves_at)
    table.ask("p3", commands.SitOut)
    fold_until(table, lambda start: start.big_blind_seat == 6)
    table.ask("p3", commands.SitIn)
    table.finish(folding=True)
    assert posts_of(3, table.hand_updates(table.start().number)) == owed
    table.play_until_turn_of(seat=3)
    assert (table.prompt().can_check, table.prompt().raise_to.min) == (len(owed) == 2, 20)
    assert replays(table.finish())


def test_f6_a_newcomer_may_wait_for_the_big_blind(memory_table):
    table = memory_table(players=3)
    table.turn()
    table.sit("late", DEEP, seat=5, preferences=Preferences(wait_for_big_blind=True))
    start = fold_until(table, lambda start: len(start.players) == 4)
    assert start.big_blind_seat == 5


def test_c2_no_flop_no_drop(memory_table):
    table = memory_table(players=3, rake=Rake(basis_points=500))
    table.play("raise 30, fold, fold")
    hand = table.hand(1)
    assert told(hand.updates, "bet_returned")[0].amount == 20
    assert (hand.summary.pot, hand.summary.rake) == (25, 0)


def test_c3_e40_run_it_twice(memory_table):
    stakes = Stakes(small_blind=1, big_blind=2)
    table = memory_table(stacks=[100] * 3, stakes=stakes, options={"run_it_twice": "on"})
    table.play("raise 100, fold, call, accept, accept")
    hand = table.hand(1)
    awards = told(hand.updates, "pot_awarded")
    assert [sum(each.amount for each in awards if each.run == run) for run in (0, 1)] == [101, 100]
    assert verify(build_proof(table.hand(1, "p1").updates, "p1")).cards
    assert replays(hand)


def test_g6_players_who_leave_in_mid_hand_leave_no_pot_without_a_claimant(memory_table):
    table = memory_table(stacks=[50, 1000, 1000])
    table.turn()
    table.manage(commands.Pause)
    while not table.snapshot().hand.boards:
        legal = table.prompt().raise_to
        may_raise = legal.max and legal.min <= 200
        table.act(Action(raise_to=min(200, legal.max)) if may_raise else Action(call=True))
    table.ask("p2", commands.Leave)
    table.ask("p3", commands.Leave)
    assert sum(each.amount for each in told(table.hand(1).updates, "pot_awarded")) == 450
    table.ask("p1", commands.Leave)
    assert sum(map(table.balance, ("p1", "p2", "p3"))) == 3 * FUNDS


def test_s3_a_player_may_choose_to_show(memory_table):
    table = memory_table()
    winner = f"p{table.turn()}"
    cards = list(table.snapshot(winner).private[0].holding.names)
    table.ask(winner, commands.ShowCards, 1)
    table.play("raise 30, fold")
    [shown] = table.told("hand_shown")
    assert [card.name for card in shown.cards] == cards
