"""Reading a table's past: its state after a load, and the answer that an action got."""

from typing import Final

from dealerd.runtime.errors import Refused, RequestIdReused
from dealerd_services.table.play import commands, facts
from dealerd_services.table.play.applying import replay
from dealerd_services.table.play.commands import Answer
from dealerd_services.table.play.step import Felt, Step
from dealerd_services.table.store.records import Journal, Loaded, Seals

_PAGE: Final = 16
_FARTHEST: Final = 4096


def rebuild(table_id: str, loaded: Loaded, seals: Seals) -> Felt:
    felt = Felt(seals.open_table(table_id, loaded.sequence, loaded.state), loaded.sequence)
    for sequence, blob in loaded.entries:
        if sequence != felt.sequence + 1:
            raise LookupError(f"entry {felt.sequence + 1} is missing from the journal")
        entry = seals.open_entry(table_id, sequence, blob)
        replay(Step(felt, entry.time), entry.facts)
        felt.sequence = sequence
        if felt.hand is not None:
            felt.hand.views.append(entry.view)
    return felt


def reused(request_id: str) -> RequestIdReused:
    return RequestIdReused(f"request {request_id} was another command: make a new id for each")


async def first_answer(
    journal: Journal, seals: Seals, table_id: str, act: commands.Act
) -> Answer | Refused | None:
    """What this action got when it was first sent. None if its prompt ended in another way."""
    request = act.request()
    start = facts.issued_in(act.prompt_id)
    for after in range(start, start + _FARTHEST, _PAGE):
        page = await journal.read(table_id, after, _PAGE)
        for sequence, blob in page:
            for fact in seals.open_entry(table_id, sequence, blob).facts:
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
