"""`dealerd table list`, `show` and `games`."""

import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from dealerd.api.v1.lobby_pb2 import WatchLobbyRequest
from dealerd.api.v1.table_service_pb2 import GetTableRequest, ListGamesRequest, ListTablesRequest
from dealerd.api.v1.tables_pb2 import TableInfo
from dealerd.client import InvalidArgument
from dealerd.formats.story import format_chips
from dealerd_services.cli.common.bomb_pot_words import bomb_pot_words
from dealerd_services.cli.common.clients import open_operator, open_patient_operator
from dealerd_services.cli.common.connection import RoomConnection, reaches_room
from dealerd_services.cli.common.game_names import game_id
from dealerd_services.cli.common.game_words import next_game_words
from dealerd_services.cli.common.ids import slug, trimmed
from dealerd_services.cli.common.lists import collect
from dealerd_services.cli.common.opening_words import next_change
from dealerd_services.cli.common.options import Json, text_option
from dealerd_services.cli.common.output import (
    plain,
    print_json,
    print_json_line,
    print_table,
    say,
)
from dealerd_services.cli.common.players import (
    player_labels,
    resolve_player,
)
from dealerd_services.cli.operating.tables.arguments import TableId
from dealerd_services.cli.operating.tables.invitations import invited_to
from dealerd_services.cli.operating.tables.summary import game_of, print_summary


@reaches_room
async def list_tables(
    room: RoomConnection,
    game: Annotated[str, text_option("ID", "Only this game.")] = "",
    mixes: Annotated[
        bool, typer.Option("--mixes", help="Also the mixes that have --game.")
    ] = False,
    tournament: Annotated[str, text_option("ID", "This tournament's tables instead.")] = "",
    player: Annotated[
        str, text_option("PLAYER", "Only where this player sits or waits, in a tournament too.")
    ] = "",
    closed: Annotated[
        bool, typer.Option("--all", help="Also closed tables that no hours will open.")
    ] = False,
    follow: Annotated[
        bool, typer.Option("--follow", help="Then print each change, until Ctrl-C.")
    ] = False,
    as_json: Json = False,
) -> None:
    """List the tables, with their live figures."""
    if follow and closed:
        raise InvalidArgument("--follow drops a table when it closes, so it goes with no --all")
    request = ListTablesRequest(
        game_id=game_id(game),
        include_mixes=mixes,
        tournament_id=slug(tournament),
        include_closed=closed,
        include_scheduled=True,
        player_id=await resolve_player(room, trimmed(player)),
    )
    if follow:
        await _follow(room, request, as_json)
        return
    async with open_operator(room) as staff:
        tables = await collect(staff.tables.ListTables, request, "tables")
    if as_json:
        print_json({"tables": tables})
    else:
        _print_tables(tables)


async def _follow(room: RoomConnection, wanted: ListTablesRequest, as_json: bool) -> None:
    request = WatchLobbyRequest(
        game_id=wanted.game_id,
        include_mixes=wanted.include_mixes,
        tournament_id=wanted.tournament_id,
        player_id=wanted.player_id,
        include_scheduled=True,
    )
    known: dict[str, TableInfo] = {}
    async with open_patient_operator(room) as staff:
        async for tables in staff.lobby(request):
            changed = [table for table in tables if table != known.get(table.id)]
            removed = sorted(known.keys() - {table.id for table in tables})
            known = {table.id: table for table in tables}
            if as_json:
                print_json_line({"tables": changed, "removed_table_ids": removed})
                continue
            if changed or not removed:
                _print_tables(changed)
            for table_id in removed:
                say(f"{table_id} has left the list.")
            sys.stdout.flush()


def _print_tables(tables: Sequence[TableInfo]) -> None:
    heads = ("Table", "Game", "Currency", "Status", "Seats", "Waiting", "Hands", "Pot", "Name")
    changes = [next_change(table) for table in tables]
    if any(changes):
        rows = [(*_row(table), change) for table, change in zip(tables, changes, strict=True)]
        print_table((*heads, "Next"), rows, right=heads[4:8])
    else:
        print_table(heads, map(_row, tables), right=heads[4:8])


def _row(table: TableInfo) -> tuple[object, ...]:
    config = table.config
    status = plain(table)["status"] + (", private" if config.invitation_only else "")
    pot = format_chips(table.average_pot, table.currency_decimals)
    seats = f"{table.seats_taken}/{config.seats}"
    return (
        table.id,
        game_of(table) + bomb_pot_words(table),
        config.currency,
        status,
        seats,
        table.waiting,
        table.hands,
        pot,
        config.name,
    )


@reaches_room
async def show(room: RoomConnection, table_id: TableId, as_json: Json = False) -> None:
    """Show who sits at a table, who waits and who is invited."""
    async with open_operator(room) as staff:
        snapshot = (await staff.tables.GetTable(GetTableRequest(table_id=table_id))).snapshot
        invited = await invited_to(staff, table_id)
    if as_json:
        print_json({**plain(snapshot), "invited": invited})
        return
    print_summary(snapshot.table, as_json)
    if snapshot.HasField("hand"):
        say(f"Hand {snapshot.hand.start.number} is in play.")
    decimals = snapshot.table.currency_decimals
    seated = [seat.player_id for seat in snapshot.seats]
    labels = await player_labels(room, [*seated, *snapshot.waitlist, *invited])
    if snapshot.HasField("next_game"):
        chooser = [seat for seat in snapshot.seats if seat.seat == snapshot.next_game.chooser_seat]
        say(next_game_words(snapshot.next_game, labels[chooser[0].player_id] if chooser else ""))
    rows = [
        (
            seat.seat,
            labels[seat.player_id],
            seat.name,
            format_chips(seat.stack, decimals),
            plain(seat)["status"],
        )
        for seat in snapshot.seats
    ]
    print_table(("Seat", "Player", "Name", "Stack", "Status"), rows, right=("Seat", "Stack"))
    if snapshot.waitlist:
        say(f"Waiting: {', '.join(labels[each] for each in snapshot.waitlist)}")
    if invited:
        say(f"Invited: {', '.join(labels[each] for each in invited)}")


@reaches_room
async def games(room: RoomConnection, as_json: Json = False) -> None:
    """List the games, with their seats and options."""
    async with open_operator(room) as staff:
        listed = await staff.tables.ListGames(ListGamesRequest())
    if as_json:
        print_json(listed)
        return
    rows = [
        (game.id, game.name, f"2-{game.max_seats}", ", ".join(each.name for each in game.options))
        for game in listed.games
    ]
    print_table(("Game", "Name", "Seats", "Options"), rows)
