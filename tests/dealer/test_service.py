"""The dealer over real gRPC."""

import contextlib

import grpc
import pytest

from dealerd.api.v1 import dealer_pb2 as pb
from dealerd.api.v1.dealer_pb2_grpc import DealerServiceStub
from dealerd.fairness import BadProof, Proof, StatedSeat, Statement, audit_decks, cut_order, verify
from dealerd.formats.proofs import commitment_from_proto, statement_to_proto
from dealerd.runtime.errors import Refused, ResourceExhausted, Unavailable
from dealerd.runtime.keys import new_secret
from dealerd.runtime.peers import Peer
from dealerd.runtime.serving import running
from dealerd.runtime.settings import PeerSettings, ServerSettings
from dealerd_services.dealer.dealer import SEALED_DECK
from dealerd_services.dealer.handlers import MAX_BATCH
from dealerd_services.dealer.main import wire
from dealerd_services.dealer.settings import DealerSettings

EDGE = new_secret()
OLD, NEW = f"old:{new_secret()}", f"new:{new_secret()}"
SEATS = (StatedSeat(1, "ann"), StatedSeat(4, "bo"))
HAND = Statement("main", 7, "five-card-draw", 52, "deal:ddddd draw", 1, SEATS)
ALL_SLOTS = bytes(range(52))


class Table:
    """Calls a dealer as the table service does."""

    def __init__(self, peer):
        self.peer = peer
        self.stub = DealerServiceStub(peer.channel)

    async def commit(self, *statements):
        request = pb.CommitDecksRequest(statements=statements or [statement_to_proto(HAND)])
        return (await self.peer.call(self.stub.CommitDecks, request)).results

    async def open(self, deck, slots=ALL_SLOTS):
        request = pb.OpenCardsRequest(items=[pb.SlotsToOpen(deck=deck, slots=slots)])
        return (await self.peer.call(self.stub.OpenCards, request)).results[0]

    async def reshuffle(self, deck, cards):
        request = pb.ReshuffleRequest(items=[pb.CardsToReshuffle(deck=deck, cards=cards)])
        return (await self.peer.call(self.stub.Reshuffle, request)).results[0]

    async def reveal(self, deck):
        request = pb.RevealSeedRequest(decks=[deck])
        return (await self.peer.call(self.stub.RevealSeed, request)).results[0]

    async def keys(self):
        return (await self.peer.call(self.stub.ListKeys, pb.ListKeysRequest())).keys


@contextlib.asynccontextmanager
async def dealer_with(keys):
    settings = DealerSettings(listen="127.0.0.1:0", deck_keys=keys, table_dealer_secret=EDGE)
    async with running("dealer", settings, wire) as server:
        peer = Peer(
            PeerSettings(dealer_address=server.address, table_dealer_secret=EDGE), "table", "dealer"
        )
        try:
            yield Table(peer)
        finally:
            await peer.close()


@pytest.fixture
async def table():
    async with dealer_with(OLD) as table:
        yield table


def deck_of(committed, **changes):
    fields = {
        "table_id": HAND.table_id,
        "hand_number": HAND.hand_number,
        "root": committed.commitment.root,
        "sealed": committed.sealed,
    }
    return pb.SealedDeck(**fields | changes)


async def test_opened_cards_are_those_that_the_seed_rebuilds(table):
    (committed,) = await table.commit()
    commitment = commitment_from_proto(committed.commitment)
    opened = await table.open(deck_of(committed), bytes(cut_order(HAND, commitment, [])))
    revealed = await table.reveal(deck_of(committed))
    keys = [key.public_key for key in await table.keys()]

    assert sorted(opened.cards) == list(range(52))
    assert len(opened.salts) == 52 * 16
    assert audit_decks(HAND, [commitment], [], revealed.seed, keys=keys) == (tuple(opened.cards),)
    assert revealed.seed not in committed.SerializeToString()


async def test_the_same_statement_never_gets_the_same_deck(table):
    decks = await table.commit(*[statement_to_proto(HAND)] * 20)
    assert len({(await table.open(deck_of(deck))).cards for deck in decks}) == 20


def test_the_only_setting_of_its_own_is_the_keyring():
    assert set(DealerSettings.model_fields) - set(ServerSettings.model_fields) == {"deck_keys"}


