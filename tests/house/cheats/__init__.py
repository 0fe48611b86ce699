"""What a house with all the keys can try on the player p1.

Each cheat gives its script. It names the verdict that the last hand must get, and words of it.
"""

from tests.house.cheats import (
    absence,
    blinds,
    bomb_pots,
    deal,
    home_rules,
    mixes,
    own_part,
    receipts,
    result,
    sandbox,
    stakes,
    stream,
)
from tests.house.cheats.plays import CHEATS

__all__ = [
    "CHEATS",
    "absence",
    "blinds",
    "bomb_pots",
    "deal",
    "home_rules",
    "mixes",
    "own_part",
    "receipts",
    "result",
    "sandbox",
    "stakes",
    "stream",
]
