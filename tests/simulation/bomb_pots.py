"""Evenings with bomb pots, beside whatever else their seeds ask for (C6, C7, P6)."""

from collections import Counter

from msgspec.structs import replace

from dealerd.poker import BadConfiguration
from dealerd.poker.bomb_pots import BOMB_POTS, BombPot, check_bomb_pot
from dealerd.poker.events import PostKind
from dealerd_services.table.play import facts
from dealerd_services.table.play.config import rotation_of
from tests.simulation.rewinds import is_voided_by_rewind

SEEDS = range(203, 2**63, 4)
"""Other tests rest on the seeds below 200."""


def with_bomb_pots(config, rng):
    """Settings that cannot have the bomb pot drawn are given back as they are."""
    bomb_pot = BombPot(rng.randint(1, 3), rng.choice([1, 15, 35]), rng.randint(1, 2))
    try:
        check_bomb_pot(bomb_pot, rotation_of(config).games, config.seats)
    except BadConfiguration:
        return config
    return replace(config, bomb_pot=bomb_pot)


def check_bomb_pots(journal):
    """Each comes when it is due and only then, and takes the ante and nothing else."""
    bomb_pot, counts, is_due = None, Counter(), False
    for _, entry in sorted(journal.items()):
        counts["bomb pots voided by a rewind"] += is_due and is_voided_by_rewind(entry)
        for fact in entry.facts:
            if isinstance(fact, facts.Configured):
                bomb_pot = fact.config.bomb_pot
            elif isinstance(fact, facts.HandClosed):
                is_due = False
            elif isinstance(fact, facts.HandBegan) and bomb_pot:
                rules = fact.setup.rules
                is_due = fact.statement.hand_number % bomb_pot.every == 0 and rules.board_count > 0
                assert (rules.game in BOMB_POTS) == is_due, fact.statement
                if is_due:
                    posts = sorted((post.seat, post.kind, post.amount) for post in fact.setup.posts)
                    assert posts == [
                        (n, PostKind.ANTE, bomb_pot.ante) for n in fact.lineup.dealt_in
                    ]
                    counts["bomb pots"] += 1
                    counts["double boards"] += rules.board_count == 2
    return counts
