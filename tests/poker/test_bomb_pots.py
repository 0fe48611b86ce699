"""Bomb pots in the engine (C6, C7, P6)."""

from collections import Counter
from itertools import combinations
from random import Random

import pytest

from dealerd.poker import BadConfiguration, Limit, Rake
from dealerd.poker.bomb_pots import BOMB_POTS, USUAL_GAMES, BombPot, as_bomb_pot, check_bomb_pot
from dealerd.poker.events import Acted, BoardDealt, HandShown, Move, PotAwarded, Reshuffled
from dealerd.poker.waits import PromptKind
from tests.poker.random_play import RandomHand, random_setup
from tests.poker.scripts import FL, NL, PL, Scripted, rules_of
from tests.ranking.oracle import score_five


def bomb_rules(game="holdem", limit=None, *, ante=20, boards=1, **settings):
    return as_bomb_pot(rules_of(game, limit, **settings), BombPot(1, ante, boards))


def streets(first, second):
    """Two boards, in the order in which they are dealt."""
    one, two = first.split(), second.split()
    return " ".join([*one[:3], *two[:3], one[3], two[3], one[4], two[4]])


@pytest.mark.parametrize(("limit", "bets"), [(NL, (10, 9980)), (PL, (10, 72)), (FL, (10, 10))])
def test_e59_all_ante_and_the_betting_starts_on_the_flop(limit, bets):
    played = Scripted(bomb_rules(limit=limit), [10_000, 12, 10_000, 10_000])
    assert played.pots == [48, 24]
    assert [len(board) for board in played.hand.boards] == [3]
    assert (played.prompt.seat, played.prompt.check, played.range) == (1, True, bets)


def test_e59_a_bomb_pot_has_had_its_flop_and_so_is_raked():
    played = Scripted(
        bomb_rules(rake=Rake(500)), [1000, 1000, 1000, 1000], "bet 10, fold, fold, fold"
    )
    assert (played.hand.rake, played.stacks) == (4, [1056, 980, 980, 980])


def test_c6_no_blind_straddle_or_other_ante_is_posted():
    rules = bomb_rules(straddle="on", big_blind_ante="on", button="moving", run_it_twice="on")
    played = Scripted(rules, 3, straddlers=(1, 2, 3))
    assert (played.stacks, rules.options) == ([9980] * 3, (("run_it_twice", "on"),))
    assert Scripted(bomb_rules("short-deck", stakes={"ante": 5}), 3).stacks == [9980] * 3


@pytest.mark.parametrize(("game", "board"), [("pineapple", 0), ("crazy-pineapple", 3)])
def test_c6_a_pineapple_is_discarded_when_its_game_says(game, board):
    played = Scripted(bomb_rules(game, boards=2), 2)
    played.passively(until=lambda: played.prompt.kind is PromptKind.DISCARD)
    assert [len(each) for each in played.hand.boards] == [board, board]


def test_e61_each_board_plays_for_half_of_each_pot():
    board = streets("Ad 7c 8d 2s 3h", "Kd 9c 5s 4d Jh")
    cards = ("As Ah", "Ks Kh", "Qs Qh")
    rules = bomb_rules(ante=25, boards=2)
    played = Scripted(rules, [25, 100, 100], "bet 30, call", cards=cards, board=board).passively()
    won = [(e.pot, e.board_number, e.run, e.seat, e.amount) for e in played.of_kind(PotAwarded)]
    assert won == [(0, 0, 0, 1, 38), (0, 1, 0, 2, 37), (1, 0, 0, 2, 30), (1, 1, 0, 2, 30)]
    dealt = [(e.board_number, e.positions[0]) for e in played.of_kind(BoardDealt)]
    assert dealt == [(0, 7), (1, 11), (0, 15), (1, 17), (0, 19), (1, 21)]


def test_e62_a_low_is_quartered_on_one_board_and_the_other_has_none():
    board = streets("3c 5d 8h Ks Kd", "Qh Js 9d 9s 4c")
    cards = ("Ah 2s Qc Qd", "Ac 2d Kh 7c", "Th Tc 6s 6d")
    played = Scripted(bomb_rules("omaha-hi-lo", ante=35, boards=2), 3, cards=cards, board=board)
    won = [
        (e.board_number, e.half, e.seat, e.amount) for e in played.passively().of_kind(PotAwarded)
    ]
    assert won == [(0, "high", 2, 27), (0, "low", 1, 13), (0, "low", 2, 13), (1, "high", 1, 52)]


def test_p6_one_board_may_be_run_twice_and_two_never_are():
    once = Scripted(bomb_rules(run_it_twice="on"), [20, 20], "agree, agree")
    assert [event.run for event in once.of_kind(BoardDealt)] == [0, 0, 0, 1, 1, 1]
    double = Scripted(bomb_rules(boards=2, run_it_twice="on"), [20, 20])
    assert double.hand.over
    assert {event.run for event in double.of_kind(BoardDealt)} == {0}


def test_s4_hands_that_stay_down_are_turned_up_after_the_last_card_of_both_boards():
    played = Scripted(bomb_rules(boards=2, expose_all_in="off"), [20] * 6)
    kinds = [type(event) for event in played.events if isinstance(event, BoardDealt | HandShown)]
    assert kinds == [BoardDealt] * 6 + [HandShown] * 6


@pytest.mark.parametrize(("game", "most"), [("omaha", 9), ("omaha-5", 7), ("omaha-6", 6)])
def test_p6_the_deck_limits_the_seats_at_two_boards(game, most):
    check_bomb_pot(BombPot(10, 20, 2), [rules_of("badugi"), rules_of(game)], most)
    check_bomb_pot(BombPot(10, 20, 1), [rules_of(game)], most + 1)
    with pytest.raises(BadConfiguration, match=f"serves {most} players of {game}"):
        check_bomb_pot(BombPot(10, 20, 2), [rules_of("holdem"), rules_of(game)], most + 1)


