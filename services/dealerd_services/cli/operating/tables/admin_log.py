"""`dealerd table actions`: who did what to tables."""

import contextlib
from typing import Annotated

import typer
from google.protobuf import text_format

from dealerd.api.v1 import admin_pb2 as admin
from dealerd.api.v1.common_pb2 import AdminAction
from dealerd.api.v1.tables_pb2 import TableConfig
from dealerd.client import Player
from dealerd.runtime.amounts import Units
from dealerd_services.cli.common.clients import open_operator
from dealerd_services.cli.common.connection import RoomConnection, reaches_room
from dealerd_services.cli.common.ids import slug_argument
from dealerd_services.cli.common.lists import collect, currencies_of, print_actions
from dealerd_services.cli.common.options import Json, Last
from dealerd_services.cli.common.players import player_labels
from dealerd_services.table.play.setting_log import describe_settings

_ON_SETTINGS = ("create_table", "update_table")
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
            await _reword_settings(staff, found)
    if not as_json:
        await _show_handles(room, found)
    print_actions(found, as_json)


async def _reword_settings(staff: Player, actions: list[AdminAction]) -> None:
    """Version 0.1.0 logged settings in protobuf's text format, with amounts in smallest units."""
    old = [a for a in actions if a.action in _ON_SETTINGS and a.detail.startswith("name: ")]
    currencies = await currencies_of(staff) if old else []
    decimals = {currency.code: currency.decimal_places for currency in currencies}
    for action in old:
        with contextlib.suppress(text_format.ParseError, KeyError):
            config = text_format.Parse(action.detail, TableConfig())
            units = Units(config.currency, decimals[config.currency])
            action.detail = describe_settings(config, units)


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
