"""Who wins, and with what chance: in the library, on the command line and over gRPC."""

import json
from itertools import combinations

import pytest
from phevaluator import evaluate_cards, evaluate_omaha_cards

from dealerd.api.v1.equity_pb2 import CalculateEquityRequest, RankHandsRequest
from dealerd.poker import format_cards, parse_cards
from dealerd_services.evaluator.equity import MOST_WORK, calculate_equity
from dealerd_services.evaluator.questions import judge_showdown
from dealerd_services.evaluator.refusals import BadQuestion
from tests.support.club import refused
from tests.support.commands import dealerd


async def test_a_batch_answers_each_line_in_its_place():
    questions = [
        {"game": "holdem", "board": "As Ad Kh Kc Js", "hands": ["jh4c", "Q♦, 3♣", "10d 9d"]},
        {"game": "razz", "board": "", "hands": ["AsAh2c2d3c3d4s", "KcQdJhTs9c9d9h"]},
        {"game": "omaha-hi-lo", "board": "3c5d8hKsKd", "hands": ["Ah2sQcQd", "Ac2dKh9c"]},
        {"game": "holdem", "board": "AsAs2c", "hands": ["QdQc"]},
        {"game": "honky-tonk", "board": "", "hands": ["3c3dAh2s5c", "KcKd6h4s2d"]},
    ]
    done = await dealerd(
        "rank", "--batch", stdin="\ufeff" + "\r\n".join(map(json.dumps, questions)) + "\n\n"
    )
    assert list(map(json.loads, done.stdout.splitlines())) == [
        {"high": [1], "low": []},
        {"high": [], "low": [1]},
        {"high": [1], "low": [0, 1]},
        {"error": "the board: As appears twice"},
        {"high": [0], "low": [1]},
    ]
    assert done.returncode == 1


@pytest.mark.parametrize(
    ("game", "options", "board", "hands", "words"),
    [
        ("holdem", {}, "AsKd2c", ["AsQd"], "As appears twice, in the board and in hand 1"),
        ("short-deck", {}, "AsKd7c", ["2sQd"], "2s is not in the short deck"),
        ("omaha", {}, "AsKd7c", ["2sQd"], "hand 1 has 2 cards; omaha takes 4"),
        ("badugi", {}, "As", ["2s3d4c5h"], "a board in badugi has 0 cards"),
        ("holdem", {"hi_lo": "on"}, "AsKd7c", ["2sQd"], "no option 'hi_lo'"),
        ("horse", {}, "", ["2sQd"], "is a mix"),
        ("razz", {}, "", ["2s"] * 9, "seats 2 to 8"),
    ],
)
def test_an_impossible_showdown_is_refused_by_name(game, options, board, hands, words):
    with pytest.raises(BadQuestion, match=words):
        judge_showdown(game, options, board, hands)


@pytest.mark.parametrize("game", ["holdem-bomb-pot", "holdem-double-bomb-pot"])
def test_a_bomb_pot_is_asked_about_by_its_own_id_one_board_at_a_time(game):
    cards = ({}, "As Ad Kh 2c", ["Kd 4c", "Qd 3c"])
    assert judge_showdown(game, *cards) == judge_showdown("holdem", *cards)
    assert calculate_equity(game, *cards, "Ks") == calculate_equity("holdem", *cards, "Ks")


@pytest.mark.parametrize(
    ("game", "board", "hands", "dead"),
    [
        ("holdem", "2h7h9c", ["AhKh", "9s9d", "Tc8c"], ()),
        ("omaha-hi-lo", "4c5c9h", ["AsAh2c3d", "KdKc2d3s"], ()),
        ("omaha-hi-lo", "", ["AsAh2c3d", "KdKc2d3s"], [n for n in range(8, 44) if n % 9]),
    ],
)
def test_exact_equity_is_the_average_over_every_run_out(game, board, hands, dead):
    stub = set(range(52)).difference(parse_cards(board + "".join(hands)), dead)
    shares = [0.0] * len(hands)
    run_outs = list(combinations(stub, 5 - len(parse_cards(board))))
    for cards in run_outs:
        halves = [
            half.winners
            for half in judge_showdown(game, {}, board + format_cards(cards), hands)
            if half.winners
        ]
        for winners in halves:
            for winner in winners:
                shares[winner] += 1 / len(halves) / len(winners) / len(run_outs)
    equity = calculate_equity(game, {}, board, hands, format_cards(dead))
    assert (equity.exact, equity.run_outs) == (True, len(run_outs))
    assert [hand.equity for hand in equity.hands] == pytest.approx(shares)


