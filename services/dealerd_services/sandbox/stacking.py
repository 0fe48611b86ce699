"""Deals the cards that a test has named.

No deck can be stacked before it is committed, since its order follows from its own root and from
the cuts. So the deck is shuffled, committed and cut as ever, and a named card is fetched from
wherever it lies. It opens against the commitment, but is not at the position that the cuts give.
"""

from collections import deque
from collections.abc import Mapping, Sequence

from dealerd.poker.cards import UNKNOWN, BadCards, Card, Cards, card_name, parse_cards
from dealerd.poker.phases import Bet, Deal, Draw
from dealerd.poker.rules import Rules
from dealerd.poker.waits import TO_BOARD
from dealerd_services.sandbox.refusals import CannotStack


class NamedCards:
    """The cards that one hand still owes to each player and to the board."""

    def __init__(self, rules: Rules, hands: Mapping[str, str], board: str) -> None:
        """`hands` are by player id. Raises `CannotStack` unless the game can deal all this."""
        self._hands = {
            player_id: deque(_read(text, "hands", rules, _most_for_a_player(rules)))
            for player_id, text in hands.items()
        }
        on_boards = _read(board, "board", rules, _most_on_the_board(rules))
        self._board = deque(_as_dealt(on_boards, rules) if rules.board_count > 1 else on_boards)
        named = self._named()
        for card in named:
            if named.count(card) > 1:
                raise CannotStack(f"{card_name(card)} is named twice")

    def arrange(
        self, stub: list[Card], destinations: Sequence[int], players: Mapping[int, str]
    ) -> None:
        """Bring the cards for these destinations to the top. `players` are by seat."""
        owed = {seat: self._hands.get(player_id) for seat, player_id in players.items()}
        owed[TO_BOARD] = self._board
        for top, destination in enumerate(destinations):
            queue, rest = owed.get(destination), stub[top:]
            card = queue.popleft() if queue else UNKNOWN
            if card not in rest:
                named = self._named()
                card = next((each for each in rest if each not in named), rest[0])
            found = stub.index(card)
            stub[top], stub[found] = card, stub[top]

    def _named(self) -> list[Card]:
        queues = (*self._hands.values(), self._board)
        return [card for queue in queues for card in queue if card != UNKNOWN]


def _read(text: str, field: str, rules: Rules, most: int) -> Cards:
    try:
        cards = parse_cards(text, allow_unknown=True)
    except BadCards as error:
        raise CannotStack(str(error), field=field) from None
    if len(cards) > most:
        taker = "the board" if field == "board" else "a player"
        raise CannotStack(
            f"{rules.game} deals {taker} at most {most} cards, not {len(cards)}", field=field
        )
    for card in cards:
        if card != UNKNOWN and card not in rules.deck:
            raise CannotStack(f"the deck of {rules.game} has no {card_name(card)}", field=field)
    return cards


def _as_dealt(cards: Cards, rules: Rules) -> list[Card]:
    """Two boards are named one after the other, and dealt street by street (P6)."""
    size = _most_on_the_board(rules) // rules.board_count
    boards = [iter(cards[number * size :]) for number in range(rules.board_count)]
    deals = [phase for phase in rules.phases if isinstance(phase, Deal)]
    return [next(boards[deal.board_number], UNKNOWN) for deal in deals for _ in range(deal.board)]


def _most_for_a_player(rules: Rules) -> int:
    if any(isinstance(phase, Bet) and phase.jacks_to_open for phase in rules.phases):
        return len(rules.deck)  # It may be redealt (V3).
    held = sum(phase.down + phase.up for phase in rules.phases if isinstance(phase, Deal))
    return held * (1 + sum(isinstance(phase, Draw) for phase in rules.phases))


def _most_on_the_board(rules: Rules) -> int:
    if rules.stud:
        return 1  # U5
    runs = 2 if rules.board_count == 1 else 1  # C3, P6
    return runs * sum(phase.board for phase in rules.phases if isinstance(phase, Deal))
