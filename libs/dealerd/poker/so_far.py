"""What a player's cards make before the showdown, in the words that the showdown would use."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import combinations
from typing import Final, NamedTuple

from dealerd.poker.bomb_pots import DEALT_GAMES
from dealerd.poker.cards import RANKS, BadCards, Cards, rank_of
from dealerd.poker.options import HI_LO, TRIPS_BEAT_STRAIGHT
from dealerd.poker.phases import Deal, Discard
from dealerd.poker.ranking import Ranking, best_hand
from dealerd.poker.ranking.descriptions import describe
from dealerd.poker.ranking.values import ACE, LOW_ACE, ace_low, by_group, group_value, reverse
from dealerd.poker.rules import Rules

NO_LOW: Final = "No low"

_SHOWDOWN_OPTIONS: Final = (HI_LO, TRIPS_BEAT_STRAIGHT)
_OMAHA_CARDS: Final = 2
_MOST_HELD: Final = 7
_FULL_BOARD: Final = 5


class HandDescription(NamedTuple):
    """The best high or low that a player's cards make on one board."""

    low: bool
    run: int
    """0, or 1 for the game's second board or the second run."""
    description: str


def ranking_rules(game_id: str, options: Mapping[str, str]) -> Rules | None:
    """A game's rules with only the options that change what wins. None for an unknown game."""
    game = DEALT_GAMES.get(game_id)
    if game is None:
        return None
    rules = game.rules()
    for option in _SHOWDOWN_OPTIONS:
        if option in game.options and options.get(option.name) == "on":
            rules = option.change(rules, "on")
    return rules


def hand_so_far(rules: Rules, hole: Cards, boards: Sequence[Cards]) -> list[HandDescription]:
    """For each board, the high and then the low. Empty without cards. Raises `BadCards`."""
    for board in boards or [()]:
        if len(hole) > _MOST_HELD or len(board) > _FULL_BOARD:
            raise BadCards(f"no game deals {len(hole)} cards and a board of {len(board)}")
        if len({*hole, *board}.intersection(rules.deck)) < len(hole) + len(board):
            raise BadCards("a card appears twice, or is not in this game's deck")
    halves = ((False, rules.showdown.high), (True, rules.showdown.low))
    playing = min(len(hole), _most_playing(rules) or len(hole))
    return [
        HandDescription(low, run, _words(ranking, hole, board, playing))
        for run, board in enumerate(boards or [()])
        for low, ranking in halves
        if ranking is not None and hole
    ]


def _most_playing(rules: Rules) -> int:
    """With a board, the hole cards that are kept: all three of a pineapple never play. Else 0."""
    deals = [phase for phase in rules.phases if isinstance(phase, Deal)]
    if not any(deal.board for deal in deals):
        return 0
    discarded = sum(phase.count for phase in rules.phases if isinstance(phase, Discard))
    return sum(deal.down for deal in deals) - discarded


@lru_cache(maxsize=4096)
def _words(ranking: Ranking, hole: Cards, board: Cards, playing: int) -> str:
    choices = list(combinations(hole, playing))
    made = [best_hand(ranking, each, board) for each in choices]
    if strengths := [best.strength for best in made if best]:
        return describe(ranking, max(strengths))
    if ranking.kind == "eight-low":
        return NO_LOW
    if ranking.omaha:
        choices = list(combinations(hole, min(playing, _OMAHA_CARDS)))
    return describe(ranking, max(_short_strength(ranking, each + board) for each in choices))


def _short_strength(ranking: Ranking, cards: Iterable[int]) -> int:
    """Fewer than five cards make no straight or flush, so only groups and high cards count."""
    ranks = [rank_of(card) for card in cards]
    pips = [rank + 2 for rank in ranks if RANKS[rank] not in ranking.wild]
    wilds = len(ranks) - len(pips)
    if not ranking.is_low:
        return group_value(pips + (by_group(pips)[:1] or [ACE]) * wilds)
    lowest = 2
    if ranking.kind != "deuce-to-seven":
        pips, lowest = [ace_low(pip) for pip in pips], LOW_ACE
    missing = [pip for pip in range(lowest, ACE) if pip not in pips]
    return reverse(group_value(pips + missing[:wilds]))  # H9
