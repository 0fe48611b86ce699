"""The tables that one stream watches. Each update is applied once, for all their viewers."""

import asyncio
from collections import defaultdict
from typing import Any

from dealerd.api.v1.events_pb2 import LEAVE_CAUSE_BUY_IN_REFUSED, PlayerLeft
from dealerd.api.v1.table_service_pb2 import PlayCommand, WatchRequest
from dealerd.api.v1.tables_pb2 import TABLE_STATUS_CLOSED
from dealerd.api.v1.tournament_service_pb2 import GetTournamentRequest
from dealerd.api.v1.tournament_service_pb2_grpc import TournamentServiceStub
from dealerd.api.v1.tournaments_pb2 import ENTRY_STATUS_PLACED, ENTRY_STATUS_REFUNDED
from dealerd.api.v1.updates_pb2 import TableMessage, TableSnapshot, TableUpdate, WatchEnded
from dealerd.client.calls import Connection
from dealerd.client.retries import SHUT_OUT, is_retryable
from dealerd.client.state import EFFECTS, TableState
from dealerd.client.stream import ReconnectingStream
from dealerd.client.tokens import Token
from dealerd.client.viewer import Feed, Viewer, ignore
from dealerd.runtime.errors import Refused, ResourceExhausted, TokenExpired, Unavailable

_FIRST_POLL_SECONDS = 0.25
_LONGEST_POLL_SECONDS = 8.0
_MILESTONES = {"hand_started", "player_left", "table_changed"}


