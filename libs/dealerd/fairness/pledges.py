"""The pledge: a second commitment to a deck, by card, and to the redeals that can follow it.

The leaves by slot let each slot open to one card. The leaves by card let each card open in one
slot. So all the cards that anybody is ever shown fit one true deck.
"""

from collections.abc import Sequence
from hashlib import sha256, shake_256
from typing import Final

from msgspec import Struct

from dealerd.fairness.decks import Commitment, Deck
from dealerd.fairness.encoding import HASH_BYTES, label, sized, u32
from dealerd.fairness.errors import BadProof
from dealerd.fairness.signatures import is_signed
from dealerd.fairness.statements import Statement, statement_hash
from dealerd.fairness.steps import Dealt, Discarded, Given, Proof, Shown
from dealerd.poker.cards import FULL_DECK, Card, Cards, card_name

MOST_REDEALS: Final = 10
"""The most that any table's `max_antes` can lead to (V3)."""
MOST_ENDORSEMENTS: Final = 16

_CARD_LEAF, _ABSENT, _DECK = map(label, ("card-leaf", "absent", "deck"))
_PLEDGE, _DEALER_KEY = map(label, ("pledge", "dealer-key"))
_NAMES = tuple(card_name(card).encode() for card in FULL_DECK)


class Endorsement(Struct, frozen=True, forbid_unknown_fields=True):
    """One dealer key's word for another."""

    signer: bytes
    signature: bytes

    def is_of(self, public_key: bytes) -> bool:
        return is_signed(self.signer, self.signature, endorsement_message(public_key))


class Pledge(Struct, frozen=True, forbid_unknown_fields=True):
    """It comes with a commitment. Only that of a hand's first deck has redeals and endorsements."""

    card_leaves: bytes
    redeals: tuple[bytes, ...]
    signature: bytes
    endorsements: tuple[Endorsement, ...]


def card_leaf_of(card: Card, deck: int, slot: int, salt: bytes) -> bytes:
    return sha256(_CARD_LEAF + u32(deck) + _NAMES[card] + u32(slot) + salt).digest()


def card_leaves_of(deck: Deck, seed: bytes, full_deck: Cards) -> bytes:
    """A card that the deck lacks gets bytes that look the same, or the list would show the muck."""
    leaves = {
        card: card_leaf_of(card, deck.number, slot, deck.salt(slot))
        for slot, card in enumerate(deck.cards)
    }
    if len(leaves) < len(full_deck):
        start = _ABSENT + seed + u32(deck.number) + sized(bytes(sorted(deck.cards)))
        for card in set(full_deck).difference(leaves):
            leaves[card] = shake_256(start + _NAMES[card]).digest(HASH_BYTES)
    return b"".join([leaves[card] for card in full_deck])


def deck_digest(root: bytes, card_leaves: bytes) -> bytes:
    """What stands for both of a deck's lists."""
    return sha256(_DECK + root + card_leaves).digest()


def pledge_message(stated: bytes, deck: int, digest: bytes, redeals: Sequence[bytes]) -> bytes:
    """What the dealer signs. `stated` is the statement's hash."""
    return _PLEDGE + stated + u32(deck) + digest + u32(len(redeals)) + b"".join(redeals)


def endorsement_message(public_key: bytes) -> bytes:
    return _DEALER_KEY + public_key


def check_pledges(proof: Proof, pledges: Sequence[Pledge | None]) -> None:
    """Check a verified proof's cards against each deck's pledge, if it has one."""
    statement = proof.statement
    for commitment, pledge in zip(proof.commitments, pledges, strict=False):
        if pledge is not None:
            _check_signature(statement, commitment, pledge)

    lowest = statement.deck[0]
    for step in proof.steps:
        for seen in step.cards if isinstance(step, Dealt | Discarded | Given | Shown) else ():
            if seen is None or (pledge := pledges[seen.opening.deck]) is None:
                continue
            opening = seen.opening
            start = (seen.card - lowest) * HASH_BYTES
            leaf = card_leaf_of(seen.card, opening.deck, opening.slot, opening.salt)
            if pledge.card_leaves[start : start + HASH_BYTES] != leaf:
                raise BadProof(
                    "deck", f"{card_name(seen.card)} is not the one that deck {opening.deck} lists"
                )


def is_pledged_redeal(first: Pledge | None, commitment: Commitment, pledge: Pledge | None) -> bool:
    """Whether a redeal's deck was fixed before the cut. Raises `BadProof` if another one was."""
    if first is None or pledge is None or not 0 < commitment.deck <= len(first.redeals):
        return False
    if first.redeals[commitment.deck - 1] != deck_digest(commitment.root, pledge.card_leaves):
        raise BadProof("deck", "the redeal is not from the deck that was pledged before the cut")
    return True


def _check_signature(statement: Statement, commitment: Commitment, pledge: Pledge) -> None:
    well_formed = len(pledge.card_leaves) == statement.deck_size * HASH_BYTES and all(
        len(redeal) == HASH_BYTES for redeal in pledge.redeals
    )
    digest = deck_digest(commitment.root, pledge.card_leaves)
    message = pledge_message(statement_hash(statement), commitment.deck, digest, pledge.redeals)
    if not (well_formed and is_signed(commitment.public_key, pledge.signature, message)):
        raise BadProof("signature", f"the dealer did not sign the pledge of deck {commitment.deck}")
