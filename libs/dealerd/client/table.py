"""A table as one player or spectator has it: what they see, and what they can do."""

import asyncio
import itertools
import uuid
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from typing import Protocol, TypeVar

from dealerd.api.v1 import table_service_pb2 as api
from dealerd.api.v1.chat_pb2 import ChatLine
from dealerd.api.v1.chat_service_pb2 import SayRequest
from dealerd.api.v1.chat_service_pb2_grpc import ChatServiceStub
from dealerd.api.v1.events_pb2 import HandStarted
from dealerd.api.v1.games_pb2 import LIMIT_UNSPECIFIED, Limit
from dealerd.api.v1.prompts_pb2 import Action, AdvanceAction, CardNames, Prompt
from dealerd.api.v1.table_service_pb2_grpc import TableServiceStub
from dealerd.api.v1.tables_pb2 import NewTerms, Preferences
from dealerd.api.v1.updates_pb2 import TableSnapshot, TableUpdate
from dealerd.client.checking import FinishedHand
from dealerd.client.own_hand import WildRanks, describe_own_hand, wild_ranks_of
from dealerd.client.state import SeatState, TableState
from dealerd.client.viewer import Viewer
from dealerd.poker.so_far import HandDescription
from dealerd.runtime.errors import Refused, ResourceExhausted

_MOST_UNREAD = 10_000
_News = TypeVar("_News")


class NoPrompt(Refused):
    """The table is not waiting for this player."""


class NoTable(Refused):
    """The tournament has not seated the player yet."""


class _Sequenced(Protocol):
    sequence: int


