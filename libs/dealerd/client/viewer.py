"""A watched table, and each player's side of it."""

import asyncio
from collections.abc import Callable, Sequence
from typing import TypeVar

from dealerd.api.v1.events_pb2 import HandStarted, HandSummary
from dealerd.api.v1.hands_pb2 import GetHandRequest
from dealerd.api.v1.hands_pb2_grpc import HandServiceStub
from dealerd.api.v1.prompts_pb2 import AdvanceAction, Prompt
from dealerd.api.v1.table_service_pb2 import CutRequest, PlayCommand
from dealerd.api.v1.tables_pb2 import Preferences
from dealerd.api.v1.updates_pb2 import PrivateUpdate, TableSnapshot, TableUpdate
from dealerd.client.calls import Connection
from dealerd.client.checking import Cuts, ExpectedDeal, FinishedHand, check_hand
from dealerd.client.retries import is_retryable
from dealerd.client.state import TableState
from dealerd.client.stream import ReconnectingStream
from dealerd.client.tokens import Token
from dealerd.runtime.errors import Refused

_News = TypeVar("_News")


def ignore(_: object) -> None:
    """The outcome of a command that nobody waits for."""


class Feed:
    """One watched table, shared by its viewers. It has no state until its first snapshot."""

    def __init__(self, table_id: str) -> None:
        self.table_id = table_id
        self.state: TableState | None = None
        self.hand: list[TableUpdate] = []
        self.viewers: dict[str, Viewer] = {}


