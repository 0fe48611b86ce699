"""Reads and changes tournaments. Changes that wait together are saved together."""

import secrets
import time
from collections import OrderedDict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Final, NamedTuple

from dealerd.runtime.batching import Batcher
from dealerd.runtime.database import Pool
from dealerd.runtime.errors import Refused, RequestIdReused, Unavailable
from dealerd_services.tournament import store
from dealerd_services.tournament.director.lifecycle import advance
from dealerd_services.tournament.director.state import Receipt, Request, Tournament
from dealerd_services.tournament.director.step import AdminRecord, Step
from dealerd_services.tournament.refusals import TournamentExists, TournamentNotFound
from dealerd_services.tournament.views import Revision

_MOST_REMEMBERED: Final = 2000
_MOST_CONFLICTS: Final = 20


class _Change(NamedTuple):
    apply: Callable[[Step], Receipt | None]
    request: Request | None


class _Cached:
    """What this replica remembers of one tournament."""

    def __init__(self, changes: Batcher[_Change, Receipt | None]) -> None:
        self.changes = changes
        self.revision: Revision | None = None
        self.read_at = 0.0


class Repository:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._cache: OrderedDict[str, _Cached] = OrderedDict()

    async def read(self, tournament_id: str, *, max_age: float = 0) -> Revision:
        """Its tournament is shared with other readers, and must not be changed."""
        cached = self._cached(tournament_id)
        revision = cached.revision
        if revision is not None and time.monotonic() < cached.read_at + max_age:
            return revision
        cached.read_at = time.monotonic()
        version, state = await store.load(
            self._pool, tournament_id, revision.version if revision else 0
        )
        if state is not None:
            revision = cached.revision = Revision(version, state, store.decode(state))
        if revision is None or not version:
            self._cache.pop(tournament_id, None)
            raise TournamentNotFound(f"there is no tournament {tournament_id}")
        return revision

    async def create(self, tournament: Tournament, request: Request, reason: str) -> None:
        deed = AdminRecord(request.caller, "create_tournament", reason)
        step = Step(tournament, time.time(), secrets.randbelow, [Receipt(request)], [deed])
        saved = await store.save(self._pool, step, store.encode(tournament), after=0)
        if not saved and await self.receipt(tournament.id, request) is None:
            raise TournamentExists(f"there is a tournament {tournament.id} already")

    async def receipt(self, tournament_id: str, request: Request) -> Receipt | None:
        return _same(request, await store.receipts(self._pool, tournament_id, [request]))

    async def change(
        self,
        tournament_id: str,
        apply: Callable[[Step], Receipt | None],
        request: Request | None = None,
    ) -> Receipt | None:
        """`apply` may be called again on a newer state. A repeated request is not applied."""
        return await self._cached(tournament_id).changes.submit(_Change(apply, request))

    def _cached(self, tournament_id: str) -> _Cached:
        if tournament_id not in self._cache:
            self._cache[tournament_id] = _Cached(Batcher(partial(self._commit, tournament_id)))
            if len(self._cache) > _MOST_REMEMBERED:
                self._cache.popitem(last=False)
        self._cache.move_to_end(tournament_id)
        return self._cache[tournament_id]

    async def _commit(
        self, tournament_id: str, changes: list[_Change]
    ) -> Sequence[Receipt | Exception | None]:
        requests = [change.request for change in changes if change.request]
        for _ in range(_MOST_CONFLICTS):
            revision = await self.read(tournament_id)
            known = await store.receipts(self._pool, tournament_id, requests)
            step = Step(store.decode(revision.encoded), time.time(), secrets.randbelow)
            outcomes = [_apply(step, change, known) for change in changes]
            advance(step)
            state = store.encode(step.tournament)
            if state == revision.encoded and not step.receipts:
                return outcomes
            if await store.save(self._pool, step, state, revision.version):
                self._cached(tournament_id).revision = Revision(
                    revision.version + 1, state, step.tournament
                )
                return outcomes
        raise Unavailable(f"{tournament_id} is busy: repeat the call in a moment")


def _apply(
    step: Step, change: _Change, known: dict[tuple[str, str], Receipt]
) -> Receipt | Refused | None:
    request = change.request
    try:
        if request is not None and (earlier := _same(request, known)):
            return earlier
        receipt = change.apply(step)
    except Refused as refused:
        return refused
    if request is not None and receipt is not None:
        known[request.caller, request.request_id] = receipt
        step.receipts.append(receipt)
    return receipt


def _same(request: Request, known: dict[tuple[str, str], Receipt]) -> Receipt | None:
    receipt = known.get((request.caller, request.request_id))
    if receipt is not None and receipt.request != request:
        raise RequestIdReused(f"request {request.request_id} was another command: make a new id")
    return receipt
