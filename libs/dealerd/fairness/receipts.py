"""Receipts: a table's signed word on each hand, chained to the one before."""

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from hashlib import sha256
from itertools import pairwise
from typing import Final

from msgspec import Struct

from dealerd.fairness.encoding import HASH_BYTES, label, text, u64
from dealerd.fairness.errors import BadProof
from dealerd.fairness.signatures import is_signed

NO_RECEIPT: Final = bytes(HASH_BYTES)
"""What a table's first receipt names as the one before."""

_RECEIPT, _RECEIPT_KEY = map(label, ("receipt", "receipt-key"))


class ReceiptKey(Struct, frozen=True, forbid_unknown_fields=True):
    """A table's public key, signed by the dealer's, so that clients need to trust only that."""

    public_key: bytes
    dealer_key: bytes
    signature: bytes


class Receipt(Struct, frozen=True, forbid_unknown_fields=True):
    """`previous` is the hash of the receipt before, and `transcript` that of the hand."""

    table_id: str
    generation: int
    hand_number: int
    previous: bytes
    transcript: bytes
    key: ReceiptKey
    signature: bytes

    @property
    def message(self) -> bytes:
        """What the table signs."""
        hand = text(self.table_id) + u64(self.generation) + u64(self.hand_number)
        return _RECEIPT + hand + self.previous + self.transcript

    @property
    def hash(self) -> bytes:
        return sha256(self.message).digest()


class Link(Enum):
    """How two receipts of one table stand to each other."""

    SOUND = auto()
    GAP = auto()
    """Hands lie between them, so the two alone prove nothing."""
    NEW_GENERATION = auto()
    FORK = auto()
    """They cannot both be of one history."""


def receipt_key_message(public_key: bytes) -> bytes:
    return _RECEIPT_KEY + public_key


def check_receipt(receipt: Receipt) -> None:
    """Check both signatures. Whether the dealer's key is to be trusted is for the caller."""
    key = receipt.key
    if not (
        len(receipt.previous) == len(receipt.transcript) == HASH_BYTES
        and is_signed(key.dealer_key, key.signature, receipt_key_message(key.public_key))
        and is_signed(key.public_key, receipt.signature, receipt.message)
    ):
        number = receipt.hand_number
        raise BadProof("receipt", f"the room did not sign the receipt of hand {number}")


def link_between(earlier: Receipt, later: Receipt) -> Link:
    """`later` has the same hand number or a higher one. No generation may use a number again."""
    if earlier.hand_number == later.hand_number:
        return Link.SOUND if earlier.hash == later.hash else Link.FORK
    if earlier.generation != later.generation:
        return Link.NEW_GENERATION
    if later.hand_number == earlier.hand_number + 1:
        return Link.SOUND if later.previous == earlier.hash else Link.FORK
    return Link.FORK if later.previous in (earlier.previous, NO_RECEIPT) else Link.GAP


def breaks_in(receipts: Iterable[Receipt]) -> Iterator[tuple[Link, Receipt, Receipt]]:
    """Where one table's receipts, in any order and with any repeats, are not one sound chain."""
    distinct = {receipt.hash: receipt for receipt in receipts}.values()
    passed: set[bytes] = set()
    for earlier, later in pairwise(sorted(distinct, key=lambda receipt: receipt.hand_number)):
        link = link_between(earlier, later)
        passed.add(earlier.previous)
        if link is Link.GAP and later.previous in passed:
            link = Link.FORK
        if link is not Link.SOUND:
            yield link, earlier, later
