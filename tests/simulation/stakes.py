"""Evenings with rake caps by players, more straddles and a cap on a hand (C4, C5, F10, F11)."""

from collections import Counter

from msgspec.structs import replace

from dealerd.poker import Limit, Rake, Stakes
from dealerd.poker.events import Acted, HandEnded, PostKind
from dealerd_services.table.play import facts
from tests.simulation.people import Player

RAKE = Rake(1000, 6, caps=((2, 1), (3, 3)))
HAND_CAP = 60
OPTIONS = {"button_straddle": "on", "hand_cap": str(HAND_CAP), "restraddles": "2", "straddle": "on"}
SEEDS = range(103, 2**63, 5)
"""The seeds below 100 are those in which the safeguards are known to be needed."""


def with_stakes(config, rng):
    game, limit = rng.choice([("holdem", Limit.NO_LIMIT), ("omaha", Limit.POT_LIMIT)])
    terms = {"stakes": Stakes(big_blind=10), "options": tuple(OPTIONS.items()), "rake": RAKE}
    return replace(config, game_id=game, limit=limit, seats=5, **terms)


class Straddler(Player):
    def _preferences(self):
        return replace(
            super()._preferences(),
            straddle=self.rng.random() < 0.8,
            button_straddle=self.rng.random() < 0.3,
            restraddle_up_to=self.rng.choice([39, 40, 80, 80]),
        )


def check_stakes(journal):
    """Nobody straddles unwillingly, and no hand costs or is raked more than its cap."""
    seats, setup, counts = {}, None, Counter()
    for _, entry in sorted(journal.items()):
        for fact in entry.facts:
            if isinstance(fact, facts.SeatSet):
                seats[fact.seat.number] = fact.seat.preferences
            elif isinstance(fact, facts.HandBegan):
                setup = fact.setup
                counts.update(_check_straddles(setup, seats))
            elif isinstance(fact, facts.Played) and setup.rules.hand_cap == HAND_CAP:
                counts.update(_check_caps(setup, fact.events))
    return counts


def _check_straddles(setup, wishes):
    for post in setup.posts:
        if post.kind is not PostKind.STRADDLE:
            continue
        wish = wishes[post.seat]
        if post.amount > 2 * setup.rules.big_blind:
            assert post.amount <= wish.restraddle_up_to
            yield "re-straddles"
        elif post.seat == setup.button and wish.button_straddle:
            yield "button straddles"
        else:
            assert wish.straddle


def _check_caps(setup, events):
    before = dict(setup.stacks)
    for event in events:
        if isinstance(event, Acted) and 0 < event.stack == before[event.seat] - HAND_CAP:
            yield "capped"
        elif isinstance(event, HandEnded):
            assert all(before[seat] - stack <= HAND_CAP for seat, stack in event.stacks)
            assert event.rake <= {2: 1, 3: 3}.get(len(before), 6)
