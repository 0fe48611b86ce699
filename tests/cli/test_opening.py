"""Reopening, opening hours and templates in a real room, as an operator and players meet them."""

import contextlib
from datetime import UTC, datetime, timedelta

import pytest

from dealerd.api.v1.lobby_pb2 import WatchLobbyRequest
from dealerd.api.v1.table_service_pb2 import ListTablesRequest
from dealerd.api.v1.tables_pb2 import TABLE_STATUS_CLOSED
from dealerd_services.cli.common.lists import collect
from tests.support.club import refused
from tests.support.waiting import wait_until


async def test_the_same_clients_play_on_at_a_reopened_table(club, cli):
    game = await club.game(1000, 1000)
    await game.turn()
    await club.manage("CloseTable", game.id)
    first = await game.finish(folding=True)
    for seat in game.seats:
        await seat.wait_closed()
    assert f"{game.id} is open" in (await cli("table", "reopen", game.id)).stdout

    game.seats = [await player.sit(game.id, 1000) for player in game.players]
    game.listen(game.seats[0])
    await game.turn()
    await club.manage("CloseTable", game.id)
    second = await game.finish(folding=True)
    assert (first.summary.number, second.summary.number, second.verified) == (1, 2, True)


async def test_a_table_that_waits_for_its_hours(club, cli, tmp_path):
    table_id, file = club.unique("evening"), tmp_path / "tables.toml"
    day = datetime.now(UTC) + timedelta(days=3)
    declared = f'[[table]]\nid = "{table_id}"\ngame = "razz"\nstakes = "70/140"\n'
    file.write_text(f'{declared}hours = "{day:%A}s 7pm to 2am"\nzone = "asia/tokyo"')
    await cli("table", "apply", file)
    assert (await cli.json("table", "apply", file))["tables"] == {table_id: "unchanged"}

    listed = (await cli("table", "list", "--game", "razz")).stdout
    assert f"opens {day:%a %Y-%m-%d} 19:00+09:00 Asia/Tokyo" in listed
    ann = await club.player()
    with refused("TABLE_CLOSED", f"it opens on {day:%a %Y-%m-%d} at 19:00 Asia/Tokyo"):
        await ann.sit(table_id, 2000)
    for asked in (False, True):
        wanted = {"game_id": "razz", "include_scheduled": asked}
        async with contextlib.aclosing(ann.lobby(WatchLobbyRequest(**wanted))) as lobby:
            watched = await anext(lobby)
        for tables in (
            watched,
            await collect(ann.tables.ListTables, ListTablesRequest(**wanted), "tables"),
        ):
            assert (table_id in [table.id for table in tables]) == asked

    file.write_text(declared)
    assert (await cli.json("table", "apply", file))["tables"] == {table_id: "updated"}
    await ann.sit(table_id, 2000)
    await cli("table", "close", table_id)
    assert f"dealerd table reopen {table_id}" in (await cli("table", "apply", file)).stderr


@pytest.mark.long
async def test_a_twin_opens_takes_players_and_closes_with_its_template(club, cli):
    async def actions():
        listed = await cli.json("table", "actions", twin_id)
        return [(each["actor"], each["action"]) for each in listed["actions"]]

    async def is_closed():
        return (await club.snapshot(twin_id)).table.status == TABLE_STATUS_CLOSED

    table_id = club.unique("main")
    twin_id = f"{table_id}--twin2"
    await cli("table", "create", table_id, "--stakes", "5/10", "--seats", "2", "--max-tables", "2")
    *first, third = await club.players(3)
    for player in first:
        await (await player.sit(table_id, 1000)).sit_out()
    await wait_until(actions)
    seat = await third.sit(twin_id, 700)
    await cli("table", "close", table_id)
    assert await seat.wait_closed() == 700
    await wait_until(is_closed)
    assert await actions() == [("(room)", "close_table"), ("(room)", "create_table")]
    assert await club.problems(twin_id) == []
