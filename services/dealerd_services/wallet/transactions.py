"""What the ledger records. Fingerprints hash a transaction's msgpack: it is a stored format."""

from datetime import datetime
from enum import StrEnum, auto

from msgspec import Struct


class Account(StrEnum):
    OUTSIDE = auto()
    PLAYER = auto()
    SEAT = auto()
    RAKE = auto()
    PRIZE_POOL = auto()


class Kind(StrEnum):
    DEPOSIT = auto()
    WITHDRAWAL = auto()
    REVERSAL = auto()
    BUY_IN = auto()
    HAND = auto()
    CASH_OUT = auto()
    TOURNAMENT_ENTRY = auto()
    REFUND = auto()
    GUARANTEE = auto()
    PRIZE = auto()


class Entry(Struct, frozen=True, order=True, array_like=True, gc=False):
    """What one account gains. Its currency and its table or tournament are the transaction's."""

    account: Account
    amount: int
    player_id: str = ""
    sitting_id: str = ""


class Transaction(Struct, frozen=True, omit_defaults=True, gc=False):
    id: str
    kind: Kind
    currency: str
    entries: tuple[Entry, ...]
    table_id: str = ""
    tournament_id: str = ""
    reverses: str = ""

    @property
    def player_id(self) -> str:
        """The first player whose free money it names, if any."""
        named = (entry.player_id for entry in self.entries if entry.account is Account.PLAYER)
        return next(named, "")


class Posted(Struct, frozen=True):
    sequence: int
    time: datetime
    transaction: Transaction


class Action(Struct, frozen=True):
    """What an admin did, for the record."""

    actor: str
    action: str
    target: str
    reason: str
    detail: str = ""
