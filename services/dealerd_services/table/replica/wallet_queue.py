"""Takes one table's journaled intents to the wallet, one at a time. Its answers come in order.

Hands pass a purchase that waits for an outside wallet, since its chips are in none of them. Such a
hand is posted again in its turn, which moves nothing.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable
from typing import Final, NamedTuple

import structlog

from dealerd.runtime import tracing
from dealerd.runtime.errors import Refused, Unavailable
from dealerd.runtime.logs import request_id
from dealerd_services.table.play.answers import Answer, Outcome, Reply
from dealerd_services.table.play.loaded_table import LoadedTable
from dealerd_services.table.play.money import is_given_up
from dealerd_services.table.play.ports import WalletPort
from dealerd_services.table.play.state import Intent, IntentKind
from dealerd_services.table.refusals import TableBusy, TableMoving

log = structlog.get_logger()

_RETRY_SECONDS: Final = 0.25
_MOST_AUDITS: Final = 8
_MOST_BOOKED_EARLY: Final = 32


class _Audit(NamedTuple):
    expected: dict[str, int]
    reply: Reply


class WalletQueue:
    """`on_answer` hears of each intent whose answer has joined `answered`.

    `wake` is called when a hand has joined the table's `booked_early`.
    """

    def __init__(
        self,
        wallet: WalletPort,
        loaded: LoadedTable,
        on_answer: Callable[[Intent], None],
        wake: Callable[[], None],
    ) -> None:
        self.answered: deque[tuple[Intent, Refused | None]] = deque()
        self._wallet = wallet
        self._table_id = loaded.table.id
        self._currency = loaded.table.config.currency
        self._units = loaded.table.units
        self._booked_early = loaded.booked_early
        self._on_answer = on_answer
        self._wake = wake
        self._queue: deque[Intent | _Audit] = deque()
        self._causes: dict[str, tracing.Cause] = {}
        self._task: asyncio.Task[None] | None = None
        self._halted = False

    @property
    def waiting_since(self) -> float | None:
        return next((item.time for item in self._queue if isinstance(item, Intent)), None)

    def post(self, intents: Iterable[Intent]) -> None:
        """Only what is in the journal may be posted."""
        for intent in intents:
            self._queue.append(intent)
            self._causes[intent.id] = tracing.current()
        self._start()

    def audit(self, expected: dict[str, int], reply: Reply) -> None:
        """Compare the seat accounts with `expected`, once all posted so far is booked."""
        if sum(isinstance(item, _Audit) for item in self._queue) >= _MOST_AUDITS:
            raise TableBusy("other audits of this table are waiting")
        for intent, refusal in self.answered:
            if refusal is not None:
                _take_back(expected, intent)
        self._queue.append(_Audit(expected, reply))
        self._start()

    def stop(self) -> None:
        self._halted = True
        self._booked_early.clear()
        # Old objects are seldom collected, so leave no cycle through the session or the task.
        self._on_answer = lambda _: None
        if self._task is not None:
            self._task.cancel()
            self._task = None
        while self._queue:
            if isinstance(item := self._queue.popleft(), _Audit):
                item.reply(TableMoving("the table was reloaded during its audit"))

    def _start(self) -> None:
        if self._queue and self._task is None and not self._halted:
            self._task = asyncio.create_task(self._work())

    async def _work(self) -> None:
        while self._queue and not self._halted:
            item = self._queue[0]
            if isinstance(item, _Audit):
                await self._compare(item)
            else:
                await self._book(item)
        self._task = None

    async def _book(self, intent: Intent) -> None:
        refusal = await self._ask(intent)
        if isinstance(refusal, Unavailable):
            if intent.kind is IntentKind.BUY_IN:
                await self._book_hands_early()
            await asyncio.sleep(_RETRY_SECONDS)
            return
        self._queue.popleft()
        self._booked_early.discard(intent.id)
        self._causes.pop(intent.id, None)
        self.answered.append((intent, refusal))
        if refusal is not None and is_given_up(intent, refusal):
            for later in self._queue:
                if isinstance(later, _Audit):
                    _take_back(later.expected, intent)
        elif refusal is not None:
            log.error(
                "the wallet refused a transaction", transaction=intent.id, why=refusal.message
            )
            self._halted = True
        self._on_answer(intent)

    async def _book_hands_early(self) -> None:
        for item in list(self._queue):
            if isinstance(item, _Audit) or len(self._booked_early) >= _MOST_BOOKED_EARLY:
                return
            if item.kind is IntentKind.HAND and item.id not in self._booked_early:
                if await self._ask(item) is not None:
                    return
                self._booked_early.add(item.id)
                self._wake()

    async def _ask(self, intent: Intent) -> Refused | None:
        """The wallet's answer, or `Unavailable` for none."""
        request_id.set(intent.request.request_id if intent.request else intent.id)
        tracing.resume(self._causes.get(intent.id))
        try:
            return await self._wallet.post(self._table_id, self._currency, intent)
        except Unavailable as silence:
            return silence
        except Exception:
            log.exception("the wallet gave no answer", transaction=intent.id)
            return Unavailable("the wallet gave no answer")

    async def _compare(self, audit: _Audit) -> None:
        outcome: Outcome
        try:
            held = await self._wallet.seat_balances(self._table_id)
        except Refused as refused:
            outcome = refused
        else:
            sittings = sorted(held.keys() | audit.expected.keys())
            figure = self._units.figure
            problems = [
                f"at {self._table_id}, the account of sitting {sitting} holds"
                f" {figure(held.get(sitting, 0))},"
                f" and its seat has {figure(audit.expected.get(sitting, 0))}"
                for sitting in sittings
                if held.get(sitting, 0) != audit.expected.get(sitting, 0)
            ]
            outcome = Answer(seats_checked=len(sittings), problems=tuple(problems))
        self._queue.popleft()
        audit.reply(outcome)


def _take_back(expected: dict[str, int], intent: Intent) -> None:
    for stake in intent.stakes:
        expected[stake.sitting] = expected.get(stake.sitting, 0) - stake.amount
