"""Reopening, opening hours and templates in a real room, as an operator and players meet them."""

import asyncio
import contextlib
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from dealerd.api.v1.lobby_pb2 import WatchLobbyRequest
from dealerd.api.v1.table_service_pb2 import ListTablesRequest
from dealerd.api.v1.tables_pb2 import TABLE_STATUS_CLOSED, Preferences
from dealerd.client import NotFound
from dealerd_services.bot_host import BotHost
from dealerd_services.cli.common.lists import collect
from dealerd_services.cli.operating import demo_tables
from dealerd_services.cli.playing import hours_notices
from dealerd_services.cli.playing.limit_notices import LimitNotices
from dealerd_services.cli.playing.lobby import choose_place
from dealerd_services.cli.playing.play import _Visit
from dealerd_services.cli.playing.table_loop import TableLoop
from dealerd_services.local_room.keyfiles import SIGNING_KEY
from tests.support.club import refused, table_config
from tests.support.waiting import wait_until


def screen_of(lines):
    return SimpleNamespace(tell=lambda told, style="": lines.extend(told))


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


async def test_a_closing_that_was_held_back_does_not_end_a_later_seat(club):
    """A seat releases all that the stream's delayed spectator had yet to see."""
    table_id, (spectator, ann) = await club.table(), await club.players(2)
    watched = await spectator.watch(table_id)
    delayed = table_config("holdem", timing={"spectator_delay_seconds": 600})
    await club.manage("UpdateTable", table_id, config=delayed)
    await club.manage("CloseTable", table_id)
    await club.manage("ReopenTable", table_id)
    table = await spectator.attach(club.room.token(ann.id)).sit(table_id, 1000)
    assert (watched.closed, table.closed, table.seat.stack) == (True, False, 1000)
    await club.manage("CloseTable", table_id)
    assert await table.wait_closed() == 1000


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


async def test_a_person_is_told_when_the_table_closes_and_opens(club, monkeypatch):
    async def play(table, lines):
        screen = screen_of(lines)
        await TableLoop(ann, table, screen, keyboard, LimitNotices(ann, screen), hands=1).run()

    async def list_ours(request):
        listed = await collect(ann.tables.ListTables, request, "tables")
        return SimpleNamespace(tables=[table for table in listed if table.id == table_id])

    today, ann = datetime.now(UTC), await club.player()
    closing, opening = today + timedelta(days=2), today + timedelta(days=6)
    hours = [f"{today - timedelta(days=1):%a}-{today + timedelta(days=1):%a}"]
    table_id = await club.table("badugi", hours=hours, zone="UTC")
    keyboard, seated, watching = SimpleNamespace(is_terminal=False), [], []
    monkeypatch.setattr(hours_notices, "_WARNING_SECONDS", 3 * 24 * 3600)
    playing = asyncio.create_task(play(await ann.sit(table_id, 1000), seated))
    await wait_until(lambda: any("cashes everyone out" in line for line in seated))
    assert f"The table closes {closing:%a %Y-%m-%d} 00:00+00:00." in seated

    await club.manage("CloseTable", table_id, until_next_opening=True)
    await playing
    opens = f"opens {opening:%a %Y-%m-%d} 00:00+00:00"
    assert f"The table {opens}." in seated
    await play(await ann.watch(table_id), watching)
    assert watching[-2:] == ["The table is closed", f"The table {opens}."]
    lobby = SimpleNamespace(tables=SimpleNamespace(ListTables=list_ours))
    with refused("NOT_FOUND", f"no table is open now: {table_id} {opens}"):
        await choose_place(lobby, screen_of([]), keyboard, "badugi", False)
    await club.manage("CloseTable", table_id)


@pytest.mark.long
async def test_the_demos_bots_come_back_to_a_reopened_table(room, club, cleanup, monkeypatch):
    async def seats_taken(count):
        with contextlib.suppress(NotFound):
            return (await club.snapshot(game_id)).table.seats_taken == count

    game_id, looks = "five-card-stud", []
    host = BotHost(club.staff, room.folder.keys[SIGNING_KEY])

    async def hosting():
        looks.append(None)
        await demo_tables._host_table(host, game_id, 0)

    monkeypatch.setattr(demo_tables, "_RETRY_SECONDS", 0.05)
    cleanup.push_async_callback(club.manage, "CloseTable", game_id)
    cleanup.callback(asyncio.create_task(demo_tables._keep_running("it", hosting)).cancel)
    await wait_until(lambda: seats_taken(3))
    await club.manage("CloseTable", game_id)
    await wait_until(lambda: len(looks) > 2)
    await club.manage("ReopenTable", game_id)
    await wait_until(lambda: seats_taken(3))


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

    async def points_to_twin():
        with refused("TABLE_FULL") as raised:
            await third.sit(table_id, 700)
        return raised.value.metadata

    await wait_until(points_to_twin)
    lines, info = [], (await club.snapshot(table_id)).table
    visit = _Visit(None, third, screen_of(lines), None, None, None, is_guest=False)
    waiting = asyncio.create_task(visit.play_cash(info, None, Preferences()))
    await wait_until(lambda: any(f"`dealerd play {twin_id}`" in line for line in lines))
    waiting.cancel()
    seat = await third.sit(twin_id, 700)
    await cli("table", "close", table_id)
    assert await seat.wait_closed() == 700
    await wait_until(is_closed)
    assert await actions() == [("(room)", "close_table"), ("(room)", "create_table")]
    assert await club.problems(twin_id) == []
