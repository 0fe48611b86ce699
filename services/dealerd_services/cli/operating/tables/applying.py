"""`dealerd table apply`: bring tables into line with a file."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from dealerd.api.v1 import admin_pb2 as admin
from dealerd.api.v1.table_service_pb2 import GetTableRequest
from dealerd.api.v1.tables_pb2 import TABLE_STATUS_CLOSED, TABLE_STATUS_CLOSING
from dealerd.client import NotFound, Player, Refused
from dealerd_services.cli.common.clients import open_operator
from dealerd_services.cli.common.connection import RoomConnection, reaches_room
from dealerd_services.cli.common.lists import currencies_of
from dealerd_services.cli.common.options import NO_REASON, Json, Reason
from dealerd_services.cli.common.output import (
    print_json,
    print_table,
)
from dealerd_services.cli.config_files.table import DeclaredTable, read_tables
from dealerd_services.cli.operating.tables.arguments import find_players
from dealerd_services.cli.operating.tables.invitations import invited_to


@reaches_room
async def apply(
    room: RoomConnection,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="TOML, with a table array.")],
    exact_id: Annotated[
        bool, typer.Option("--exact-id", help="The invited players are named by id, not by handle.")
    ] = False,
    reason: Reason = NO_REASON,
    as_json: Json = False,
) -> None:
    """Open the tables that a file declares, and bring those that exist into line with it.

    Applying it again changes nothing. Tables that it leaves out are left alone.
    """
    outcomes = {}
    failed = False
    async with open_operator(room) as staff:
        for table in read_tables(file, await currencies_of(staff)):
            try:
                if table.invited:
                    table = replace(
                        table, invited=await find_players(room, table.invited, exact_id)
                    )
                outcomes[table.table_id] = await _apply(staff, table, reason)
            except Refused as refused:
                outcomes[table.table_id], failed = f"refused: {refused}", True
    if as_json:
        print_json({"tables": outcomes})
    else:
        print_table(("Table", "Outcome"), outcomes.items())
    raise typer.Exit(int(failed))


async def _apply(staff: Player, table: DeclaredTable, reason: str) -> str:
    fields: dict[str, Any] = {"table_id": table.table_id, "reason": reason}
    try:
        before = (await staff.tables.GetTable(GetTableRequest(table_id=table.table_id))).snapshot
    except NotFound:
        await staff.admin.CreateTable(admin.CreateTableRequest(config=table.config, **fields))
        outcome = "created"
    else:
        if before.table.status in (TABLE_STATUS_CLOSING, TABLE_STATUS_CLOSED):
            return "closed, and left so"
        after = await staff.admin.UpdateTable(
            admin.UpdateTableRequest(config=table.config, **fields)
        )
        outcome = "unchanged" if after.table.config == before.table.config else "updated"
        if before.table.config.invitation_only and not table.config.invitation_only:
            outcome = "updated, and open to all"
    if table.invited is not None:
        invited = set(await invited_to(staff, table.table_id))
        for player_id in (*sorted(invited - table.invited), *sorted(table.invited - invited)):
            await staff.admin.InvitePlayer(
                admin.InvitePlayerRequest(
                    player_id=player_id, revoke=player_id in invited, **fields
                )
            )
            outcome = outcome.replace("unchanged", "updated")
    return outcome
