"""A table's bomb pots in a few words."""

from dealerd.api.v1.tables_pb2 import TableInfo
from dealerd.formats.story import format_chips


def bomb_pot_words(table: TableInfo) -> str:
    """Such as `, double-board bomb pot of 20 every 10 hands`. Empty if it has none."""
    if not table.config.HasField("bomb_pot"):
        return ""
    bomb_pot = table.config.bomb_pot
    kind = "double-board bomb pot" if bomb_pot.boards > 1 else "bomb pot"
    hands = "hand" if bomb_pot.every == 1 else f"{bomb_pot.every:,} hands"
    return f", {kind} of {format_chips(bomb_pot.ante, table.currency_decimals)} every {hands}"
