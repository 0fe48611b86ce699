"""EvaluatorService over real gRPC, called as the table service calls it."""

import re

import pytest

from dealerd.api.v1 import evaluator_pb2 as pb
from dealerd.api.v1.evaluator_pb2_grpc import EvaluatorServiceStub
from dealerd.poker.cards import format_cards, parse_cards
from dealerd.runtime.errors import TooLarge
from dealerd.runtime.keys import new_secret
from dealerd.runtime.peers import Peer
from dealerd.runtime.serving import running
from dealerd.runtime.settings import PeerSettings
from dealerd_services.evaluator.handlers import MAX_BATCH
from dealerd_services.evaluator.main import wire
from dealerd_services.evaluator.settings import EvaluatorSettings

HIGH = pb.RankingRule(kind="high")
OMAHA_HI_LO = [pb.RankingRule(kind=kind, omaha=True) for kind in ("high", "eight-low")]


@pytest.fixture
async def rank():
    edge = new_secret()
    settings = EvaluatorSettings(listen="127.0.0.1:0", table_evaluator_secret=edge)
    async with running("evaluator", settings, wire) as server:
        calling = PeerSettings(evaluator_address=server.address, table_evaluator_secret=edge)
        peer = Peer(calling, "table", "evaluator")
        method = EvaluatorServiceStub(peer.channel).RankShowdowns

        async def rank(*queries):
            return (await peer.call(method, pb.RankShowdownsRequest(showdowns=queries))).answers

        yield rank
        await peer.close()


def query(hands, boards="", rankings=(HIGH,)):
    return pb.ShowdownQuery(
        rankings=rankings,
        boards=[bytes(parse_cards(board)) for board in boards.split()],
        hands=[bytes(parse_cards(hand)) for hand in hands.split()],
    )


async def test_e2_gives_strengths_cards_and_names(rank):
    (answer,) = await rank(query("Qd3c Jh4c 9d8d", "AsAdKhKcJs"))
    best, second, third = answer.readings
    assert best.strength > second.strength == third.strength
    assert format_cards(best.cards) == "As Ad Kh Kc Qd"
    assert best.description == "Two pair, aces and kings, queen kicker"


async def test_e37_run_twice_is_answered_by_board_then_ranking_then_hand(rank):
    (answer,) = await rank(query("Ah2sQcQd Ac2dKh9c", "3c5d8hKsKd 3c5d9hKsJd", OMAHA_HI_LO))
    assert [reading.description.split(",")[0] for reading in answer.readings] == [
        *("Two pair", "Three of a kind", "Eight low", "Eight low"),
        *("Pair of queens", "Two pair", "", ""),
    ]
    assert answer.readings[-1] == pb.HandReading()


async def test_e11_needs_no_board_and_honours_wild_ranks(rank):
    heinz = pb.RankingRule(kind="high", wild="57")
    (answer,) = await rank(query("5c7d9s9c9h AsKsQsJsTs", rankings=[heinz]))
    names = [reading.description for reading in answer.readings]
    assert names == ["Five of a kind, nines", "Royal flush"]


BAD = {
    "two places": [query("AsKs AsQd", "2c3c4c5c6c"), query("AsKs", "2c3c4c5c6c 2c3c4c5cAs")],
    "not in the deck": [
        query("AsKs", "2c7c8c9cTc", [pb.RankingRule(kind="short-deck")]),
        pb.ShowdownQuery(rankings=[HIGH], hands=[bytes([1, 2, 3, 4, 255])]),
    ],
    "not a ranking": [query("AsKs", rankings=[pb.RankingRule(kind="best")])],
    "wild ranks": [query("AsKs", rankings=[pb.RankingRule(kind="high", wild="1")])],
    "one or two rankings": [query("AsKs", rankings=[]), query("AsKs", rankings=[HIGH] * 3)],
    "1 to 10 hands": [query(""), query("2c 3c 4c 5c 6c 7c 8c 9c Tc Jc Qc")],
    "1 to 7 cards": [query("2c3c4c5c6c7c8c9c")],
    "two boards": [query("AsKs", "2c 3c 4c")],
    "at most 5 cards": [query("AsKs", "2c3c4c5c6c7c")],
}


async def test_a_bad_showdown_is_refused_alone_and_names_no_card(rank):
    good = query("AsKs", "QsJsTs2c2d")
    for complaint, queries in BAD.items():
        first, *refused, last = await rank(good, *queries, good)
        assert first == last
        assert first.readings[0].description == "Royal flush"
        for answer in refused:
            assert (answer.refusal.reason, list(answer.readings)) == ("BAD_SHOWDOWN", [])
            assert complaint in answer.refusal.message
            assert not re.search(r"\b[2-9TJQKA][cdhs]\b", answer.refusal.message)


async def test_a_batch_is_bounded(rank):
    one = query("AsKs", "QsJsTs2c2d")
    assert len(await rank(*[one] * MAX_BATCH)) == MAX_BATCH
    with pytest.raises(TooLarge):
        await rank(*[one] * (MAX_BATCH + 1))
