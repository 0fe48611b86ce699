"""Reading a table's showdown. Its cards may yet be mucked, so no refusal names one."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Final, cast

from dealerd.poker.cards import BadCards
from dealerd.poker.ranking import BadRanking, RankedHand, Ranking, best_hand
from dealerd.poker.ranking.rankings import Kind
from dealerd_services.evaluator.refusals import BadShowdown

_MOST_HANDS: Final = 10
_MOST_OWN_CARDS: Final = 7
_MOST_BOARD_CARDS: Final = 5


@lru_cache(maxsize=256)
def ranking_named(kind: str, wild: str, omaha: bool) -> Ranking:
    try:
        return Ranking(cast(Kind, kind), wild, omaha)
    except BadRanking as error:
        raise BadShowdown(str(error)) from None


def read_showdown(
    rankings: Sequence[Ranking], boards: Sequence[bytes], hands: Sequence[bytes]
) -> list[RankedHand | None]:
    """The best hands: for each board, for each ranking, for each hand."""
    boards = boards or [b""]
    _check(rankings, boards, hands)
    try:
        return [
            best_hand(ranking, hand, board)
            for board in boards
            for ranking in rankings
            for hand in hands
        ]
    except BadCards:
        raise BadShowdown("a card is not in the deck of its ranking") from None


def _check(rankings: Sequence[Ranking], boards: Sequence[bytes], hands: Sequence[bytes]) -> None:
    if not 1 <= len(rankings) <= 2:
        raise BadShowdown(f"a showdown has one or two rankings, not {len(rankings)}")
    if len(boards) > 2:
        raise BadShowdown(f"a showdown has at most two boards, not {len(boards)}")
    if not 1 <= len(hands) <= _MOST_HANDS:
        raise BadShowdown(f"a showdown has 1 to {_MOST_HANDS} hands, not {len(hands)}")
    if not all(1 <= len(hand) <= _MOST_OWN_CARDS for hand in hands):
        raise BadShowdown(f"a hand has 1 to {_MOST_OWN_CARDS} cards")

    held = b"".join(hands)
    # Two runs share the cards that were dealt before they parted, so each is checked alone.
    for board in boards:
        if len(board) > _MOST_BOARD_CARDS:
            raise BadShowdown(f"a board has at most {_MOST_BOARD_CARDS} cards")
        if len(set(held + board)) < len(held) + len(board):
            raise BadShowdown("a card is in two places")
