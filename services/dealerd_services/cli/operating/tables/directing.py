"""The commands that direct a table: pause, resume, close, reopen, pay out, kick and void."""

from collections.abc import Callable
from typing import Annotated

import typer

from dealerd.api.v1 import admin_pb2 as admin
from dealerd.api.v1.table_service_pb2 import GetTableRequest
from dealerd.client import InvalidArgument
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


@reaches_room
async def close(
    room: RoomConnection,
    table_id: TableId,
    until_next_opening: Annotated[
        bool, typer.Option("--until-next-opening", help="Let its hours open it next time.")
    ] = False,
    reason: Reason = NO_REASON,
    as_json: Json = False,
) -> None:
    """Finish this hand, cash everyone out, and stay closed until `reopen`."""
    request = admin.CloseTableRequest(
        table_id=table_id, reason=reason, until_next_opening=until_next_opening
    )
    async with open_operator(room) as staff:
        if until_next_opening:
            # A replica of 0.1.0 would drop the field, and close the table until `reopen`.
            table = (await staff.tables.GetTable(GetTableRequest(table_id=table_id))).snapshot.table
            if not table.config.hours:
                raise InvalidArgument(f"{table_id} has no hours that would open it again")
        print_summary((await staff.admin.CloseTable(request)).table, as_json)


@reaches_room
async def reopen(
    room: RoomConnection,
    table_id: TableId,
    keep_hours: Annotated[
        bool, typer.Option("--keep-hours", help="Outside its hours, wait for them.")
    ] = False,
    reason: Reason = NO_REASON,
    as_json: Json = False,
) -> None:
    """Open a closed table again, with its settings, invitations and hand numbers."""
    request = admin.ReopenTableRequest(table_id=table_id, reason=reason, keep_hours=keep_hours)
    async with open_operator(room) as staff:
        print_summary((await staff.admin.ReopenTable(request)).table, as_json)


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
