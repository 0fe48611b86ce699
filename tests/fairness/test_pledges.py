"""The pledge gives nothing away, and the bytes are those that the manual gives."""

from hashlib import sha256

from dealerd.api.v1.events_pb2 import Event
from dealerd.fairness import StatedSeat, Statement, seal_cut
from dealerd.fairness.pledges import MOST_REDEALS, deck_digest
from dealerd.fairness.receipts import NO_RECEIPT, Receipt
from dealerd.formats.deal_messages import commitment_to_proto, statement_to_proto
from dealerd.formats.pledge_messages import pledge_to_proto
from dealerd.formats.transcript import transcript_hash
from dealerd.poker.options import MAX_ANTES
from dealerd.runtime.keys import Keyring
from dealerd_services.dealer.dealer import Dealer
from dealerd_services.table.signer import ReceiptSigner
from tests.support.tools import ROOT

SEATS = (StatedSeat(1, "ann", seal_cut("main", "ann", b"\xcc" * 32)), StatedSeat(3, "bob"))
STATEMENT = Statement("main", 7, "holdem", 52, "deal:dd board:3 board:1 board:1", 3, SEATS)
KEYRING = Keyring(f"k1:{'0' * 32},k0:{'1' * 32}")


def hashes(joined):
    return [joined[start : start + 32] for start in range(0, len(joined), 32)]


def test_a_reshuffle_lists_every_card_and_no_leaf_comes_twice():
    dealer = Dealer(KEYRING)
    decks = [dealer.commit(STATEMENT)]
    for cards in ([1, 2, 3], [1, 2, 3], range(40)):
        decks.append(dealer.reshuffle(decks[-1].sealed, bytes(cards)))
    decks.append(dealer.reshuffle(dealer.commit(STATEMENT).sealed, bytes([1, 2, 3])))
    leaves = [leaf for deck in decks for leaf in hashes(deck.pledge.card_leaves)]
    assert len(set(leaves)) == 52 * len(decks)
    assert not set(leaves) & {leaf for deck in decks for leaf in hashes(deck.commitment.leaves)}


def test_every_redeal_that_a_table_can_ask_for_is_pledged():
    assert max(MAX_ANTES.values) <= MOST_REDEALS


def vectors():
    dealer, signer = Dealer(KEYRING, lambda: bytes(range(32))), ReceiptSigner(KEYRING)
    deck = dealer.commit(STATEMENT)
    players = [{"seat": seat, "starting_stack": 1000, "finishing_stack": 1000} for seat in (1, 3)]
    started = {
        "limit": "LIMIT_NO_LIMIT",
        "stakes": {"small_blind": 5, "big_blind": 10},
        "small_blind_seat": 3,
        "big_blind_seat": 1,
        "players": players,
        "statement": statement_to_proto(STATEMENT),
        "commitment": commitment_to_proto(deck.commitment),
        "pledge": pledge_to_proto(deck.pledge),
    }
    events = [
        Event(hand_started=started),
        Event(deck_cut={"cuts": [{"seat": 1, "cut": b"\xcc" * 32}]}),
        Event(posted={"seat": 3, "kind": 2, "amount": 5, "wager": 5, "stack": 995}),
        Event(posted={"seat": 1, "kind": 3, "amount": 10, "wager": 10, "stack": 990}),
        Event(cards_dealt={"seat": 1, "cards": [{}, {}]}),
        Event(cards_dealt={"seat": 3, "cards": [{}, {}]}),
        Event(hand_ended={"summary": {"voided": True, "players": players}}),
    ]
    key = dealer.endorse_receipt_key(signer.public_key)
    receipt = Receipt("main", 0, 7, NO_RECEIPT, transcript_hash(events), key, b"")
    return {
        "card leaf of Ks": hashes(deck.pledge.card_leaves)[47],
        "deck digest": deck_digest(deck.commitment.root, deck.pledge.card_leaves),
        "pledge": deck.pledge.signature,
        "old key": deck.pledge.endorsements[0].signer,
        "endorsement": deck.pledge.endorsements[0].signature,
        "transcript": receipt.transcript,
        "receipt hash": receipt.hash,
        "receipt key": key.public_key,
        "key signature": key.signature,
        "receipt": signer.sign(key.public_key, receipt.message),
    }


def test_the_documented_vectors_hold():
    manual = (ROOT / "docs/fairness.md").read_text()
    lines = [f"{name:<16}{value.hex()}\n" for name, value in vectors().items()]
    assert [line for line in lines if line not in manual] == []


def test_the_manuals_words_alone_give_the_transcript():
    def encode(value):
        if isinstance(value, int):
            return value.to_bytes(8)
        if isinstance(value, list):
            return len(value).to_bytes(4) + b"".join(map(encode, value))
        data = value.encode() if isinstance(value, str) else value
        return len(data).to_bytes(4) + data

    stated = bytes.fromhex("62f31227474f60f4c1890a3e27cd45a3d61509c1f88ee3a104534529f79420e4")
    stacks, stakes = [[1, 1000], [3, 1000]], [5, 10, 0, 0, 0, 0, 0]
    lines = [
        [
            "hand_started",
            stated,
            vectors()["deck digest"],
            [],
            1,
            stakes,
            [],
            [0] * 3,
            3,
            1,
            stacks,
        ],
        ["deck_cut", [[1, b"\xcc" * 32]]],
        ["posted", 3, 2, 5, 5, 995],
        ["posted", 1, 3, 10, 10, 990],
        ["cards_dealt", 1, ["", ""]],
        ["cards_dealt", 3, ["", ""]],
        ["hand_ended", 1, 0, stacks],
    ]
    joined = b"dealerd/v1/transcript\0" + b"".join(map(encode, lines))
    assert sha256(joined).digest() == vectors()["transcript"]
