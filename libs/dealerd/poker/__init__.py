"""The rules of poker, with no I/O, clock or randomness. docs/games.md shows how to play a hand.

Actions, events and waits are in the modules `actions`, `events` and `waits`.
"""

from dealerd.poker import actions, events, waits
from dealerd.poker.cards import format_cards, parse_cards
from dealerd.poker.configuration import (
    GameInfo,
    OptionInfo,
    catalogue,
    configure,
    game_info,
    stakes_of_size,
)
from dealerd.poker.hand import Hand
from dealerd.poker.hand_setup import HandSetup, set_up_hand
from dealerd.poker.own_mixes import MixGame
from dealerd.poker.positions import Seated, next_lineup
from dealerd.poker.refusals import BadConfiguration, RuleRefusal
from dealerd.poker.rules import Limit, Rake, Rotation, Rules, Stakes
from dealerd.poker.showdown import rank_hands
from dealerd.poker.stakes import stakes_of

__all__ = [
    "BadConfiguration",
    "GameInfo",
    "Hand",
    "HandSetup",
    "Limit",
    "MixGame",
    "OptionInfo",
    "Rake",
    "Rotation",
    "RuleRefusal",
    "Rules",
    "Seated",
    "Stakes",
    "actions",
    "catalogue",
    "configure",
    "events",
    "format_cards",
    "game_info",
    "next_lineup",
    "parse_cards",
    "rank_hands",
    "set_up_hand",
    "stakes_of",
    "stakes_of_size",
    "waits",
]
