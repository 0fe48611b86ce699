"""The worked examples and pitfalls that span hands, through the real services."""

import asyncio

import pytest

from dealerd.api.v1 import events_pb2 as events
from dealerd.api.v1.games_pb2 import Stakes
from dealerd.api.v1.hands_pb2 import GetHandRequest
from dealerd.api.v1.tables_pb2 import Preferences, Rake
from dealerd.api.v1.wallet_pb2 import GetTransactionRequest
from dealerd.formats.phh import read_sections, replay_hand, write_hand
from dealerd.poker import Limit
from tests.support.club import FUNDS, told

DEEP = 10_000


def blinds(start):
    return start.button, start.small_blind_seat, start.big_blind_seat


def posts_of(number, updates):
    return [(each.kind, each.amount) for each in told(updates, "posted") if each.seat == number]


def replays(hand):
    [section] = read_sections(write_hand(hand.updates).encode())
    return not replay_hand(section.fields()).differs


async def fold_until(game, condition):
    while not condition(start := await game.start()):
        await game.finish(folding=True)
    return start


async def after_seat_leaves(game, number):
    """From button 1, small blind 2 and big blind 3 to the next hand, without one player."""
    await fold_until(game, lambda start: blinds(start) == (1, 2, 3))
    await game.at(number).leave_after_hand()
    await game.finish(folding=True)
    return await game.start()


@pytest.mark.parametrize(("limit", "largest"), [(Limit.NO_LIMIT, DEEP), (Limit.POT_LIMIT, 75)])
async def test_e23_a_straddle(club, limit, largest):
    willing = Preferences(straddle=True)
    game = await club.game(
        *[DEEP] * 4, limit=limit, options={"straddle": "on"}, preferences=willing
    )
    legal = (await game.turn()).prompt.raise_to
    assert (legal.min, legal.max) == (40, largest)
    await game.play("call, call, call, check")
    assert (await game.turn()).prompt.raise_to.min == 10


async def test_e24_a_short_big_blind_pays_the_blind_before_the_ante(club):
    game = await club.game(300, 300, 300, size=200, options={"big_blind_ante": "on"})
    await game.play("call, fold")
    hand = await game.ended(1)
    assert posts_of(hand.summary.big_blind_seat, hand.updates) == [
        (events.POST_KIND_BIG_BLIND, 200),
        (events.POST_KIND_BIG_BLIND_ANTE, 100),
    ]
    assert [pot.amount for pot in told(hand.updates, "round_ended")[0].pots] == [600]


async def test_e25_the_dead_button(club):
    game = await club.game(*[DEEP] * 6)
    assert blinds(await after_seat_leaves(game, 3)) == (2, 0, 4)
    await game.finish(folding=True)
    assert blinds(await game.start()) == (3, 4, 5)


@pytest.mark.parametrize(("gone", "button", "big_blind"), [(1, 3, 2), (2, 3, 1), (3, 2, 1)])
async def test_e26_going_heads_up(club, gone, button, big_blind):
    game = await club.game(*[DEEP] * 3)
    assert blinds(await after_seat_leaves(game, gone)) == (button, button, big_blind)


async def test_when_the_button_sits_out_the_other_two_alternate(club):
    game = await club.game(*[DEEP] * 3)
    await game.at((await game.start()).button).sit_out()
    big_blinds = []
    for _ in range(4):
        await game.finish(folding=True)
        big_blinds.append((await game.start()).big_blind_seat)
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
async def test_f6_missed_blinds(club, leaves_at, owed):
    game = await club.game(*[DEEP] * 6)
    seat = game.at(3)
    await fold_until(game, lambda start: start.big_blind_seat == leaves_at)
    await seat.sit_out()
    await fold_until(game, lambda start: start.big_blind_seat == 6)
    await seat.sit_in()
    await game.finish(folding=True)
    await game.turn()
    assert posts_of(3, seat.hand_updates) == owed
    while await game.turn() is not seat:
        await game.play("call")
    assert (seat.prompt.can_check, seat.prompt.raise_to.min) == (len(owed) == 2, 20)
    assert replays(await game.finish())


