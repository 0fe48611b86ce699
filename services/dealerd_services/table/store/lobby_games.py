"""Which games a table in the lobby deals, for the filter `include_mixes`."""

from dealerd.api.v1.tables_pb2 import TableConfig
from dealerd.poker.rules import OWN_MIX
from dealerd.poker.variants import MIXES


def mixed_games(config: TableConfig) -> frozenset[str]:
    """The ids of the games in a table's mix. Empty if it has no mix."""
    if mix := MIXES.get(config.game_id):
        return frozenset(game.id for game, _ in mix.games)
    return frozenset(each.game_id for each in config.games)


def mixes_that_may_have(game_id: str) -> list[str]:
    """The `game_id` of each table that may deal this game among others."""
    named = [mix.id for mix in MIXES.values() if any(game.id == game_id for game, _ in mix.games)]
    return [*named, OWN_MIX]
