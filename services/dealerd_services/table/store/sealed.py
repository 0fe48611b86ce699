"""What a table stores under seal, since it may hold hidden cards."""

from typing import Final

import msgspec

from dealerd.fairness import RevealedCut, Statement
from dealerd.runtime.keys import Keyring
from dealerd.runtime.stored import Codec, Stored
from dealerd_services.table import formats
from dealerd_services.table.play.facts import Fact, QuietFact
from dealerd_services.table.play.live_hand import LiveDeck
from dealerd_services.table.play.state import HostedTable
from dealerd_services.table.view import View


class JournalEntry(Stored, frozen=True, gc=False):
    """One step in the journal."""

    time: float
    facts: list[Fact]
    view: View


class _Viewed(Stored, frozen=True, gc=False):
    """An entry without the cost of decoding its facts."""

    time: float
    facts: msgspec.Raw
    view: View


class HandRecord(Stored, frozen=True):
    """All that was sent in a hand, and what an audit of its decks needs."""

    views: list[View]
    statement: Statement
    cuts: tuple[RevealedCut, ...]
    decks: list[LiveDeck]


JOURNAL_ENTRY: Final = Codec[JournalEntry]("journal entry", JournalEntry, format=formats.RECEIPTS)
CHECKPOINT: Final = Codec[HostedTable]("checkpoint", HostedTable, format=formats.RECEIPTS)
HAND_RECORD: Final = Codec[HandRecord]("hand record", HandRecord)
QUIET_FACTS: Final = Codec[list[QuietFact]](
    "quiet facts", list[QuietFact], format=formats.QUIET_FACTS
)

_decode_viewed: Final = JOURNAL_ENTRY.part_decoder(_Viewed)


class Sealer:
    """Each hand has a key of its own, and each blob is bound to the row that holds it.

    Sealing takes the room's format. Opening raises `SealBroken` or `Unreadable`.
    """

    def __init__(self, keyring: Keyring) -> None:
        self._keyring = keyring

    def seal_entry(self, table: HostedTable, entry: JournalEntry, format: int) -> bytes:
        row = f"entry/{table.id}/{entry.view.sequence}"
        return self._seal(table, JOURNAL_ENTRY.encode(entry, format=format), row)

    def open_entry(self, table_id: str, sequence: int, blob: bytes) -> JournalEntry:
        return JOURNAL_ENTRY.decode(self._open(blob, f"entry/{table_id}/{sequence}"))

    def open_view(self, table_id: str, sequence: int, blob: bytes) -> View:
        return _decode_viewed(self._open(blob, f"entry/{table_id}/{sequence}")).view

    def seal_quiet(
        self, table: HostedTable, sequence: int, facts: list[QuietFact], format: int
    ) -> bytes:
        row = f"quiet/{table.id}/{sequence}"
        return self._seal(table, QUIET_FACTS.encode(facts, format=format), row)

    def open_quiet(self, table_id: str, sequence: int, blob: bytes) -> list[QuietFact]:
        return QUIET_FACTS.decode(self._open(blob, f"quiet/{table_id}/{sequence}"))

    def seal_checkpoint(self, table: HostedTable, sequence: int, format: int) -> bytes:
        row = f"table/{table.id}/{sequence}"
        return self._seal(table, CHECKPOINT.encode(table, format=format), row)

    def open_checkpoint(self, table_id: str, sequence: int, blob: bytes) -> HostedTable:
        return CHECKPOINT.decode(self._open(blob, f"table/{table_id}/{sequence}"))

    def seal_hand(self, table: HostedTable, record: HandRecord, format: int) -> bytes:
        row = f"hand/{table.id}/{record.statement.hand_number}"
        return self._seal(table, HAND_RECORD.encode(record, format=format), row)

    def open_hand(self, table_id: str, number: int, blob: bytes) -> HandRecord:
        return HAND_RECORD.decode(self._open(blob, f"hand/{table_id}/{number}"))

    def _seal(self, table: HostedTable, encoded: bytes, row: str) -> bytes:
        hand = f"{table.id}/{table.last_hand}".encode()
        return self._keyring.seal(hand, encoded, row.encode())

    def _open(self, blob: bytes, row: str) -> bytes:
        return self._keyring.open(blob, row.encode())
