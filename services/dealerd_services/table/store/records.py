"""What a table stores, and the seal under which it is kept. These are stored formats."""

import zlib
from typing import Final, Protocol

import msgspec
from msgspec import Struct

from dealerd.fairness import RevealedCut, Statement
from dealerd.runtime.keys import Keyring
from dealerd_services.table.play.commands import Answer
from dealerd_services.table.play.facts import Fact
from dealerd_services.table.play.live_hand import LiveDeck
from dealerd_services.table.play.state import HostedTable, Request
from dealerd_services.table.play.step import Deed
from dealerd_services.table.play.views.view import View

SHARDS: Final = 128


def shard_of(table_id: str) -> int:
    return zlib.crc32(table_id.encode()) % SHARDS


class JournalEntry(Struct, frozen=True, gc=False):
    """One step in the journal."""

    time: float
    facts: list[Fact]
    view: View


class _Viewed(Struct, frozen=True, gc=False):
    """An entry without the cost of decoding its facts."""

    view: View


class HandRecord(Struct, frozen=True):
    """All that was told in a hand, and what an audit of its decks needs."""

    views: list[View]
    statement: Statement
    cuts: tuple[RevealedCut, ...]
    decks: list[LiveDeck]


_encode = msgspec.msgpack.Encoder().encode
_decode_entry = msgspec.msgpack.Decoder(JournalEntry).decode
_decode_viewed = msgspec.msgpack.Decoder(_Viewed).decode
_decode_table = msgspec.msgpack.Decoder(HostedTable).decode
_decode_hand = msgspec.msgpack.Decoder(HandRecord).decode


class Sealer:
    """Each hand has a key of its own, and each blob is bound to the row that holds it."""

    def __init__(self, keyring: Keyring) -> None:
        self._keyring = keyring

    def seal_entry(self, table: HostedTable, entry: JournalEntry) -> bytes:
        return self._seal(table, entry, f"entry/{table.id}/{entry.view.sequence}")

    def open_entry(self, table_id: str, sequence: int, blob: bytes) -> JournalEntry:
        return _decode_entry(self._open(blob, f"entry/{table_id}/{sequence}"))

    def open_view(self, table_id: str, sequence: int, blob: bytes) -> View:
        return _decode_viewed(self._open(blob, f"entry/{table_id}/{sequence}")).view

    def seal_checkpoint(self, table: HostedTable, sequence: int) -> bytes:
        return self._seal(table, table, f"table/{table.id}/{sequence}")

    def open_checkpoint(self, table_id: str, sequence: int, blob: bytes) -> HostedTable:
        return _decode_table(self._open(blob, f"table/{table_id}/{sequence}"))

    def seal_hand(self, table: HostedTable, record: HandRecord) -> bytes:
        return self._seal(table, record, f"hand/{table.id}/{record.statement.hand_number}")

    def open_hand(self, table_id: str, number: int, blob: bytes) -> HandRecord:
        return _decode_hand(self._open(blob, f"hand/{table_id}/{number}"))

    def _seal(self, table: HostedTable, value: object, row: str) -> bytes:
        hand = f"{table.id}/{table.last_hand}".encode()
        return self._keyring.seal(hand, _encode(value), row.encode())

    def _open(self, blob: bytes, row: str) -> bytes:
        return self._keyring.open(blob, row.encode())


class CheckpointRow(Struct, frozen=True, gc=False):
    hands: int
    average_pot: int
    state: bytes


class LobbyRow(Struct, frozen=True):
    """A row of the lobby."""

    table_id: str
    shard: int
    tournament_id: str
    game_id: str
    betting_limit: int
    currency: str
    stake: int
    seats: int
    seats_taken: int
    closed: bool
    frozen: bool
    busy: bool
    seated: list[str]
    admitted: tuple[str, ...] | None
    info: bytes


class HandRow(Struct, frozen=True, gc=False):
    number: int
    ended_at: float
    players: list[str]
    summary: bytes
    record: bytes


class OutboxRow(Struct, frozen=True, gc=False):
    subject: str
    payload: bytes


class Append(Struct, gc=False):
    """All that one step writes. It is stored whole, or not at all."""

    table_id: str
    epoch: int
    after: int
    """The sequence number that the table's head must have."""
    entry: bytes | None = None
    """None if only answers are stored, so that the sequence number stays."""
    answers: list[tuple[Request, Answer | None]] | None = None
    snapshot: CheckpointRow | None = None
    listing: LobbyRow | None = None
    hand: HandRow | None = None
    notice: OutboxRow | None = None
    deed: Deed | None = None


class LoadedRows(Struct, frozen=True):
    """A table's last snapshot, and the entries after it."""

    sequence: int
    state: bytes
    entries: list[tuple[int, bytes]]


class FirstAnswer(Struct, frozen=True):
    """A request that a table has had before. Without an answer, it waits for the wallet."""

    digest: bytes
    answer: Answer | None


class Fenced(Exception):
    """The table's head, or the lease behind it, is no longer what this owner knew."""


class Journal(Protocol):
    """Any call may raise an outage, after which a write may or may not have been made."""

    async def load(self, table_id: str, epoch: int) -> LoadedRows | None:
        """Raise the head to this epoch and read the table. Raises `Fenced` if it is higher."""

    async def reserve(self, table_id: str, epoch: int) -> None:
        """Give a table that is about to be created its head."""

    async def append(self, append: Append) -> None:
        """Raises `Fenced` if nothing was written."""

    async def read(self, table_id: str, after: int, limit: int) -> list[tuple[int, bytes]]:
        """Sealed entries by rising sequence number. Old ones may be gone."""

    async def find(self, table_id: str, request: Request) -> FirstAnswer | None: ...

    async def mark_unreadable(self, table_id: str) -> None:
        """Have the lobby show the table as frozen until it is next loaded."""
