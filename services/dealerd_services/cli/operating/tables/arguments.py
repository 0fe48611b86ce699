"""How the commands name a table and its players."""

from collections.abc import Iterable
from typing import Annotated

from dealerd_services.cli.common.connection import RoomConnection
from dealerd_services.cli.common.ids import slug_argument
from dealerd_services.cli.common.output import (
    warn,
)
from dealerd_services.cli.common.players import (
    nobody_called,
    open_directory,
)

TableId = Annotated[str, slug_argument("TABLE")]


async def find_players(room: RoomConnection, typed: Iterable[str], exact_id: bool) -> set[str]:
    async with open_directory(room) as directory:
        matches = [await directory.find(each, exact_id=exact_id) for each in typed]
    for match in matches:
        if match.unknown and not exact_id:
            warn(f"{nobody_called(match.id, match)} It is taken as an id, and not as a handle.")
    return {match.id for match in matches}
