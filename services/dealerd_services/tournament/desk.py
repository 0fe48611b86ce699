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
from dealerd_services.tournament.director.course import advance
from dealerd_services.tournament.director.state import Receipt, Request, Tournament
from dealerd_services.tournament.director.turn import Deed, Turn
from dealerd_services.tournament.refusals import TournamentExists, TournamentNotFound
from dealerd_services.tournament.views import Board

_MOST_REMEMBERED: Final = 2000
_MOST_CONFLICTS: Final = 20


class _Change(NamedTuple):
    apply: Callable[[Turn], Receipt | None]
    request: Request | None


class _File:
    """What this replica remembers of one tournament."""

    def __init__(self, changes: Batcher[_Change, Receipt | None]) -> None:
        self.changes = changes
        self.board: Board | None = None
        self.read_at = 0.0


class Desk:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._files: OrderedDict[str, _File] = OrderedDict()

    async def read(self, tournament_id: str, *, max_age: float = 0) -> Board:
        """Its tournament is shared with other readers, and must not be changed."""
        file = self._file(tournament_id)
        board = file.board
        if board is not None and time.monotonic() < file.read_at + max_age:
            return board
        file.read_at = time.monotonic()
        version, state = await store.load(self._pool, tournament_id, board.version if board else 0)
        if state is not None:
            board = file.board = Board(version, state, store.decode(state))
        if board is None or not version:
            self._files.pop(tournament_id, None)
            raise TournamentNotFound(f"there is no tournament {tournament_id}")
        return board

    async def create(self, tournament: Tournament, request: Request, reason: str) -> None:
        deed = Deed(request.caller, "create_tournament", reason)
        turn = Turn(tournament, time.time(), secrets.randbelow, [Receipt(request)], [deed])
        saved = await store.save(self._pool, turn, store.encode(tournament), after=0)
        if not saved and await self.receipt(tournament.id, request) is None:
            raise TournamentExists(f"there is a tournament {tournament.id} already")

    async def receipt(self, tournament_id: str, request: Request) -> Receipt | None:
        return _same(request, await store.receipts(self._pool, tournament_id, [request]))

    async def change(
        self,
        tournament_id: str,
        apply: Callable[[Turn], Receipt | None],
        request: Request | None = None,
    ) -> Receipt | None:
        """`apply` may be called again on a newer state. A repeated request is not applied."""
        return await self._file(tournament_id).changes.submit(_Change(apply, request))

    def _file(self, tournament_id: str) -> _File:
        if tournament_id not in self._files:
            self._files[tournament_id] = _File(Batcher(partial(self._commit, tournament_id)))
            if len(self._files) > _MOST_REMEMBERED:
                self._files.popitem(last=False)
        self._files.move_to_end(tournament_id)
        return self._files[tournament_id]

    async def _commit(
        self, tournament_id: str, changes: list[_Change]
    ) -> Sequence[Receipt | Exception | None]:
        requests = [change.request for change in changes if change.request]
        for _ in range(_MOST_CONFLICTS):
            board = await self.read(tournament_id)
            known = await store.receipts(self._pool, tournament_id, requests)
            turn = Turn(store.decode(board.encoded), time.time(), secrets.randbelow)
            outcomes = [_apply(turn, change, known) for change in changes]
            advance(turn)
            state = store.encode(turn.tournament)
            if state == board.encoded and not turn.receipts:
                return outcomes
            if await store.save(self._pool, turn, state, board.version):
                self._file(tournament_id).board = Board(board.version + 1, state, turn.tournament)
                return outcomes
        raise Unavailable(f"{tournament_id} is busy: repeat the call in a moment")


def _apply(
    turn: Turn, change: _Change, known: dict[tuple[str, str], Receipt]
) -> Receipt | Refused | None:
    request = change.request
    try:
        if request is not None and (earlier := _same(request, known)):
            return earlier
        receipt = change.apply(turn)
    except Refused as refused:
        return refused
    if request is not None and receipt is not None:
        known[request.caller, request.request_id] = receipt
        turn.receipts.append(receipt)
    return receipt


def _same(request: Request, known: dict[tuple[str, str], Receipt]) -> Receipt | None:
    receipt = known.get((request.caller, request.request_id))
    if receipt is not None and receipt.request != request:
        raise RequestIdReused(f"request {request.request_id} was another command: make a new id")
    return receipt