async def test_a_reshuffle_can_be_retried_and_shares_no_salt_with_its_deck(table):
    (first,) = await table.commit()
    second = await table.reshuffle(deck_of(first), bytes([9, 3, 40, 17]))
    retried = await table.reshuffle(deck_of(first), bytes([3, 9, 17, 40]))
    opened = await table.open(deck_of(second), bytes(range(4)))

    assert second.commitment.deck == 1
    assert retried.commitment == second.commitment
    assert sorted(opened.cards) == [3, 9, 17, 40]
    assert opened.salts[:16] not in (await table.open(deck_of(first))).salts
    assert (await table.reveal(deck_of(second))).cards == bytes([3, 9, 17, 40])


@pytest.mark.parametrize(
    "change",
    [
        {"table_id": ""},
        {"hand_number": -1},
        {"deck_size": 53},
        {"dealing": "deal:dd peek"},
        {"button": -3},
        {"game_id": "x" * 129},
    ],
    ids=str,
)
async def test_a_bad_statement_does_not_spoil_its_batch(table, change):
    bad = statement_to_proto(HAND)
    for field, value in change.items():
        setattr(bad, field, value)
    refused, dealt = await table.commit(bad, statement_to_proto(HAND))
    assert refused.refusal.reason == "BAD_STATEMENT"
    assert not refused.sealed
    assert dealt.sealed
    assert not dealt.HasField("refusal")


async def test_a_sealed_deck_serves_only_its_own_table_hand_and_root(table):
    (committed,) = await table.commit()
    altered = committed.sealed[:-1] + bytes([committed.sealed[-1] ^ 1])
    changes = [{"table_id": "other"}, {"hand_number": 8}, {"hand_number": -1}, {"root": bytes(32)}]
    for change in [*changes, {"sealed": altered}, {"sealed": b""}]:
        deck = deck_of(committed, **change)
        answers = (
            await table.open(deck),
            await table.reveal(deck),
            await table.reshuffle(deck, b"1"),
        )
        for answer in answers:
            assert answer.refusal.reason == "DECK_UNREADABLE"
            assert [field.name for field, _ in answer.ListFields()] == ["refusal"]


async def test_a_deck_of_a_newer_format_makes_the_table_ask_again(table, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(SEALED_DECK, "format", SEALED_DECK.format + 1)
        (committed,) = await table.commit()
    deck = deck_of(committed)
    for answer in (
        await table.open(deck),
        await table.reveal(deck),
        await table.reshuffle(deck, b"1"),
    ):
        assert isinstance(Refused.from_refusal(answer.refusal), Unavailable)
        assert "run the newer dealerd" in answer.refusal.message


async def test_slots_and_cards_outside_the_deck_are_refused(table):
    deck = deck_of((await table.commit())[0])
    for slots in (bytes([52]), bytes(53)):
        assert (await table.open(deck, slots)).refusal.reason == "BAD_SLOTS"
    for cards in (b"", bytes([5, 5]), bytes([52])):
        assert (await table.reshuffle(deck, cards)).refusal.reason == "BAD_RESHUFFLE"


async def test_a_batch_is_bounded(table):
    with pytest.raises(ResourceExhausted, match=str(MAX_BATCH)):
        await table.commit(*[statement_to_proto(HAND)] * (MAX_BATCH + 1))


async def test_a_call_without_the_tables_token_gets_no_seed(table):
    request = pb.RevealSeedRequest(decks=[deck_of((await table.commit())[0])])
    with pytest.raises(grpc.aio.AioRpcError) as refused:
        await table.stub.RevealSeed(request)
    assert refused.value.code() is grpc.StatusCode.UNAUTHENTICATED


async def test_rotation_breaks_no_live_hand_and_no_old_proof(table):
    (first,) = await table.commit()
    before = await table.open(deck_of(first))

    async with dealer_with(f"{NEW},{OLD}") as rotated:
        assert await rotated.open(deck_of(first)) == before
        second = await rotated.reshuffle(deck_of(first), bytes(range(10)))
        seed = (await rotated.reveal(deck_of(second))).seed
        (later,) = await rotated.commit()
        keys = await rotated.keys()

    assert [(key.key_id, key.current) for key in keys] == [("new", True), ("old", False)]
    assert later.commitment.public_key == keys[0].public_key
    commitments = [commitment_from_proto(deck.commitment) for deck in (first, second)]
    assert audit_decks(HAND, commitments, [], seed, [range(10)], keys=[keys[1].public_key])
    with pytest.raises(BadProof, match="key"):
        verify(Proof(HAND, 0, (commitments[0],), (), ()), [keys[0].public_key])

    async with dealer_with(NEW) as retired:
        assert "no key 'old'" in (await retired.open(deck_of(first))).refusal.message
        assert "put it back" in (await retired.reshuffle(deck_of(second), b"1")).refusal.message
