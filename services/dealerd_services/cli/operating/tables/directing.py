"""The commands that direct a table: pause, resume, close, pay out, kick and void."""

from collections.abc import Callable
from typing import Annotated

import typer

from dealerd.api.v1 import admin_pb2 as admin
from dealerd.api.v1.table_service_pb2 import GetTableRequest
from dealerd_services.cli.common.clients import open_operator
from dealerd_services.cli.common.connection import RoomConnection, reaches_room
from dealerd_services.cli.common.ids import PlayerId
from dealerd_services.cli.common.options import NO_REASON, Json, Reason
from dealerd_services.cli.common.pay_outs import print_pay_out
from dealerd_services.cli.common.players import (
    ExactId,
)
from dealerd_services.cli.operating.tables.arguments import TableId, find_players
from dealerd_services.cli.operating.tables.summary import print_summary


def _admin_command(method: str, summary: str) -> Callable[..., None]:
    async def command(
        room: RoomConnection, table_id: TableId, reason: Reason = NO_REASON, as_json: Json = False
    ) -> None:
        request = getattr(admin, f"{method}Request")(table_id=table_id, reason=reason)
        async with open_operator(room) as staff:
            print_summary((await getattr(staff.admin, method)(request)).table, as_json)

    command.__doc__ = summary
    return reaches_room(command)


pause = _admin_command("PauseTable", "Deal no hand after this one.")
resume = _admin_command("ResumeTable", "Deal again, after a pause or a fault.")
close = _admin_command("CloseTable", "Finish this hand, cash everyone out, and close.")


@reaches_room
async def pay_out(
    room: RoomConnection, table_id: TableId, reason: Reason, as_json: Json = False
) -> None:
    """Close a table that `audit` finds a problem with, and pay each seat at the ledger's figures.

    It cannot be undone. If it is cut short, run it again.
    """
    request = admin.PayOutTableRequest(table_id=table_id, reason=reason)
    async with open_operator(room) as staff:
        await print_pay_out(staff, table_id, await staff.admin.PayOutTable(request), as_json)


@reaches_room
async def kick(
    room: RoomConnection,
    table_id: TableId,
    player: PlayerId,
    exact_id: ExactId = False,
    reason: Reason = NO_REASON,
    as_json: Json = False,
) -> None:
    """Remove a player, with their chips, when this hand ends."""
    [player_id] = await find_players(room, [player], exact_id)
    request = admin.KickPlayerRequest(table_id=table_id, player_id=player_id, reason=reason)
    async with open_operator(room) as staff:
        table = (await staff.admin.KickPlayer(request)).table
    print_summary(table, as_json, f"{player} is being removed from {table.id}.")


@reaches_room
async def void(
    room: RoomConnection,
    table_id: TableId,
    hand: Annotated[
        int | None,
        typer.Option(
            min=1, max=2**63 - 1, metavar="N", help="Its number. By default the hand in play."
        ),
    ] = None,
    reason: Reason = NO_REASON,
    as_json: Json = False,
) -> None:
    """Call off the hand in play, and restore the stacks (rule G7)."""
    async with open_operator(room) as staff:
        if hand is None:
            looked = await staff.tables.GetTable(GetTableRequest(table_id=table_id))
            hand = looked.snapshot.hand.start.number
        request = admin.VoidHandRequest(table_id=table_id, hand_number=hand, reason=reason)
        table = (await staff.admin.VoidHand(request)).table
    print_summary(table, as_json, f"Hand {hand} at {table.id} is void.")