@pytest.mark.parametrize(
    ("game", "hands", "dead"),
    [
        ("holdem", ["AsKs", "QdQc"], range(28)),
        ("omaha", ["AsAhKcQd", "KsKhJcJd"], range(24)),
        pytest.param("holdem", ["AsKs", "QdQc"], (), marks=pytest.mark.long),
        pytest.param("omaha", ["AsAh2c3d", "KdKcQhJh"], (), marks=pytest.mark.long),
    ],
)
def test_heads_up_odds_before_the_flop_are_those_that_phevaluator_counts(game, hands, dead):
    """It numbers the cards as we do, and its lower rank wins."""
    rank = evaluate_cards if game == "holdem" else evaluate_omaha_cards
    one, other = map(parse_cards, hands)
    boards = wins = ties = 0
    for board in combinations(set(range(52)).difference(one, other, dead), 5):
        lead = rank(*board, *other) - rank(*board, *one)
        boards += 1
        wins += lead > 0
        ties += lead == 0
    equity = calculate_equity(game, {}, "", hands, format_cards(dead))
    first = equity.hands[0]
    assert (equity.exact, equity.run_outs, first.standard_error) == (True, boards, 0)
    assert (first.win, first.split) == (wins / boards, ties / boards)
    assert first.equity == pytest.approx((wins + ties / 2) / boards, abs=1e-12)


def test_heads_up_odds_are_sampled_if_a_card_is_not_known():
    assert calculate_equity("holdem", {}, "", ["AsKs", "QdQc"]).run_outs == 1_712_304
    assert not calculate_equity("holdem", {}, "", ["AsKs", "Qd??"], samples=1000).exact


def test_stud_equity_deals_each_player_their_own_cards():
    equity = calculate_equity("razz", {}, "", ["As2c3d4hKsKd", "Ah2d3c4sKhKc"])
    assert (equity.exact, equity.run_outs) == (True, 40 * 39)
    assert equity.hands[0].equity == pytest.approx(0.5)


def test_a_sample_is_repeatable_within_its_error_and_bounded():
    sampled = calculate_equity("holdem", {}, "", ["????", "????", "????"], seed=1)
    assert sampled == calculate_equity("holdem", {}, "", ["????"] * 3, seed=1)
    assert all(0 < abs(hand.equity - 1 / 3) < 4 * hand.standard_error for hand in sampled.hands)
    heavy = calculate_equity("omaha-6", {"hi_lo": "on"}, "", ["??" * 6] * 7, samples=1_000_000)
    assert heavy.run_outs == MOST_WORK // (7 * 2 * 150)


async def test_the_table_address_passes_questions_on(club):
    player = await club.player(funds=0)
    asked = {"game": "holdem", "board": "As Ad Kh Kc Js", "hands": ["Qd 3c", "Jh 4c"]}
    ranked = await player.equity.RankHands(RankHandsRequest(**asked))
    assert ranked.hands[0].high.description == "Two pair, aces and kings, queen kicker"
    equity = await player.equity.CalculateEquity(CalculateEquityRequest(**asked))
    assert [hand.equity for hand in equity.hands] == [1, 0]
    with refused("BAD_QUESTION", "board and stud games"):
        await player.equity.CalculateEquity(
            CalculateEquityRequest(game="badugi", hands=["As", "Kd"])
        )
