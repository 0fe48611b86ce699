"""`dealerd table actions`: who did what to tables."""

from typing import Annotated

import typer

from dealerd.api.v1 import admin_pb2 as admin
from dealerd.api.v1.common_pb2 import AdminAction
from dealerd_services.cli.common.clients import open_operator
from dealerd_services.cli.common.connection import RoomConnection, reaches_room
from dealerd_services.cli.common.ids import slug_argument
from dealerd_services.cli.common.lists import collect, print_actions
from dealerd_services.cli.common.options import Json, Last
from dealerd_services.cli.common.players import (
    player_labels,
)

_ON_A_PLAYER = ("kick_player", "invite_player", "revoke_invitation")


@reaches_room
async def actions(
    room: RoomConnection,
    table_id: Annotated[str, slug_argument("[TABLE]", "Only this table.")] = "",
    looks: Annotated[bool, typer.Option("--looks", help="Only auditors' looks at hands.")] = False,
    last: Last = 50,
    as_json: Json = False,
) -> None:
    """List who did what to tables, when and why, newest first."""
    request = admin.ListAdminActionsRequest(table_id=table_id, action="audit_hand" * looks)
    async with open_operator(room) as staff:
        found = await collect(staff.admin.ListAdminActions, request, "actions", last)
    if not as_json:
        await _show_handles(room, found)
    print_actions(found, as_json)


async def _show_handles(room: RoomConnection, actions: list[AdminAction]) -> None:
    """Puts them in place of the ids of those who were kicked, invited or looked as."""
    on_players = [each for each in actions if each.action in _ON_A_PLAYER]
    looks = [each for each in actions if each.action == "audit_hand" and each.detail]
    viewers = [each.detail.removeprefix("as ") for each in looks]
    labels = await player_labels(room, [*viewers, *(each.target for each in on_players)])
    for action in on_players:
        action.target = labels[action.target]
    for look, viewer in zip(looks, viewers, strict=True):
        look.detail = f"as {labels[viewer]}"
