"""An evening in which every change of terms is asked about, and what must then be true (C8)."""

from collections import Counter

from msgspec import UNSET
from msgspec.structs import replace

from dealerd.runtime.errors import Refused
from dealerd_services.table import formats
from dealerd_services.table.play import commands, facts
from tests.simulation.people import Admin, Player


class AskingAdmin(Admin):
    def decide(self, snapshot):
        command = super().decide(snapshot)
        if self.rng.random() < 0.3:
            config = replace(self.config, max_buy_in=self.rng.choice([200, 250, 300]))
            command = commands.Update(*self.signed(), "why not", config)
        if not isinstance(command, commands.Update):
            return command
        return replace(command, ask_players=True) if self.room.format >= formats.NEW_TERMS else None


class AskedPlayer(Player):
    def decide(self, snapshot):
        command = super().decide(snapshot)
        if isinstance(command, commands.SitIn) and self.room.format >= formats.NEW_TERMS:
            # Some answer a screen that is out of date.
            seen = self.rng.choice([snapshot.sequence, snapshot.sequence, 0, UNSET])
            return replace(command, seen_sequence=seen)
        return command


def check_nobody_plays_at_terms_unseen(room, table_id, journal):
    """From the commands and their answers, and not from what the seats say of themselves."""
    counts, sit_ins = Counter(), {}
    for at, command, outcome in room.answered:
        if at == table_id and isinstance(command, commands.SitIn):
            if isinstance(outcome, Refused):
                counts["stale agreements"] += outcome.reason == "TERMS_CHANGED"
            else:
                sit_ins.setdefault(outcome.sequence, []).append(command)
    config, changed_in, seats, agreed = None, 0, {}, {}
    for sequence, entry in sorted(journal.items()):
        for command in sit_ins.get(sequence, ()):
            if command.seen_sequence is UNSET or command.seen_sequence >= changed_in:
                for seat in seats.values():
                    if seat.player_id == command.caller:
                        counts["agreements"] += agreed[seat.sitting] != config
                        agreed[seat.sitting] = config
        for fact in entry.facts:
            if isinstance(fact, facts.Configured):
                config, changed_in = fact.config, sequence
            elif isinstance(fact, facts.SeatSet):
                seats[fact.seat.number] = fact.seat
                agreed.setdefault(fact.seat.sitting, config)
            elif isinstance(fact, facts.HandBegan):
                for number in fact.lineup.dealt_in:
                    assert agreed[seats[number].sitting] == config, (sequence, number)
    return counts