class Viewer:
    """One player at a table: their prompt, cards and cuts, and the listeners for them."""

    def __init__(
        self,
        connection: Connection,
        stream: ReconnectingStream,
        token: Token,
        release: Callable[["Viewer"], None],
        tournament_id: str = "",
    ) -> None:
        self.connection = connection
        self.stream = stream
        self.token = token
        self.player_id = token.subject
        self.tournament_id = tournament_id
        self._release = release

        self.feed: Feed | None = None
        self.holding: Sequence[str] = ()
        self.preferences = Preferences()
        self.advance_action = AdvanceAction()
        self.last_prompt: Prompt | None = None
        self.cuts: Cuts | None = None
        self._deal: ExpectedDeal | None = None

        self.on_prompt: list[Callable[[Prompt], object]] = []
        self.on_update: list[Callable[[TableUpdate], object]] = []
        self.on_snapshot: list[Callable[[TableSnapshot], object]] = []
        self.on_hand_start: list[Callable[[HandStarted], object]] = []
        self.on_hand: list[Callable[[FinishedHand], object]] = []
        self.waiters: list[asyncio.Future[None]] = []

        self.ended = False
        self.error: Exception | None = None
        self.chips_taken = 0

    def notify(self, listeners: list[Callable[[_News], object]], news: _News) -> None:
        """A listener's exception ends this watch, and spares the others on the stream."""
        try:
            for listener in tuple(listeners):
                listener(news)
        except Exception as error:
            self.end(error)

    def wake(self) -> None:
        waiters, self.waiters = self.waiters, []
        for waiter in waiters:
            if not waiter.done():
                waiter.set_result(None)

    async def until(self, condition: Callable[[], object]) -> bool:
        """Wait for the condition. False if the watch ends first; its error is raised."""
        while not condition():
            if self.error:
                raise self.error
            if self.ended:
                return False
            waiter = asyncio.get_running_loop().create_future()
            self.waiters.append(waiter)
            await waiter
        return True

    def end(self, error: Exception | None = None) -> None:
        if not self.ended:
            self.ended = True
            self.error = error
            self.last_prompt = None
            self._release(self)
            self.wake()

    def move_to(self, feed: Feed) -> None:
        self.feed = feed
        self.last_prompt = None
        if self.tournament_id:
            self.cuts = None

    def restart(self, snapshot: TableSnapshot) -> None:
        """Take up a snapshot, which may lie beyond the end of the hand that we were in."""
        table_id = snapshot.table.id
        started = snapshot.hand.start
        deal = self._deal
        if deal and (deal.table_id, deal.number) != (table_id, started.number):
            self.recover_hand()
        self.holding = ()
        self.advance_action = AdvanceAction()
        self.notify(self.on_snapshot, snapshot)
        if snapshot.HasField("hand") and self._deal is None:
            self.start_hand(table_id, started, cutting=snapshot.hand.cutting)
        seated = any(seat.player_id == self.player_id for seat in snapshot.seats)
        if seated and self.connection.cut and not self._cuts_at(table_id).sealed:
            self._cut(CutRequest(table_id=table_id))
        for private in snapshot.private:
            if private.player_id == self.player_id:
                self.apply_private(private)
        self.wake()

    def apply_private(self, private: PrivateUpdate) -> None:
        if private.HasField("holding"):
            self.holding = private.holding.names
        if private.HasField("preferences"):
            self.preferences = private.preferences
        if private.HasField("advance_action"):
            self.advance_action = private.advance_action
        if private.HasField("prompt"):
            known, self.last_prompt = self.last_prompt, private.prompt
            if known is None or known.id != private.prompt.id:
                self.notify(self.on_prompt, private.prompt)

    def start_hand(self, table_id: str, started: HandStarted, *, cutting: bool = True) -> None:
        deal = self._cuts_at(table_id).enter(started) if self.connection.cut else None
        self._deal = deal or ExpectedDeal(table_id, started.number, started.commitment.root)
        if deal and deal.cut and cutting:
            self._cut(CutRequest(table_id=table_id, hand_number=deal.number, cut=deal.cut))
        elif deal:
            self._cut(CutRequest(table_id=table_id))
        if self.on_hand_start:
            self.notify(self.on_hand_start, started)

    def end_hand(self, summary: HandSummary, updates: Sequence[TableUpdate]) -> None:
        deal, self._deal = self._deal, None
        self.holding = ()
        if deal:
            self._finish(deal, summary, updates)

    def recover_hand(self) -> asyncio.Task[None] | None:
        """Fetch the hand whose end we missed, so that no revealed cut goes unchecked."""
        deal, self._deal = self._deal, None
        if deal is None or deal.cut is None:
            return None
        return self.connection.spawn(self._fetch(deal))

    async def _fetch(self, deal: ExpectedDeal) -> None:
        hands = HandServiceStub(self.connection.channel_for(self.token))
        try:
            hand = await hands.GetHand(GetHandRequest(table_id=deal.table_id, number=deal.number))
        except Refused as refused:
            summary = HandSummary(table_id=deal.table_id, number=deal.number)
            problem = f"the end of the hand was missed, and cannot be fetched: {refused}"
            self.notify(self.on_hand, FinishedHand(summary, (), problem=problem))
        else:
            self._finish(deal, hand.summary, hand.updates)
        self.wake()

    def _finish(
        self, deal: ExpectedDeal, summary: HandSummary, updates: Sequence[TableUpdate]
    ) -> None:
        if self.connection.verify:
            keys = self.connection.dealer_keys
            self.notify(self.on_hand, check_hand(summary, updates, self.player_id, deal, keys))
        elif self.on_hand:
            self.notify(self.on_hand, FinishedHand(summary, updates))

    def _cuts_at(self, table_id: str) -> Cuts:
        if self.cuts is None:
            self.cuts = Cuts(table_id, self.player_id)
        return self.cuts

    def _cut(self, request: CutRequest) -> None:
        cuts = self._cuts_at(request.table_id)
        request.next_sealed_cut = cuts.seal()

        def seal_if_refused(outcome: int | Exception) -> None:
            refused = isinstance(outcome, Refused) and not is_retryable(outcome)
            if refused and request.cut and not self.ended and self.cuts is cuts:
                self._cut(CutRequest(table_id=request.table_id))

        self.stream.send(PlayCommand(player_id=self.player_id, cut=request), seal_if_refused)