async def test_f6_a_newcomer_may_wait_for_the_big_blind(club):
    game = await club.game(*[DEEP] * 3)
    await game.turn()
    await game.join(DEEP, 5, preferences=Preferences(wait_for_big_blind=True))
    start = await fold_until(game, lambda start: len(start.players) == 4)
    assert start.big_blind_seat == 5


async def test_e39_rake_goes_to_the_ledger_and_outlives_the_hand(club):
    game = await club.game(150, 300, 300, rake=Rake(basis_points=500, cap=30))
    await game.turn()
    await club.manage("PauseTable", game.id)
    for _ in range(3):
        seat = await game.turn()
        await (
            seat.raise_to(seat.prompt.raise_to.max)
            if seat.prompt.HasField("raise_to")
            else seat.call()
        )
    hand = await game.ended(1)
    awards = told(hand.updates, "pot_awarded")
    assert [sum(each.amount for each in awards if each.pot == pot) for pot in (0, 1)] == [428, 292]
    assert (hand.summary.rake, await club.problems(game.id), replays(hand)) == (30, [], True)
    request = GetTransactionRequest(transaction_id=hand.summary.transaction_id)
    entries = (await club.staff.wallet.GetTransaction(request)).posted.transaction.entries
    assert [each.amount for each in entries if not each.player_id] == [30]


async def test_c2_no_flop_no_drop(club):
    game = await club.game(*[DEEP] * 3, rake=Rake(basis_points=500))
    await game.play("raise 30, fold, fold")
    hand = await game.ended(1)
    assert (told(hand.updates, "bet_returned")[0].amount, hand.summary.pot, hand.summary.rake) == (
        20,
        25,
        0,
    )


async def test_e40_run_it_twice(club):
    stakes = Stakes(small_blind=1, big_blind=2)
    game = await club.game(100, 100, 100, stakes=stakes, options={"run_it_twice": "on"})
    await game.play("raise 100, fold, call, accept, accept")
    hand = await game.ended(1)
    awards = told(hand.updates, "pot_awarded")
    assert [sum(each.amount for each in awards if each.run == run) for run in (0, 1)] == [101, 100]
    assert (hand.verified, replays(hand)) == (True, True)


async def test_players_who_leave_in_mid_hand_leave_no_pot_without_a_claimant(club):
    game = await club.game(50, 1000, 1000)
    await game.turn()
    await club.manage("PauseTable", game.id)
    while not (seat := await game.turn()).state.boards:
        legal = seat.prompt.raise_to
        await (
            seat.raise_to(min(200, legal.max)) if legal.max and legal.min <= 200 else seat.call()
        )
    await asyncio.gather(game.at(2).leave(), game.at(3).leave())
    hand = await game.ended(1)
    assert sum(each.amount for each in told(hand.updates, "pot_awarded")) == 450
    await game.at(1).leave()
    assert sum([await club.balance(player) for player in game.players]) == 3 * FUNDS


async def test_s1_after_a_fold_neither_hand_reaches_anyone_else(club):
    game = await club.game(DEEP, DEEP)
    await game.play("call, check, check, check, check, check, raise 10, fold")
    await game.ended(1)
    for viewer in (*game.players, club.staff, await club.player()):
        updates = (await viewer.hands.GetHand(GetHandRequest(table_id=game.id, number=1))).updates
        assert {part.player_id for update in updates for part in update.private} <= {viewer.id}
        assert not told(updates, "hand_shown")
        assert not any(card.name for dealt in told(updates, "cards_dealt") for card in dealt.cards)


async def test_s3_a_player_may_choose_to_show(club):
    game = await club.game(DEEP, DEEP)
    winner = await game.turn()
    cards = winner.cards
    await winner.show_cards()
    await game.play("raise 30, fold")
    [shown] = told((await game.ended(1)).updates, "hand_shown")
    assert [card.name for card in shown.cards] == cards
