"""What a table plays, in words."""

from dealerd.api.v1.games_pb2 import ROTATION_DEALERS_CHOICE, MixGame, Stakes
from dealerd.api.v1.tables_pb2 import TableInfo
from dealerd.api.v1.updates_pb2 import NextGame
from dealerd.client.checking.terms import games_of
from dealerd.formats.game_messages import LIMIT_NUMBERS, stakes_message
from dealerd.formats.story import describe_game, printable
from dealerd.poker import stakes_of

_MOST_IN_A_ROW = 2


def describe_table(table: TableInfo) -> str:
    """Short enough for a row of a list. No game of a mix is named without its stakes."""
    config = table.config
    if not config.games:
        return describe_game(config.game_id, config.limit, config.stakes, table.currency_decimals)
    games = listed_games(table)
    if len(games) > _MOST_IN_A_ROW:
        games[_MOST_IN_A_ROW:] = [f"{len(games) - _MOST_IN_A_ROW} more"]
    kind = "dealer's choice" if config.rotation == ROTATION_DEALERS_CHOICE else "mix"
    return f"{kind} ({', '.join(games)})"


def games_sentence(table: TableInfo) -> str:
    """All that a table's own mix deals. Empty at any other table."""
    games = listed_games(table)
    return printable(f"Games at {table.id}: {'; '.join(games)}.") if games else ""


def is_cut_short(table: TableInfo) -> bool:
    """Whether `describe_table` leaves games out."""
    return len(table.config.games) > _MOST_IN_A_ROW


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
