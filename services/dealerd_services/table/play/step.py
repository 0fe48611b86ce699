"""One step of a table: what becomes one journal entry, and one update for each viewer."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from dealerd.poker.events import Event
from dealerd.runtime.admin_log import AdminRecord
from dealerd.runtime.generations import first_sequence
from dealerd.runtime.repeats import Request
from dealerd_services.table import formats
from dealerd_services.table.play.answers import Answer, Outcome
from dealerd_services.table.play.apply.effects import NO_EFFECTS
from dealerd_services.table.play.apply.events import apply_event
from dealerd_services.table.play.apply.facts import apply_fact
from dealerd_services.table.play.facts import Fact, Played, QuietFact, SeatSet
from dealerd_services.table.play.live_hand import LiveHand
from dealerd_services.table.play.loaded_table import LoadedTable
from dealerd_services.table.play.state import Seat
from dealerd_services.table.play.views.events import project_event
from dealerd_services.table.play.views.facts import project_fact
from dealerd_services.table.play.views.update import UpdateBuilder


class Step:
    """Collects what is decided. None of it is stored or sent until the step is committed."""

    __slots__ = (
        "admin_record",
        "answers",
        "ended",
        "facts",
        "format",
        "loaded",
        "now",
        "quiet_facts",
        "sequence",
        "table",
        "terms_events",
        "update",
    )

    def __init__(self, loaded: LoadedTable, now: float, format: int, generation: int = 0) -> None:
        self.loaded = loaded
        self.table = loaded.table
        self.now = now
        self.format = format
        """The room's. The step may store nothing that is newer."""
        self.sequence = max(loaded.sequence, first_sequence(generation)) + 1
        self.facts: list[Fact] = []
        self.update = UpdateBuilder(loaded.table, self.sequence)
        self.ended: LiveHand | None = None
        """The hand that has ended in this step."""
        self.answers: list[tuple[Request, Outcome | None]] = []
        """To store. None is a command that waits for the wallet."""
        self.admin_record: AdminRecord | None = None
        self.terms_events: tuple[str, ...] = ()
        """For the metrics: "asked" or "agreed", for each seat that was or has (C8)."""
        self.quiet_facts: list[QuietFact] = []
        """Those of the facts that need no update."""
        for fact in loaded.quiet_facts:
            project_fact(self.update, loaded, fact, NO_EFFECTS)

    @property
    def hand(self) -> LiveHand:
        return self.loaded.live_hand

    @property
    def has_update(self) -> bool:
        """Whether it becomes a journal entry and an update, and so takes its sequence number."""
        return len(self.facts) > len(self.quiet_facts)

    def record(self, fact: Fact) -> None:
        """Keep a fact for the journal, apply it to the state, and project it into the update."""
        self.facts.append(fact)
        effects = apply_fact(self.loaded, fact, self.now)
        project_fact(self.update, self.loaded, fact, effects)
        self.ended = effects.ended or self.ended

    def record_quietly(self, fact: QuietFact) -> Answer:
        """The same without using up a sequence number, unless more happens in this step."""
        self.record(fact)
        if self.format < formats.QUIET_FACTS:
            return self.done()
        self.quiet_facts.append(fact)
        return Answer(self.loaded.sequence, quiet=True)

    def record_play(self, events: Sequence[Event]) -> None:
        """Record events that the engine has judged, and so has applied to itself already."""
        self.facts.append(Played(tuple(events)))
        hand = self.hand
        for event in events:
            effects = apply_event(hand, event, self.sequence)
            project_event(self.update, hand, event, effects)

    def change_seat(self, seat: Seat, **changes: Any) -> Seat:
        changed = replace(seat, **changes)
        if changed != seat:
            self.record(SeatSet(changed))
        return changed

    def done(self, *, seat: int = 0, chips: int = 0) -> Answer:
        """The answer to a command that takes effect in this step, if it has any effect."""
        return Answer(self.sequence if self.facts else self.loaded.sequence, seat, chips)