def test_c6_a_cap_on_a_hand_must_leave_room_for_a_bet_and_a_raise():
    check_bomb_pot(BombPot(10, 20), [rules_of(hand_cap=40)], 6)
    with pytest.raises(BadConfiguration, match="hand_cap must be at least 41"):
        check_bomb_pot(BombPot(10, 21), [rules_of(hand_cap=40)], 6)


def test_p6_the_deck_serves_a_full_table_of_every_kind():
    for game in BOMB_POTS.values():
        rules = bomb_rules(USUAL_GAMES[game.id], boards=game.rules().board_count)
        played = Scripted(rules, game.seats).passively()
        assert {len(board) for board in played.hand.boards} == {5}
        assert not played.of_kind(Reshuffled)


# Rules P2 and P4 to P6 worked out again, chip by chip, from the cards and from what each seat
# paid. This shares no code with the engine's pots, showdown or rankings.


def best_of(kind, hole, board, omaha):
    if omaha:
        fives = [two + three for two in combinations(hole, 2) for three in combinations(board, 3)]
    else:
        fives = combinations(hole + board, 5)
    scores = (
        score_five(kind, tuple(sorted(c // 4 + 2 for c in five)), len({c % 4 for c in five}) == 1)
        for five in fives
    )
    return max(filter(None, scores), default=None)


def pots_by_chip(paid, live):
    """Each seat's nth chip goes to the pot of the live seats that paid an nth chip."""
    pots = Counter()
    for nth in range(1, max(paid.values()) + 1):
        able = tuple(seat for seat in live if paid[seat] >= nth) or list(pots)[-1]
        pots[able] += sum(chips >= nth for chips in paid.values())
    return pots


def deal_out(chips, takers):
    """One chip at a time, round and round."""
    return Counter(takers[nth % len(takers)] for nth in range(chips))


def winnings(paid, holes, boards, omaha, seen):
    """By (board, half, seat). `holes` are those of the live seats, in seat order."""
    won = Counter()
    best = {
        (number, half, seat): best_of(kind, hole, board, omaha)
        for number, board in enumerate(boards)
        for half, kind in (("high", "high"), ("low", "eight-low"))
        for seat, hole in holes.items()
    }
    pots = pots_by_chip(paid, list(holes))
    for place, (able, chips) in enumerate(pots.items()):
        seen["odd chip between boards"] += chips % 2
        for number, for_board in deal_out(chips, [0, 1]).items():
            halves = [h for h in ("high", "low") if any(best[number, h, seat] for seat in able)]
            seen["no low"] += len(halves) == 1
            for half, for_half in deal_out(for_board, halves).items():
                top = max(filter(None, (best[number, half, seat] for seat in able)))
                tied = [seat for seat in able if best[number, half, seat] == top]
                is_quartered = half == "low" and len(tied) > 1
                seen["quartered low in a side pot"] += is_quartered and place > 0
                seen["odd chip in a quartered low"] += is_quartered and for_half % len(tied) > 0
                for seat, share in deal_out(for_half, tied).items():
                    won[number, half, seat] += share
    seen["three pots"] += len(pots) > 2
    return won


def paid_by(played, stacks, ante):
    """From the ante and the bets alone, less what nobody matched."""
    paid = Counter({seat: min(stack, ante) for seat, stack in stacks.items()})
    for event in played.events:
        if isinstance(event, Acted):
            paid[event.seat] += event.amount
    (top, _), (_, second) = paid.most_common(2)
    paid[top] = second
    return paid


@pytest.mark.parametrize("hands", [30, pytest.param(1000, marks=pytest.mark.long)])
def test_p6_two_boards_pay_what_an_independent_calculation_gives(hands):
    seen = Counter()
    for seed in range(hands):
        rng = Random(seed)
        game, ante = rng.choice(["omaha-hi-lo", "crazy-pineapple"]), rng.choice([3, 7, 20])
        options = {"hi_lo": "on"} if game == "crazy-pineapple" else {}
        rules = bomb_rules(game, rng.choice(list(Limit)), ante=ante, boards=2, **options)
        setup = random_setup(rng, rules, rng.randint(3, 9))
        played = RandomHand(rng, setup)
        played.folding = rng.choice([0, 0.1])
        played.finish()

        stacks = dict(setup.stacks)
        folded = {e.seat for e in played.events if isinstance(e, Acted) and e.move is Move.FOLD}
        order = sorted(stacks.keys() - folded, key=lambda seat: (seat <= setup.button, seat))
        if len(order) < 2:
            continue
        holes = {seat: tuple(played.hand.players[seat].cards) for seat in order}
        # After the hole cards: a burn and three cards twice, and then a burn and one four times.
        rest = played.decks[0][len(stacks) * (4 if game == "omaha-hi-lo" else 3) :]
        boards = [(*rest[1:4], rest[9], rest[13]), (*rest[5:8], rest[11], rest[15])]
        paid = paid_by(played, stacks, ante)
        expected = winnings(paid, holes, boards, game == "omaha-hi-lo", seen)

        awarded = Counter()
        for event in played.events:
            if isinstance(event, PotAwarded):
                awarded[event.board_number, event.half.value, event.seat] += event.amount
        assert awarded == expected, seed
        for seat, player in played.hand.players.items():
            gained = sum(chips for (_, _, winner), chips in expected.items() if winner == seat)
            assert player.stack == stacks[seat] - paid[seat] + gained, seed
    assert len(+seen) == 5, seen
