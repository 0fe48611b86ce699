"""A table's own mix in `dealerd play`: what comes next, and choosing it."""

from dealerd.api.v1.games_pb2 import ROTATION_DEALERS_CHOICE
from dealerd.client import Table
from dealerd.formats.game_messages import LIMIT_NUMBERS
from dealerd_services.cli.common.game_names import read_game
from dealerd_services.cli.common.game_words import listed_games, name_of, next_game_words
from dealerd_services.cli.playing.screen import Screen


class GameChoice:
    def __init__(self, table: Table, screen: Screen) -> None:
        self._table = table
        self._screen = screen
        self._told: object = None

    def tell_news(self) -> None:
        """Say what comes next, if that has changed."""
        coming = self._table.state.next_game
        news = coming and (coming.game.game_id, coming.game.limit, coming.chooser_seat)
        if news == self._told:
            return
        self._told = news
        self._screen.tell(self._next_game(), "cyan")
        seat = self._table.seat
        if coming and seat and seat.seat == coming.chooser_seat and not seat.chosen_game:
            self._screen.tell(["Type games for the list, and game NAME to choose."], "yellow")

    def tell_games(self) -> None:
        info = self._table.state.info
        games = [f"  {number}. {game}" for number, game in enumerate(listed_games(info), 1)]
        self._screen.tell([*games, *self._next_game()] or ["This table lists no games."])
        if info.config.rotation == ROTATION_DEALERS_CHOICE:
            self._screen.tell(["Type game and a name or number to choose for your turns."])

    async def choose(self, text: str) -> None:
        """By its name, or its number in the list."""
        table = self._table
        numbered = {str(n): game for n, game in enumerate(table.state.info.config.games, 1)}
        if listed := numbered.get(text):
            await table.choose_game(listed.game_id, listed.limit)
        else:
            game_id, limit = read_game(text)
            await table.choose_game(game_id, LIMIT_NUMBERS[limit])
        if table.seat and table.seat.chosen_game:
            self._screen.tell([f"On your turns the game is {name_of(table.seat.chosen_game)}."])

    def _next_game(self) -> list[str]:
        state = self._table.state
        if state.next_game is None:
            return []
        chooser = state.seats.get(state.next_game.chooser_seat)
        return [next_game_words(state.next_game, chooser.name if chooser else "")]
