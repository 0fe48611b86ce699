"""A question about cards that the asker names: which game, and who would win."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Final

from dealerd.poker import BadConfiguration, Rules, configure, game_info, stakes_of_size
from dealerd.poker.bomb_pots import USUAL_GAMES
from dealerd.poker.cards import UNKNOWN, BadCards, Cards, card_name, parse_cards
from dealerd.poker.phases import Deal, Discard, Draw
from dealerd.poker.ranking import RankedHand, Ranking, best_hand
from dealerd_services.evaluator.refusals import BadQuestion

_LONGEST_TEXT: Final = 400
_HAND: Final = 5
_FLOP: Final = 3


@dataclass(frozen=True, slots=True)
class Layout:
    """How many cards a game gives out."""

    rules: Rules
    dealt: int
    kept: int
    """A player's cards at the showdown."""
    board: int


@dataclass(frozen=True, slots=True)
class HalfResult:
    """Each player's best hand under one ranking, and the indexes of the winners."""

    hands: list[RankedHand | None]
    winners: list[int]


def layout_of(game: str, options: Mapping[str, str], players: int) -> Layout:
    game = USUAL_GAMES.get(game, game)
    try:
        if rotation := game_info(game).rotation:
            raise BadQuestion(f"{game} is a mix: name one of {', '.join(dict.fromkeys(rotation))}")
        stakes = stakes_of_size(game, None, 100, options=options)
        rules = configure(game, None, stakes, options, seats=max(2, players)).games[0]
    except BadConfiguration as refusal:
        raise BadQuestion(str(refusal)) from None
    deals = [phase for phase in rules.phases if isinstance(phase, Deal)]
    dealt = sum(deal.down + deal.up for deal in deals)
    lost = sum(phase.count for phase in rules.phases if isinstance(phase, Discard))
    lost += sum(phase.forfeit for phase in rules.phases if isinstance(phase, Draw))
    return Layout(rules, dealt, dealt - lost, sum(deal.board for deal in deals))


def read_cards(layout: Layout, texts: Mapping[str, str], *, unknown: bool = False) -> list[Cards]:
    """The cards of each named text. All must be different, and in the game's deck."""
    groups = []
    seen: dict[int, str] = {}
    for name, text in texts.items():
        try:
            if len(text) > _LONGEST_TEXT:
                raise BadCards(f"it has more than {_LONGEST_TEXT} characters")
            groups.append(parse_cards(text, allow_unknown=unknown))
        except BadCards as error:
            raise BadQuestion(f"{name}: {error}") from None
        for card in set(groups[-1]) - {UNKNOWN}:
            if card not in layout.rules.deck:
                raise BadQuestion(f"{name}: {card_name(card)} is not in the short deck")
            if seen.setdefault(card, name) != name:
                raise BadQuestion(f"{card_name(card)} appears twice, in {seen[card]} and in {name}")
    return groups


def named_hands(hands: Sequence[str]) -> dict[str, str]:
    return {f"hand {number}": hand for number, hand in enumerate(hands, 1)}


def judge_showdown(
    game: str, options: Mapping[str, str], board_text: str, hand_texts: Sequence[str]
) -> tuple[HalfResult, HalfResult]:
    """The high half and the low one. A half that the game lacks has no hands."""
    if not hand_texts:
        raise BadQuestion("name at least one hand")
    layout = layout_of(game, options, len(hand_texts))
    board, *hands = read_cards(layout, {"the board": board_text, **named_hands(hand_texts)})
    _check_sizes(layout, board, hands)
    showdown = layout.rules.showdown
    return _half(showdown.high, board, hands), _half(showdown.low, board, hands)


def _check_sizes(layout: Layout, board: Cards, hands: Sequence[Cards]) -> None:
    game = layout.rules.game
    if layout.board:
        boards, sizes = range(_FLOP, layout.board + 1), range(layout.kept, layout.kept + 1)
    else:
        boards = range(2 if layout.rules.stud else 1)  # U5
        sizes = range(min(_HAND, layout.kept) - len(board), layout.dealt - len(board) + 1)
    if len(board) not in boards:
        raise BadQuestion(f"a board in {game} has {_span(boards)} cards, not {len(board)}")
    for number, hand in enumerate(hands, 1):
        if len(hand) not in sizes:
            raise BadQuestion(f"hand {number} has {len(hand)} cards; {game} takes {_span(sizes)}")


def _span(sizes: range) -> str:
    return str(sizes[0]) if len(sizes) == 1 else f"{sizes[0]} to {sizes[-1]}"


def _half(ranking: Ranking | None, board: Cards, hands: Sequence[Cards]) -> HalfResult:
    if ranking is None:
        return HalfResult([], [])
    best = [best_hand(ranking, hand, board) for hand in hands]
    top = max((hand.strength for hand in best if hand), default=None)
    winners = [index for index, hand in enumerate(best) if hand and hand.strength == top]
    return HalfResult(best, winners)
