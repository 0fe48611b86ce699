"""`dealerd table create`: open one table from flags."""

from typing import Annotated

import typer

from dealerd.api.v1 import admin_pb2 as admin
from dealerd_services.cli.common.clients import open_operator
from dealerd_services.cli.common.connection import RoomConnection, reaches_room
from dealerd_services.cli.common.game_options import Options, read_options
from dealerd_services.cli.common.lists import currencies_of
from dealerd_services.cli.common.options import NO_REASON, Json, Reason, text_option
from dealerd_services.cli.common.output import warn
from dealerd_services.cli.config_files.reader import ConfigReader
from dealerd_services.cli.config_files.table import KEYS, declared_table
from dealerd_services.cli.operating.tables.arguments import TableId
from dealerd_services.cli.operating.tables.summary import print_summary
from dealerd_services.cli.operating.tables.upgrade_check import check_room_knows


@reaches_room
async def create(
    room: RoomConnection,
    table_id: TableId,
    stakes: Annotated[
        str | None, text_option("A/B", "The blinds; at fixed limit, the small and big bet.")
    ] = None,
    game: Annotated[str | None, text_option("ID", "The game. By default holdem.")] = None,
    games: Annotated[
        list[str] | None, text_option("LIST", "A mix, such as 'holdem, plo, razz 4/8'. Repeatable.")
    ] = None,
    rotation: Annotated[
        str | None, text_option("in-order|dealers-choice", "Of --games. By default in order.")
    ] = None,
    limit: Annotated[str | None, text_option("nl|pl|fl", "By default the game's own.")] = None,
    name: Annotated[str | None, text_option("TEXT", "The name in the lobby.")] = None,
    seats: Annotated[str | None, text_option("N", "By default 6.")] = None,
    currency: Annotated[str, text_option("CODE", "The currency.")] = "PLAY",
    ante: Annotated[str | None, text_option("AMOUNT", "The ante.")] = None,
    min_buy_in: Annotated[str | None, text_option("AMOUNT", "By default 40 big blinds.")] = None,
    max_buy_in: Annotated[str | None, text_option("AMOUNT", "By default 100; 0 for none.")] = None,
    rake: Annotated[str | None, text_option("PERCENT", "Such as 5%.")] = None,
    rake_cap: Annotated[
        str | None, text_option("AMOUNT", "The most from one hand. By default no cap.")
    ] = None,
    rake_caps: Annotated[
        list[str] | None,
        text_option("PLAYERS=AMOUNT", "A lower cap with up to so many players. Repeatable."),
    ] = None,
    hand_cap: Annotated[
        str | None, text_option("AMOUNT", "The most that one hand can cost a player.")
    ] = None,
    private: Annotated[bool, typer.Option("--private", help="By invitation only.")] = False,
    hours: Annotated[
        list[str] | None, text_option("PERIOD", "Such as 'Fri 19:00-02:00'. Repeatable.")
    ] = None,
    zone: Annotated[str | None, text_option("NAME", "Of the hours, such as Europe/Berlin.")] = None,
    max_tables: Annotated[
        str | None, text_option("N", "Open a twin when all are full, up to this many tables.")
    ] = None,
    options: Options = None,
    timing: Annotated[
        list[str] | None,
        text_option("NAME=TIME", "A clock, such as action_seconds=30. Repeatable."),
    ] = None,
    bomb_pot_every: Annotated[str | None, text_option("N", "Every Nth hand is a bomb pot.")] = None,
    bomb_pot_ante: Annotated[str | None, text_option("AMOUNT", "What each pays for it.")] = None,
    bomb_pot_boards: Annotated[str | None, text_option("1|2", "By default 1.")] = None,
    reason: Reason = NO_REASON,
    as_json: Json = False,
) -> None:
    """Open a table. `dealerd table apply` opens many from a file."""
    bomb_pot = {"every": bomb_pot_every, "ante": bomb_pot_ante, "boards": bomb_pot_boards}
    values = {
        "id": table_id,
        "name": name,
        "game": game,
        "games": games or None,
        "rotation": rotation,
        "limit": limit,
        "stakes": stakes,
        "seats": seats,
        "currency": currency,
        "ante": ante,
        "private": private,
        "min_buy_in": min_buy_in,
        "max_buy_in": max_buy_in,
        "rake": rake,
        "rake_cap": rake_cap,
        "rake_caps": read_options(rake_caps, "--rake-caps"),
        "hand_cap": hand_cap,
        "hours": hours or None,
        "zone": zone,
        "max_tables": max_tables,
        "options": read_options(options),
        "timing": read_options(timing),
        "bomb_pot": {key: text for key, text in bomb_pot.items() if text is not None} or None,
    }
    async with open_operator(room) as staff:
        table = declared_table(ConfigReader(values, KEYS), await currencies_of(staff))
        for sentence in table.warnings:
            warn(sentence)
        request = admin.CreateTableRequest(
            table_id=table.table_id, config=table.config, reason=reason
        )
        await check_room_knows(staff, request)
        print_summary((await staff.admin.CreateTable(request)).table, as_json)
