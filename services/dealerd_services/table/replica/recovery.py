"""Reading a table's past: its state after a load, and the answer that an action got."""

from typing import Final

from dealerd.runtime.errors import Refused, RequestIdReused
from dealerd_services.table.play import commands, facts
from dealerd_services.table.play.apply import replay
from dealerd_services.table.play.commands import Answer
from dealerd_services.table.play.step import LoadedTable, Step
from dealerd_services.table.store.records import Journal, LoadedRows, Sealer

_PAGE: Final = 16
_FARTHEST: Final = 4096


def rebuild(table_id: str, rows: LoadedRows, sealer: Sealer) -> LoadedTable:
    loaded = LoadedTable(sealer.open_checkpoint(table_id, rows.sequence, rows.state), rows.sequence)
    for sequence, blob in rows.entries:
        if sequence != loaded.sequence + 1:
            raise LookupError(f"entry {loaded.sequence + 1} is missing from the journal")
        entry = sealer.open_entry(table_id, sequence, blob)
        replay(Step(loaded, entry.time), entry.facts)
        loaded.sequence = sequence
        if loaded.hand is not None:
            loaded.hand.views.append(entry.view)
    return loaded


def reused(request_id: str) -> RequestIdReused:
    return RequestIdReused(f"request {request_id} was another command: make a new id for each")


async def first_answer(
    journal: Journal, sealer: Sealer, table_id: str, act: commands.Act
) -> Answer | Refused | None:
    """What this action got when it was first sent. None if its prompt ended in another way."""
    request = act.request()
    start = facts.issued_in(act.prompt_id)
    for after in range(start, start + _FARTHEST, _PAGE):
        page = await journal.read(table_id, after, _PAGE)
        for sequence, blob in page:
            for fact in sealer.open_entry(table_id, sequence, blob).facts:
                if isinstance(fact, facts.HandClosed):
                    return None
                if not isinstance(fact, facts.TurnEnded) or fact.prompt_id != act.prompt_id:
                    continue
                first = fact.request
                if not first or (first.caller, first.request_id) != (act.caller, act.request_id):
                    return None
                return Answer(sequence) if first == request else reused(act.request_id)
        if len(page) < _PAGE:
            break
    return None
