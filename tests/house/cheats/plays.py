"""The list of cheats, and the honest play that they start from."""

from tests.house.script import script_of
from tests.support.memory_table import MemoryTable

CHEATS = {}


def cheat(verdict, words):
    def register(play):
        CHEATS[play.__name__] = (play, verdict, words)
        return play

    return register


def played(hands=1, game="holdem", player="p1", table=MemoryTable, **options):
    """Everybody checks and calls."""
    with table(game, **options) as table:
        for _ in range(hands):
            table.finish()
        return script_of(table, player)


def winner_of(script):
    return script.told("pot_awarded")[-1].seat


def until(condition, make):
    """The first seed's script that suits."""
    return next(script for seed in range(100) if condition(script := make(seed)))


def to_the_river(table):
    while len(table.told("board_dealt")) < 3:
        table.play("check" if table.prompt().can_check else "call")
