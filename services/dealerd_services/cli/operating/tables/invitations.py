"""`dealerd table invite`: who may join a private table."""

from typing import Annotated

import typer

from dealerd.api.v1 import admin_pb2 as admin
from dealerd.client import Player
from dealerd_services.cli.common.clients import open_operator
from dealerd_services.cli.common.connection import RoomConnection, reaches_room
from dealerd_services.cli.common.ids import PlayerId
from dealerd_services.cli.common.options import NO_REASON, Json, Reason
from dealerd_services.cli.common.players import (
    ExactId,
)
from dealerd_services.cli.operating.tables.arguments import TableId, find_players
from dealerd_services.cli.operating.tables.summary import print_summary


@reaches_room
async def invite(
    room: RoomConnection,
    table_id: TableId,
    player: PlayerId,
    revoke: Annotated[bool, typer.Option("--revoke", help="Take the invitation back.")] = False,
    exact_id: ExactId = False,
    reason: Reason = NO_REASON,
    as_json: Json = False,
) -> None:
    """Let a player see and join a private table."""
    [player_id] = await find_players(room, [player], exact_id)
    request = admin.InvitePlayerRequest(
        table_id=table_id, player_id=player_id, revoke=revoke, reason=reason
    )
    async with open_operator(room) as staff:
        table = (await staff.admin.InvitePlayer(request)).table
    print_summary(table, as_json, f"{player} is {'no longer ' * revoke}invited to {table.id}.")


async def invited_to(staff: Player, table_id: str) -> list[str]:
    request = admin.ListInvitationsRequest(table_id=table_id)
    return list((await staff.admin.ListInvitations(request)).player_ids)
