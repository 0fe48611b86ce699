"""A table in the terminal: coloured cards, the seats, the lobby and the standings."""

import re
from collections.abc import Iterable, Iterator, Sequence

from rich.cells import set_cell_size
from rich.console import Console
from rich.text import Text

from dealerd.api.v1.tables_pb2 import SEAT_STATUS_SITTING_OUT, TableInfo
from dealerd.api.v1.tournaments_pb2 import TournamentInfo
from dealerd.client import SeatState, Table
from dealerd.formats.story import describe_game, format_chips, printable

_CARD = re.compile(r"(?<![^\s(])([2-9TJQKA])([cdhs])(?![^\s),])")
_SUITS = {"c": ("♣", "green"), "d": ("♦", "bright_blue"), "h": ("♥", "red"), "s": ("♠", "default")}
_NAME_CELLS = 14


class Screen:
    """Prints lines of plain text, which never count as markup. On a terminal cards get suits."""

    def __init__(self) -> None:
        self._console = Console(highlight=False, soft_wrap=True)
        self._fancy = self._console.is_terminal and self._console.encoding.startswith("utf")
        self._asking = False

    def tell(self, lines: Iterable[str], style: str = "") -> None:
        for line in lines:
            self._leave_question()
            self._console.print(self._styled(line, style))

    def ask(self) -> None:
        """Leave the cursor where the answer is typed."""
        if self._console.is_terminal and not self._asking:
            self._console.print("> ", end="", style="bold")
            self._asking = True

    def answered(self) -> None:
        self._asking = False

    def _leave_question(self) -> None:
        if self._asking:
            self._console.print()
            self._asking = False

    def _styled(self, line: str, style: str) -> Text:
        text = Text(style=style or ("bold" if line.startswith("Hand ") else ""))
        done = 0
        for card in _CARD.finditer(line) if self._fancy else ():
            sign, colour = _SUITS[card[2]]
            text.append(line[done : card.start()])
            text.append(card[1] + sign, f"bold {colour}")
            done = card.end()
        return text.append(line[done:])


def draw_table(table: Table) -> Iterator[str]:
    state = table.state
    decimals = state.info.currency_decimals
    own = table.seat
    for _, seat in sorted(state.seats.items()):
        cards = table.cards if seat is own and seat.in_hand else seat.cards
        button = "D" if state.hand and state.hand.button == seat.seat else " "
        name = set_cell_size(printable(seat.name), _NAME_CELLS)
        stack = format_chips(seat.stack, decimals)
        wager = f"bet {format_chips(seat.wager, decimals)}" if seat.wager else ""
        faces = printable(" ".join(card or "??" for card in cards)) or _idle(seat, table)
        yield f"  {'*' if seat is own else ' '}{button} {name} {stack:>8}  {wager:<10} {faces}"
    boards = " / ".join(printable(" ".join(board)) for board in state.boards)
    if state.hand:
        yield f"     Pot {format_chips(state.pot, decimals)}{'   Board ' * bool(boards)}{boards}"


def _idle(seat: SeatState, table: Table) -> str:
    hand = table.state.hand
    if seat.status == SEAT_STATUS_SITTING_OUT:
        return "sitting out"
    if hand and not seat.in_hand:
        return "folded" if any(player.seat == seat.seat for player in hand.players) else "waiting"
    return ""


def draw_lobby(tables: Sequence[TableInfo], events: Sequence[TournamentInfo]) -> Iterator[str]:
    rows = []
    for table in tables:
        config = table.config
        game = describe_game(config.game_id, config.limit, config.stakes, table.currency_decimals)
        rows.append((table.id, f"{game} {config.currency}", table.seats_taken, config.seats))
    for event in events:
        terms = event.config
        price = (
            f"{format_chips(terms.buy_in + terms.fee, event.currency_decimals)} {terms.currency}"
        )
        game = f"{terms.game_id} tournament, {price} to enter"
        rows.append((event.id, game, event.players_left, terms.max_players))
    id_width = max(len(row[0]) for row in rows)
    game_width = max(len(row[1]) for row in rows)
    for number, (name, game, taken, seats) in enumerate(rows, 1):
        yield printable(f"{number:>3}  {name:<{id_width}}  {game:<{game_width}}  {taken}/{seats}")
