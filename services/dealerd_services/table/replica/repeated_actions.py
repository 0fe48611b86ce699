"""Finds the first answer to an action that is sent again.

Other commands store their answers. An action is the commonest, and needs no row: the journal has
its request, in the fact that ended its turn.
"""

import asyncio
from typing import Final

from dealerd.runtime.errors import Refused
from dealerd.runtime.repeats import id_reused
from dealerd_services.table.play import commands, facts
from dealerd_services.table.play.answers import Answer, Outcome, Reply
from dealerd_services.table.refusals import MOVING, TableBusy, TableMoving
from dealerd_services.table.store.rows import Journal
from dealerd_services.table.store.sealed import Sealer

_PAGE: Final = 16
_FARTHEST: Final = 4096
_MOST_AT_ONCE: Final = 32


class RepeatedActions:
    """One table's searches. They run beside it, so that it does not wait for them."""

    def __init__(self, table_id: str, journal: Journal, sealer: Sealer) -> None:
        self._table_id = table_id
        self._journal = journal
        self._sealer = sealer
        self._searches: set[asyncio.Task[None]] = set()

    def answer(self, act: commands.Act, otherwise: Refused, reply: Reply) -> None:
        """Reply as the first time, or with `otherwise` if the prompt ended in another way."""
        if len(self._searches) >= _MOST_AT_ONCE:
            raise TableBusy("too many repeats are waiting: repeat the call in a moment")

        async def search() -> None:
            outcome: Outcome | None = TableMoving(MOVING)
            try:
                outcome = await self._first_answer(act)
            finally:
                reply(outcome or otherwise)

        task = asyncio.create_task(search())
        self._searches.add(task)
        task.add_done_callback(self._searched)

    def _searched(self, task: asyncio.Task[None]) -> None:
        self._searches.discard(task)
        if not task.cancelled():
            task.exception()  # Its caller has been told to ask again.

    async def _first_answer(self, act: commands.Act) -> Outcome | None:
        found = await self._end_of_turn(act.prompt_id)
        if found is None:
            return None
        sequence, first = found[0], found[1].request
        if first is None or (first.caller, first.request_id) != (act.caller, act.request_id):
            return None
        return Answer(sequence) if first == act.request() else id_reused(act.request_id)

    async def _end_of_turn(self, prompt_id: int) -> tuple[int, facts.TurnEnded] | None:
        after = facts.issued_in(prompt_id)
        for _ in range(_FARTHEST // _PAGE):
            page = await self._journal.read(self._table_id, after, _PAGE)
            for sequence, blob in page:
                for fact in self._sealer.open_entry(self._table_id, sequence, blob).facts:
                    if isinstance(fact, facts.HandClosed):
                        return None
                    if isinstance(fact, facts.TurnEnded) and fact.prompt_id == prompt_id:
                        return sequence, fact
            # Past a gap is a later generation, in which no earlier prompt is open.
            if len(page) < _PAGE or page[-1][0] != after + _PAGE:
                break
            after += _PAGE
        return None
