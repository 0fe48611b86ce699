"""Evenings at tables with the home games' options."""

from collections import Counter

from msgspec.structs import replace

from dealerd.poker import events, stakes_of_size
from dealerd_services.table.play import facts
from tests.support.home_tables import HOME_TABLES, IN_TURN

SEEDS = range(102, 2**63, 5)


def with_home_rules(config, rng, in_turn):
    game, options = rng.choice(HOME_TABLES)
    options = options | (IN_TURN if in_turn else {})
    stakes = stakes_of_size(game, None, 10, options=options)
    chosen = tuple(sorted(options.items()))
    return replace(config, game_id=game, limit=None, stakes=stakes, options=chosen)


def check_showdowns(journal):
    """A mucked hand is never shown or paid, and there is none where all must show (S5, S6)."""
    counts, rules, mucked = Counter(), None, set()
    for _, entry in sorted(journal.items()):
        for fact in entry.facts:
            if type(fact) is facts.HandBegan:
                rules, mucked = fact.setup.rules, set()
            for event in fact.events if type(fact) is facts.Played else ():
                if type(event) is events.HandMucked:
                    assert not rules.show_all, "a hand was mucked where all must show"
                    mucked.add(event.seat)
                    counts["mucked in turn"] += rules.show_in_turn
                elif type(event) in (events.HandShown, events.PotAwarded):
                    assert event.seat not in mucked, "a mucked hand was shown or paid"
    return counts
