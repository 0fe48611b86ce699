"""Follows one viewer's stream, and gathers each hand with what led up to it."""

import time
from collections.abc import Callable
from typing import Final, NamedTuple

from dealerd.api.v1 import events_pb2 as events
from dealerd.api.v1.games_pb2 import MixGame
from dealerd.api.v1.prompts_pb2 import PROMPT_KIND_SHOW
from dealerd.api.v1.tables_pb2 import Seat, TableInfo
from dealerd.api.v1.updates_pb2 import TableSnapshot, TableUpdate
from dealerd.client.checking.cuts import is_same_start
from dealerd.client.checking.memory import TableMemory
from dealerd.client.checking.own_clock import OwnClock
from dealerd.client.checking.seen_hand import SeenHand, shows_play
from dealerd.client.checking.snapshots import follows_from_updates
from dealerd.formats.transcript import PLAY_EVENTS

_RESTARTED: Final = "the hand was started again, on other terms or with another deck"
_OUTSIDE: Final = "cards or chips moved outside any hand"


class _Seated(NamedTuple):
    seat: int
    stack: int


class Witness:
    """It decides nothing that needs a signature or the rules. `check_hand` does that."""

    def __init__(self, memory: TableMemory, clock: Callable[[], float] = time.monotonic) -> None:
        self.memory = memory
        self.hand: SeenHand | None = None
        """The one in play."""
        self._player_id = memory.player_id
        self._clock = OwnClock(clock)
        self._table = TableInfo()
        self._seated: dict[str, _Seated] = {}
        self._choices: dict[int, MixGame | None] = {}
        self._number = 0
        """Of the last hand that started."""
        self._unbroken = False
        """Whether every update since that hand has come."""
        self._staying: set[str] = set()
        """Those of its players who have not left the table since."""
        self._fault = ""
        """Seen between hands. It counts against the last and the next."""

    def take_snapshot(self, snapshot: TableSnapshot) -> SeenHand | None:
        """Gives the hand whose end was missed, if there is one."""
        started = snapshot.hand.start if snapshot.HasField("hand") else None
        missed = None
        if self.hand and (started is None or started.number != self.hand.started.number):
            missed = self.abandon()
        self._take_table(snapshot.table)
        self._unbroken = False
        self._seated = {seat.player_id: _Seated(seat.seat, seat.stack) for seat in snapshot.seats}
        self._choices = {seat.seat: _choice_of(seat) for seat in snapshot.seats}

        own = [part for part in snapshot.private if part.player_id == self._player_id]
        if started is not None:
            self._take_hand(snapshot, started)
        elif any(map(shows_play, own)):
            self._catch(_OUTSIDE)
        self._clock.note_turns(snapshot.turns)
        for part in own:
            self._clock.note_prompt(part.prompt.id)
        return missed

    def take_update(self, update: TableUpdate) -> list[SeenHand]:
        """Gives the hands that it ends. In an honest room that is at most one."""
        ended = []
        during, known_fault = self.hand, self._fault
        if during:
            during.updates.append(update)
        for event in update.events:
            kind = event.WhichOneof("kind")
            if kind == "hand_started":
                ended += self._start(event.hand_started, update)
                during = self.hand
            elif kind == "hand_ended":
                ended.append(self._end(event.hand_ended.summary, update))
            elif kind not in PLAY_EVENTS:
                self._take_change(kind, event)
            elif self.hand is None:
                self._catch(_OUTSIDE)
            elif kind == "timed_out" and event.timed_out.seat == self.hand.seat:
                self._note_timeout(self.hand)

        # A table's new settings come last in the update, also where they hold for its start.
        if during and during.updates[0] is update:
            during.config = self._table.config
        self._take_own(update, in_hand=during is not None)
        if during:
            during.reach(update.sequence, away=self.memory.is_away)
        if self._fault and self._fault != known_fault:
            ended.append(self._no_hand(self._number, self._fault))
        return ended

    def abandon(self) -> SeenHand | None:
        """Gives up the hand in play, whose end will not come on this stream."""
        hand, self.hand = self.hand, None
        if hand:
            hand.away = self.memory.is_away
        return hand

    def _take_own(self, update: TableUpdate, *, in_hand: bool) -> None:
        if self._clock.prompt_id in update.answered_prompt_ids:
            self.memory.note_answer()
        if update.HasField("turns"):
            self._clock.note_turns(update.turns.turns)
        for part in update.private:
            if part.player_id == self._player_id:
                self._clock.note_prompt(part.prompt.id)
                if not in_hand and shows_play(part):
                    self._catch(_OUTSIDE)

    def _take_hand(self, snapshot: TableSnapshot, started: events.HandStarted) -> None:
        updates = list(snapshot.hand.updates)
        hand = self.hand or self._begin(started)
        self._unbroken = True
        if not hand.updates:
            later = (event for update in updates[1:] for event in update.events)
            hand.joined_late = any(event.HasField("table_changed") for event in later)
        hand.replace_updates(updates)
        hand.reach(snapshot.sequence, away=self.memory.is_away)
        if not is_same_start(hand.started, started):
            self._catch(_RESTARTED)
        elif not follows_from_updates(snapshot, hand):
            self._catch("a snapshot showed other cards or chips than the hand had")
        self._check_seats(started, with_stacks=False)

    def _start(self, started: events.HandStarted, update: TableUpdate) -> list[SeenHand]:
        unended = self.abandon()
        if unended:
            unended.faults.append("the hand was left unfinished, and another was started")
        last, hand = self._number, self._begin(started)
        hand.choices = dict(self._choices)
        hand.updates.append(update)
        if unended and unended.started.number == started.number:
            self._catch(_RESTARTED)
        if hand.unbroken and started.number > last + 1:
            self._catch(f"hand {started.number} came straight after hand {last}")
        self._check_seats(started, with_stacks=True)
        return [unended] if unended else []

    def _begin(self, started: events.HandStarted) -> SeenHand:
        cuts = self.memory.cuts
        hand = self.hand = self._new_hand(started)
        hand.cut = cuts.cut_for(started)
        players = {player.player_id for player in started.players}
        hand.unbroken = self._unbroken
        hand.has_newcomers = bool(self._number and players - self._staying)
        self._number, self._unbroken, self._staying = started.number, True, players
        if self._fault:
            hand.faults.append(self._fault)
            self._fault = ""
        if cuts.bound and cuts.bound.number == started.number and hand.cut is None:
            self._catch(_RESTARTED)
        self.memory.note_start(started)
        return hand

    def _new_hand(self, started: events.HandStarted) -> SeenHand:
        return SeenHand(self.memory.table_id, self._player_id, started, self._table.config)

    def _no_hand(self, number: int, fault: str) -> SeenHand:
        """Carries a fault to the player, where there is no hand to have it."""
        hand = self._new_hand(events.HandStarted(number=number))
        hand.faults.append(fault)
        return hand

    def _check_seats(self, started: events.HandStarted, *, with_stacks: bool) -> None:
        for player in started.players:
            seated = self._seated.get(player.player_id)
            if seated is None or seated.seat != player.seat:
                self._catch(f"seat {player.seat} was dealt to somebody who does not sit there")
            elif with_stacks and seated.stack != player.starting_stack:
                self._catch(
                    f"seat {player.seat} had {seated.stack} chips,"
                    f" and started the hand with {player.starting_stack}"
                )

    def _end(self, summary: events.HandSummary, update: TableUpdate) -> SeenHand:
        hand = self.abandon()
        if hand is None:
            hand = self._no_hand(summary.number, "a hand ended that had never started")
            hand.updates.append(update)
        for player in summary.players:
            self._seated[player.player_id] = _Seated(player.seat, player.finishing_stack)
        return hand

    def _take_change(self, kind: str | None, event: events.Event) -> None:
        if kind == "table_changed":
            self._take_table(event.table_changed)
        elif kind == "seat_changed":
            self._take_seat(event.seat_changed)
        elif kind == "player_left":
            self._take_leaver(event.player_left)

    def _take_table(self, table: TableInfo) -> None:
        before, self._table = self._table, table
        money = (table.config.currency, table.currency_decimals)
        if self.hand and money != (before.config.currency, before.currency_decimals):
            self._catch("the table's currency changed in the middle of the hand")

    def _take_seat(self, seat: Seat) -> None:
        """In a hand, the replay checks the stack. Outside one, it can only be added to (C1)."""
        self._choices[seat.seat] = _choice_of(seat)
        players = self.hand.started.players if self.hand else ()
        if any(player.player_id == seat.player_id for player in players):
            return
        before = self._seated.get(seat.player_id)
        if before and seat.stack < before.stack:
            self._catch(f"seat {seat.seat} lost {before.stack - seat.stack} chips between hands")
        self._seated[seat.player_id] = _Seated(seat.seat, seat.stack)

    def _take_leaver(self, left: events.PlayerLeft) -> None:
        before = self._seated.pop(left.player_id, None)
        self._staying.discard(left.player_id)
        self._choices.pop(left.seat, None)
        if before and left.chips != before.stack:
            self._catch(f"seat {left.seat} had {before.stack} chips, and left with {left.chips}")

    def _note_timeout(self, hand: SeenHand) -> None:
        if self._clock.has_run(hand.config.timing.action_seconds):
            hand.waited_out.add(self._clock.prompt_id)
            parts = (part for update in hand.updates for part in hand.own_parts(update))
            to_show = {part.prompt.id for part in parts if part.prompt.kind == PROMPT_KIND_SHOW}
            prompt_id = self._clock.prompt_id
            self.memory.note_timeout(prompt_id, counts=prompt_id not in to_show)  # S6

    def _catch(self, fault: str) -> None:
        if self.hand is None:
            self._fault = self._fault or fault
        elif fault not in self.hand.faults:
            self.hand.faults.append(fault)


def _choice_of(seat: Seat) -> MixGame | None:
    return seat.chosen_game if seat.HasField("chosen_game") else None