class Table:
    """Made by `Player.sit`, `watch` and `follow`. In a tournament it moves with its player.

    It closes when the player has left or is out, when the table closes, or on `close`.
    """

    def __init__(self, viewer: Viewer) -> None:
        self._viewer = viewer
        self._service = TableServiceStub(viewer.connection.channel_for(viewer.token))
        self._request_prefix = uuid.uuid4().hex[:16]
        self._request_numbers = itertools.count()
        self._choosing = asyncio.Lock()
        self._handed_out: tuple[str, Prompt] | None = None

    @property
    def state(self) -> TableState:
        feed = self._viewer.feed
        if feed is None or feed.state is None:
            raise NoTable("the player has no table yet: wait for a prompt or an update")
        return feed.state

    @property
    def id(self) -> str:
        """Empty until a tournament has seated the player."""
        feed = self._viewer.feed
        return feed.table_id if feed else ""

    @property
    def seat(self) -> SeatState | None:
        """The player's own seat. None for a spectator."""
        feed = self._viewer.feed
        return feed.state.seat_of(self._viewer.player_id) if feed and feed.state else None

    @property
    def cards(self) -> list[str]:
        """The cards that the player holds, oldest first."""
        return list(self._viewer.holding)

    @property
    def hand_so_far(self) -> list[HandDescription]:
        """What the player's cards make now: for each board, the high and then the low."""
        feed = self._viewer.feed
        return describe_own_hand(feed.state if feed else None, self._viewer.holding)

    @property
    def wild_ranks(self) -> WildRanks:
        """Those of the hand in play."""
        feed = self._viewer.feed
        return wild_ranks_of(feed.state if feed else None)

    @property
    def hand_withheld(self) -> bool:
        """Whether the hand began before the player's session, which cannot see or play it."""
        return self._viewer.is_hand_withheld

    @property
    def prompt(self) -> Prompt | None:
        """What the player has to decide now, if anything."""
        prompt = self._viewer.last_prompt
        if prompt is not None:
            for turn in self.state.turns:
                if turn.prompt_id == prompt.id:
                    return prompt
        return None

    @property
    def preferences(self) -> Preferences:
        return self._viewer.preferences

    @property
    def advance_action(self) -> AdvanceAction:
        """The action chosen in advance. Empty once it is used or dropped."""
        return self._viewer.advance_action

    @property
    def hand_updates(self) -> Sequence[TableUpdate]:
        """The hand in play so far."""
        feed = self._viewer.feed
        return tuple(feed.hand) if feed else ()

    @property
    def chat_lines(self) -> list[ChatLine]:
        """The latest lines and announcements, as they came. Needs `Client(chat=True)`."""
        return self._viewer.chat.lines

    @property
    def disconnected(self) -> frozenset[str]:
        """The ids of seated players who have lost their connection. Needs `presence=True`."""
        return self._viewer.disconnected

    @property
    def closed(self) -> bool:
        return self._viewer.ended

    def on_prompt(self, listener: Callable[[Prompt], object]) -> None:
        """Call this once for each prompt, starting with one that is open now."""
        self._viewer.on_prompt.append(listener)
        if prompt := self.prompt:
            listener(prompt)

    def on_update(self, listener: Callable[[TableUpdate], object]) -> None:
        """Call this for each update, once `state` includes it."""
        self._viewer.on_update.append(listener)

    def on_snapshot(self, listener: Callable[[TableSnapshot], object]) -> None:
        """Call this when `state` is replaced: after a move, or a gap too long to resume."""
        self._viewer.on_snapshot.append(listener)

    def on_hand_start(self, listener: Callable[[HandStarted], object]) -> None:
        self._viewer.on_hand_start.append(listener)

    def on_hand(self, listener: Callable[[FinishedHand], object]) -> None:
        """Call this when a hand has ended and has been checked."""
        self._viewer.on_hand.append(listener)

    def on_new_terms(self, listener: Callable[[NewTerms], object]) -> None:
        """Call this each time that the player is asked to agree, and now if they have yet to."""
        self._viewer.on_new_terms.append(listener)
        if self.seat and self.seat.new_terms:
            listener(self.seat.new_terms)

    def on_chat(self, listener: Callable[[ChatLine], object]) -> None:
        """Call this once for each line, starting with `chat_lines`."""
        self._viewer.on_chat.append(listener)
        for line in self.chat_lines:
            listener(line)

    def on_presence(self, listener: Callable[[frozenset[str]], object]) -> None:
        """Call this with `disconnected` when that changes, and now if it has anybody."""
        self._viewer.on_presence.append(listener)
        if self.disconnected:
            listener(self.disconnected)

    async def prompts(self) -> AsyncIterator[Prompt]:
        """Each prompt that is still open when it is reached, until the table closes."""

        def fresh() -> bool:
            prompt, last = self.prompt, self._handed_out
            return bool(prompt and (not last or (last[0], last[1].id) != (self.id, prompt.id)))

        try:
            while await self._viewer.until(fresh):
                if prompt := self.prompt:
                    self._handed_out = (self.id, prompt)
                    yield prompt
        finally:
            self._handed_out = None

    def updates(self) -> AsyncIterator[TableUpdate]:
        """Each update from now on. `state` may be ahead of the one being read."""
        return self._listen(self._viewer.on_update)

    def hands(self) -> AsyncIterator[FinishedHand]:
        """Each hand that ends from now on."""
        return self._listen(self._viewer.on_hand)

    def act(self, action: Action, prompt: Prompt | None = None) -> asyncio.Future[int]:
        """Answer a prompt. It is sent at once; the future has the room's answer.

        By default it answers the prompt that `prompts` last yielded, or else the open one, so a
        slow decision is refused rather than applied to a later turn.
        """
        table_id = self.id
        if prompt is None and self._handed_out:
            table_id, prompt = self._handed_out
        prompt = prompt or self.prompt
        if prompt is None:
            raise NoPrompt("it is not this player's turn")
        request = api.ActRequest(
            table_id=table_id,
            request_id=f"{self._request_prefix}{next(self._request_numbers):x}",
            prompt_id=prompt.id,
            action=action,
        )
        viewer = self._viewer
        viewer.connection.memory_of(table_id, viewer.player_id).note_sent(request)
        return viewer.stream.call(api.PlayCommand(player_id=viewer.player_id, act=request))

    async def fold(self) -> None:
        await self._answer(Action(fold=True))

    async def check(self) -> None:
        await self._answer(Action(check=True))

    async def call(self) -> None:
        await self._answer(Action(call=True))

    async def raise_to(self, total: int) -> None:
        """Bet, complete or raise, to this total for the round."""
        await self._answer(Action(raise_to=total))

    async def bring_in(self) -> None:
        await self._answer(Action(bring_in=True))

    async def choose(self, cards: Iterable[str]) -> None:
        """Draw, discard, pass, trade or expose these cards. In a draw, none stands pat."""
        await self._answer(Action(cards=CardNames(names=cards)))

    async def accept(self) -> None:
        await self._answer(Action(accept=True))

    async def decline(self) -> None:
        await self._answer(Action(decline=True))

    async def muck(self) -> None:
        """Give up the hand at a showdown, even if it would win. `decline` mucks only a loser."""
        await self._answer(Action(muck=True))

    async def act_in_advance(self, action: AdvanceAction) -> None:
        """Choose the next betting action before the turn comes. An empty one withdraws it."""
        request = api.ActInAdvanceRequest(
            table_id=self.id, seen_sequence=self.state.sequence, action=action, quiet=True
        )
        # One at a time, since two quiet answers cannot say which choice was the later.
        async with self._choosing:
            answer = await self._service.ActInAdvance(request)
        await self._reach(request.table_id, answer.sequence)
        # A later update has shown the choice already, or what has become of it.
        if answer.quiet and (self.id, self.state.sequence) == (request.table_id, answer.sequence):
            self._viewer.advance_action = request.action
            self._viewer.wake()

    async def show_cards(self) -> None:
        """Have the player's cards shown when this hand ends."""
        hand = self.state.hand
        request = api.ShowCardsRequest(table_id=self.id, hand_number=hand.number if hand else 0)
        await self._shown(self._service.ShowCards(request))

    async def say(self, text: str) -> None:
        """Say a line in the table's chat. Past the rate limit, it waits for its turn."""
        service = ChatServiceStub(self._viewer.connection.channel_for(self._viewer.token))
        await service.Say(SayRequest(table_id=self.id, text=text))

    async def add_chips(self, amount: int) -> None:
        request = api.AddChipsRequest(table_id=self.id, amount=amount)
        await self._shown(self._service.AddChips(request))

    async def sit_out(self) -> None:
        await self._shown(self._service.SitOut(api.SitOutRequest(table_id=self.id)))

    async def sit_in(self, *, seen_sequence: int | None = None) -> None:
        """Come back, and agree to `seat.new_terms` if there are any (rule C8).

        Terms that came after the update `seen_sequence` refuse it with `TERMS_CHANGED`. By default
        that is the last update in `state`.
        """
        if seen_sequence is None:
            seen_sequence = self.state.sequence if self.seat else 0
        request = api.SitInRequest(table_id=self.id, seen_sequence=seen_sequence)
        await self._shown(self._service.SitIn(request))

    async def set_preferences(self, preferences: Preferences) -> None:
        request = api.SetPreferencesRequest(table_id=self.id, preferences=preferences)
        await self._shown(self._service.SetPreferences(request))

    async def choose_game(self, game_id: str, limit: "Limit.ValueType" = LIMIT_UNSPECIFIED) -> None:
        """In dealer's choice, name the game for the player's turns. An empty id withdraws it."""
        request = api.ChooseGameRequest(table_id=self.id, game_id=game_id, limit=limit)
        await self._shown(self._service.ChooseGame(request))

    async def leave_after_hand(self) -> None:
        """Play this hand to its end, and no other. The table closes once the chips are paid."""
        request = api.LeaveRequest(table_id=self.id, after_hand=True)
        await self._shown(self._service.Leave(request))

    async def leave(self) -> int:
        """Leave now (rule G6), and wait until the chips are back in the wallet. Returns them."""
        await self._service.Leave(api.LeaveRequest(table_id=self.id))
        return await self.wait_closed()

    async def wait_until(self, condition: Callable[[], object]) -> bool:
        """Wait until the condition holds after an update. False if the table closes first."""
        return await self._viewer.until(condition)

    async def wait_closed(self) -> int:
        """Returns the chips that the player left with. Raises what ended the watch, if anything."""
        await self._viewer.until(lambda: False)
        return self._viewer.chips_taken

    def close(self) -> None:
        """Stop watching. A seat is kept, and its clock runs."""
        self._viewer.end()

    async def _answer(self, action: Action) -> None:
        await self._reach(self.id, await self.act(action))

    async def _shown(self, call: Awaitable[_Sequenced]) -> None:
        await self._reach(self.id, (await call).sequence)

    async def _reach(self, table_id: str, sequence: int) -> None:
        """Wait for a command's update too, so that `state` shows what the caller has done."""
        await self._viewer.until(
            lambda: self.id != table_id or not self.seat or self.state.sequence >= sequence
        )

    def _listen(self, listeners: list[Callable[[_News], object]]) -> AsyncIterator[_News]:
        unread: deque[_News] = deque()

        def keep(news: _News) -> None:
            if len(unread) >= _MOST_UNREAD:
                raise ResourceExhausted(f"more than {_MOST_UNREAD:,} items were left unread")
            unread.append(news)

        async def read() -> AsyncIterator[_News]:
            try:
                while await self._viewer.until(lambda: unread):
                    yield unread.popleft()
            finally:
                listeners.remove(keep)

        listeners.append(keep)
        return read()
