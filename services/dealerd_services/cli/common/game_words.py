"""What a table plays, in words."""

from dealerd.api.v1.games_pb2 import ROTATION_DEALERS_CHOICE, MixGame, Stakes
from dealerd.api.v1.tables_pb2 import TableInfo
from dealerd.api.v1.updates_pb2 import NextGame
from dealerd.client.checking.terms import games_of
from dealerd.formats.game_messages import LIMIT_NUMBERS, stakes_message
from dealerd.formats.story import describe_game, printable
from dealerd.poker import stakes_of

_MOST_IN_A_ROW = 3


def describe_table(table: TableInfo) -> str:
    """Short enough for a row of a list."""
    config = table.config
    if not config.games:
        return describe_game(config.game_id, config.limit, config.stakes, table.currency_decimals)
    first, *others = listed_games(table)[:1] + [printable(one.game_id) for one in config.games[1:]]
    if len(others) > _MOST_IN_A_ROW:
        others[_MOST_IN_A_ROW - 1 :] = [f"{len(others) - _MOST_IN_A_ROW + 1} more"]
    return f"{kind_of_mix(table)} ({', '.join([first, *others])})"


def kind_of_mix(table: TableInfo) -> str:
    return "dealer's choice" if table.config.rotation == ROTATION_DEALERS_CHOICE else "mix"


def listed_games(table: TableInfo) -> list[str]:
    """Each game of its own mix, with its limit and stakes."""
    config, decimals = table.config, table.currency_decimals
    if not config.games:
        return []
    return [
        describe_game(
            rules.game, LIMIT_NUMBERS[rules.limit], stakes_message(stakes_of(rules)), decimals
        )
        for rules in games_of(config)
    ] or [name_of(game) for game in config.games]


def name_of(game: MixGame) -> str:
    return describe_game(game.game_id, game.limit, Stakes())


def next_game_words(next_game: NextGame, chooser: str) -> str:
    """`chooser` names the player of its `chooser_seat`, if there is one."""
    when = {0: "from the next hand", 1: "after 1 more hand"}.get(
        next_game.hands_before, f"after {next_game.hands_before} more hands"
    )
    whose = f" {printable(chooser)} has the choice." if chooser else ""
    return f"Next game: {name_of(next_game.game)}, {when}.{whose}"