class TableFeeds:
    def __init__(self, connection: Connection, opener: Token) -> None:
        self._connection = connection
        self._stream = ReconnectingStream(connection, opener, self)
        self._feeds: dict[str, Feed] = {}
        self._followers: dict[tuple[str, str], Viewer] = {}
        self._unseated: dict[Viewer, asyncio.Task[None]] = {}

    def viewer_at(self, table_id: str, player_id: str) -> Viewer | None:
        feed = self._feeds.get(table_id)
        return feed.viewers.get(player_id) if feed else None

    async def new_viewer(self, token: Token, tournament_id: str = "") -> Viewer:
        await self._stream.attach(token)
        return Viewer(self._connection, self._stream, token, self._release, tournament_id)

    async def watch(self, viewer: Viewer, table_id: str) -> None:
        feed = self._place(viewer, table_id)
        await self._ask(viewer, WatchRequest(table_id=table_id))
        await viewer.until(lambda: feed.state)

    async def follow(self, token: Token, tournament_id: str) -> Viewer:
        viewer = await self.new_viewer(token, tournament_id)
        follower = self._followers.setdefault((tournament_id, viewer.player_id), viewer)
        if follower is viewer:
            self._await_seat(viewer, _LONGEST_POLL_SECONDS)
            await self._ask(viewer, WatchRequest(tournament_id=tournament_id))
        elif follower in self._unseated:  # A poll under way may predate the player's entry.
            self._await_seat(follower, _LONGEST_POLL_SECONDS)
        return follower

    def receive(self, message: TableMessage) -> None:
        kind = message.WhichOneof("kind")
        if kind == "update":
            self._update(message.update)
        elif kind == "snapshot":
            self._snapshot(message.snapshot)
        elif kind == "watch_ended":
            self._watch_ended(message.watch_ended)
        elif kind == "chat":
            for viewer in self._viewers_at(message.chat.table_id):
                viewer.take_chat(message.chat)
        elif kind == "presence":
            for viewer in self._viewers_at(message.presence.table_id):
                viewer.take_presence(message.presence)

    def resume(self) -> None:
        for feed in self._feeds.values():
            self._resume_table(feed)
        self._resume_tournaments(list(self._followers.values()))

    def fail(self, error: Exception, player_id: str | None = None) -> None:
        viewers = [viewer for feed in self._feeds.values() for viewer in feed.viewers.values()]
        for viewer in (*viewers, *self._followers.values()):
            if player_id in (None, viewer.player_id):
                viewer.end(error)

    def _viewers_at(self, table_id: str) -> list[Viewer]:
        feed = self._feeds.get(table_id)
        return list(feed.viewers.values()) if feed else []

    def _add_side_channels(self, request: WatchRequest) -> None:
        request.chat, request.presence = self._connection.chat, self._connection.presence

    async def _ask(self, viewer: Viewer, request: WatchRequest) -> None:
        self._add_side_channels(request)
        try:
            await self._stream.call(PlayCommand(player_id=viewer.player_id, watch=request))
        except BaseException:
            viewer.end()
            raise

    def _update(self, update: TableUpdate) -> None:
        feed = self._feeds.get(update.table_id)
        state = feed.state if feed else None
        if feed is None or state is None or update.sequence <= state.sequence:
            return
        if update.sequence != state.sequence + 1:
            raise Unavailable(f"updates of {feed.table_id} after {state.sequence} went missing")
        state.sequence += 1
        viewers = tuple(feed.viewers.values())
        ended = [(viewer, hand) for viewer in viewers for hand in viewer.witness(update)]
        try:
            milestones = self._show(feed, state, update, viewers)
        finally:  # An event that cannot be shown must not cost a hand its verdict.
            for viewer, hand in ended:
                if not viewer.ended:
                    viewer.end_hand(feed.table_id, hand)
        for milestone, fact in milestones:
            self._apply_milestone(feed, milestone, fact)
        for viewer in viewers:
            if viewer.waiters:
                viewer.wake()

    def _show(
        self, feed: Feed, state: TableState, update: TableUpdate, viewers: tuple[Viewer, ...]
    ) -> list[tuple[str, Any]]:
        """Gives the update's milestones."""
        milestones: list[tuple[str, Any]] = []
        in_hand = state.hand is not None
        for event in update.events:
            kind = event.WhichOneof("kind")
            effect = EFFECTS.get(kind)
            if kind and effect:
                fact = getattr(event, kind)
                effect(state, fact)
                if kind in _MILESTONES:
                    milestones.append((kind, fact))
                    in_hand = in_hand or kind == "hand_started"
        if update.HasField("turns"):
            state.turns = update.turns.turns
        if update.HasField("next_game"):
            state.next_game = update.next_game
        if in_hand:
            feed.hand.append(update)

        for viewer in viewers:
            if viewer.on_update:
                viewer.notify(viewer.on_update, update)
        # A hand's start is told before its first prompt, and its end after its last cards.
        if any(milestone == "hand_started" for milestone, _ in milestones):
            for viewer in viewers:
                viewer.start_hand()
        for private in update.private:
            recipient = feed.viewers.get(private.player_id)
            if recipient:
                recipient.apply_private(private)
        if state.hand is None:
            feed.hand = []
        return milestones

    def _apply_milestone(self, feed: Feed, kind: str, fact: Any) -> None:
        if kind == "player_left":
            self._player_left(feed, fact)
        elif kind == "table_changed" and fact.status == TABLE_STATUS_CLOSED:
            self._table_closed(feed)
        elif kind == "table_changed":
            for viewer in tuple(feed.viewers.values()):
                viewer.announce_terms()

    def _player_left(self, feed: Feed, left: PlayerLeft) -> None:
        viewer = feed.viewers.get(left.player_id)
        if viewer is None or left.cause == LEAVE_CAUSE_BUY_IN_REFUSED:
            return
        viewer.chips_taken = left.chips
        viewer.leave()
        if viewer.tournament_id:
            self._displace(viewer)
            self._await_seat(viewer, _FIRST_POLL_SECONDS)
        else:
            viewer.end()

    def _table_closed(self, feed: Feed) -> None:
        for viewer in tuple(feed.viewers.values()):
            if not viewer.tournament_id:
                viewer.leave()
                viewer.end()

    def _snapshot(self, snapshot: TableSnapshot) -> None:
        table = snapshot.table
        if table.tournament_id:
            for seat in snapshot.seats:
                follower = self._followers.get((table.tournament_id, seat.player_id))
                if follower and any(part.player_id == seat.player_id for part in snapshot.private):
                    self._place(follower, table.id)
                    self._stop_polling(follower)
        feed = self._feeds.get(table.id)
        if feed is None:
            return
        before, feed.state = feed.state, TableState(snapshot)
        feed.hand = list(snapshot.hand.updates)
        after_gap = before is not None and before.sequence != snapshot.sequence
        for viewer in tuple(feed.viewers.values()):
            viewer.restart(snapshot, after_gap=after_gap)
            was_seated = before and before.seat_of(viewer.player_id)
            if was_seated and not feed.state.seat_of(viewer.player_id):
                self._player_left(feed, PlayerLeft(player_id=viewer.player_id))
        if table.status == TABLE_STATUS_CLOSED:
            self._table_closed(feed)

    def _tournament_ended(self, tournament_id: str) -> None:
        """A follower who is still at another table is told when that closes."""
        for follower in [each for each in self._unseated if each.tournament_id == tournament_id]:
            follower.leave()
            follower.end()

    def _watch_ended(self, ended: WatchEnded) -> None:
        if ended.ended_tournament_id:
            self._tournament_ended(ended.ended_tournament_id)
        feed = self._feeds.get(ended.table_id)
        if feed is None or not ended.HasField("refusal"):
            return
        refused = Refused.from_refusal(ended.refusal)
        if isinstance(refused, SHUT_OUT):
            return  # The stream says next whose it is. Another viewer may be just joining.
        viewers = list(feed.viewers.values())
        if is_retryable(refused) or isinstance(refused, ResourceExhausted | TokenExpired):
            self._resume_table(feed)
            self._resume_tournaments([viewer for viewer in viewers if viewer.tournament_id])
        else:
            for viewer in viewers:
                viewer.end(refused)

    def _resume_table(self, feed: Feed) -> None:
        viewers = [viewer for viewer in feed.viewers.values() if not viewer.tournament_id]
        after = feed.state.sequence if feed.state else 0
        if viewers:
            self._watch_again(viewers, WatchRequest(table_id=feed.table_id, after_sequence=after))

    def _resume_tournaments(self, followers: list[Viewer]) -> None:
        together: dict[tuple[str, Feed | None], list[Viewer]] = defaultdict(list)
        for follower in followers:
            together[follower.tournament_id, follower.feed].append(follower)
            self._await_seat(follower, _FIRST_POLL_SECONDS)
        for (tournament_id, feed), viewers in together.items():
            for group in [viewers] if feed else [[viewer] for viewer in viewers]:
                self._watch_again(group, WatchRequest(tournament_id=tournament_id))

    def _watch_again(self, viewers: list[Viewer], request: WatchRequest) -> None:
        def check(outcome: int | Exception) -> None:
            if not isinstance(outcome, Exception):
                return
            staying = [viewer for viewer in viewers if not viewer.ended]
            # One player's refusal, such as an expired token, is not the others'.
            if len(viewers) > 1 and isinstance(outcome, Refused) and not is_retryable(outcome):
                for viewer in staying:
                    request.after_sequence = 0
                    self._watch_again([viewer], request)
            else:
                for viewer in staying:
                    viewer.end(outcome)

        self._add_side_channels(request)
        first, *others = (viewer.player_id for viewer in viewers)
        command = PlayCommand(player_id=first, also_player_ids=others, watch=request)
        self._stream.send(command, check, transient=True)

    def _place(self, viewer: Viewer, table_id: str) -> Feed:
        feed = self._feeds.setdefault(table_id, Feed(table_id))
        if feed.viewers.get(viewer.player_id) is not viewer:
            self._displace(viewer)
            feed.viewers[viewer.player_id] = viewer
            viewer.move_to(feed)
        return feed

    def _displace(self, viewer: Viewer) -> None:
        """The viewer keeps its feed, so that the table's last state can still be read."""
        feed = viewer.feed
        if feed and feed.viewers.get(viewer.player_id) is viewer:
            del feed.viewers[viewer.player_id]
            if not feed.viewers:
                del self._feeds[feed.table_id]

    def _release(self, viewer: Viewer) -> None:
        feed = viewer.feed
        command = PlayCommand(player_id=viewer.player_id)
        if viewer.tournament_id:
            command.unwatch_tournament_id = viewer.tournament_id
        elif feed and viewer.player_id in feed.viewers:
            command.unwatch_table_id = feed.table_id
        if command.HasField("command") and not isinstance(viewer.error, Refused):
            self._stream.send(command, ignore, transient=True)
        self._displace(viewer)
        self._stop_polling(viewer)
        if viewer.tournament_id:
            del self._followers[viewer.tournament_id, viewer.player_id]

    def _await_seat(self, follower: Viewer, seconds: float) -> None:
        self._stop_polling(follower)
        self._unseated[follower] = self._connection.spawn(self._poll_entry(follower, seconds))

    def _stop_polling(self, follower: Viewer) -> None:
        if follower in self._unseated:
            self._unseated.pop(follower).cancel()

    async def _poll_entry(self, follower: Viewer, seconds: float) -> None:
        """Only the tournament knows whether a player who has no seat has an entry that lives."""
        tournaments = TournamentServiceStub(self._connection.channel_for(follower.token))
        request = GetTournamentRequest(tournament_id=follower.tournament_id, max_standings=1)
        while True:
            await asyncio.sleep(seconds)
            seconds = min(2 * seconds, _LONGEST_POLL_SECONDS)
            try:
                view = (await tournaments.GetTournament(request)).view
            except Refused as refused:
                if not is_retryable(refused):
                    follower.end(refused)
                continue
            out = view.own_entry.status in (ENTRY_STATUS_PLACED, ENTRY_STATUS_REFUNDED)
            if out or not view.HasField("own_entry"):
                follower.leave()
                follower.end()
