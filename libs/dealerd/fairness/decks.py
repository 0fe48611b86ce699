"""A deck grown from a seed, and the commitment that fixes its order."""

from collections.abc import Iterable, Iterator
from hashlib import sha256, shake_256
from itertools import chain, count
from typing import Final

from msgspec import Struct

from dealerd.fairness.encoding import HASH_BYTES, label, sized, text, u32
from dealerd.fairness.shuffle import shuffled
from dealerd.poker.cards import FULL_DECK, Card, Cards, card_name

SEED_BYTES: Final = 32
SALT_BYTES: Final = 16
NO_ROOT: Final = bytes(HASH_BYTES)
"""What stands for the previous deck's root in the signature of a hand's first deck."""

_SEED, _LEAF, _ROOT, _COMMITMENT = map(label, ("seed", "leaf", "root", "commitment"))
_NAMES = tuple(card_name(card).encode() for card in FULL_DECK)
_SLOTS = tuple(map(u32, range(len(FULL_DECK))))


class Opening(Struct, frozen=True):
    """What shows that a card was in a committed deck."""

    deck: int
    slot: int
    salt: bytes


class Commitment(Struct, frozen=True, forbid_unknown_fields=True):
    """The dealer's signed promise of one deck's order. A hand's first deck is number 0."""

    deck: int
    leaves: bytes
    root: bytes
    key_id: str
    public_key: bytes
    signature: bytes

    @property
    def size(self) -> int:
        """How many cards the deck holds."""
        return len(self.leaves) // HASH_BYTES


class Deck(Struct, frozen=True):
    """A shuffled deck before the cut: a card and a salt for each slot."""

    number: int
    cards: Cards
    salts: bytes

    def __repr__(self) -> str:
        # A live deck must not reach a log through a traceback.
        return f"Deck(number={self.number})"

    def salt(self, slot: int) -> bytes:
        return self.salts[slot * SALT_BYTES : (slot + 1) * SALT_BYTES]

    def leaves(self) -> bytes:
        start = _LEAF + u32(self.number)
        return b"".join(
            [
                sha256(start + _SLOTS[slot] + _NAMES[card] + self.salt(slot)).digest()
                for slot, card in enumerate(self.cards)
            ]
        )


def expand(seed: bytes, number: int, cards: Cards, length: int) -> bytes:
    """The start of the stream that one deck's salts and order are read from."""
    return shake_256(_SEED + seed + u32(number) + sized(bytes(cards))).digest(length)


def shuffle_deck(seed: bytes, number: int, cards: Iterable[Card]) -> Deck:
    """The production shuffle. The order in which the cards are given has no effect."""
    ordered = tuple(sorted(cards))
    salt_bytes = len(ordered) * SALT_BYTES
    # Two bytes a card nearly always outlast the rejections; if not, the stream is read further.
    step = 2 * len(ordered)
    start = expand(seed, number, ordered, salt_bytes + step)

    def further() -> Iterator[int]:
        for end in count(len(start) + step, step):
            yield from expand(seed, number, ordered, end)[-step:]

    order = shuffled(ordered, chain(start[salt_bytes:], further()))
    return Deck(number, order, start[:salt_bytes])


def leaf_of(card: Card, deck: int, slot: int, salt: bytes) -> bytes:
    return sha256(_LEAF + u32(deck) + _SLOTS[slot] + _NAMES[card] + salt).digest()


def root_of(leaves: bytes) -> bytes:
    return sha256(_ROOT + leaves).digest()


def signed_message(
    statement_hash: bytes, key_id: str, deck: int, previous_root: bytes, root: bytes
) -> bytes:
    """What the dealer signs. The previous root chains a reshuffle to the decks before it."""
    return _COMMITMENT + statement_hash + text(key_id) + u32(deck) + previous_root + root
