"""An outage of the web service costs those who came through it nothing, within bounds."""

import pytest
from prometheus_client import REGISTRY

from dealerd.api.v1 import events_pb2 as events
from dealerd.runtime.database import open_database
from dealerd.runtime.settings import DatabaseSettings
from dealerd_services.local_room.room import LocalRoom
from dealerd_services.table.play import commands
from dealerd_services.table.play.timeouts import LONGEST_WEB_WAIT_SECONDS
from dealerd_services.table.replica.web_outages import WebOutages
from tests.support.club import Club, told
from tests.support.waiting import wait_until
from tests.support.web_watch import watch_through_web
from tests.table.test_clocks import about, bank

CLOCKS = {"action_seconds": 20, "time_bank_seconds": 30, "disconnect_grace_seconds": 0}
# At a table in memory, only the player in this seat has come through the web service.
BROWSER, OTHER = 1, 2


@pytest.mark.parametrize("seconds", [5, 40, 300])
def test_g6_it_costs_neither_the_turn_nor_the_time_bank(memory_table, seconds):
    table = memory_table(**CLOCKS)
    table.play_until_turn_of(BROWSER)
    prompt_id = table.prompt().id
    table.web.fail(table.now + 1, seconds)
    table.let_pass(seconds + 20)
    assert table.prompt().id == prompt_id
    table.play_until_turn_of(OTHER)
    table.play_until_turn_of(BROWSER)
    assert (bank(table), table.told("timed_out")) == (about(30), [])

    asked = table.now
    table.let_time_out(BROWSER)
    assert table.now - asked == about(50)


def test_it_excuses_nobody_else(memory_table):
    table = memory_table(**CLOCKS)
    table.play_until_turn_of(OTHER)
    asked = table.now
    table.web.fail(asked, 300)
    table.let_time_out(OTHER)
    assert table.now - asked == about(50)


def test_no_run_of_outages_holds_a_decision_for_ever(memory_table):
    table = memory_table(**CLOCKS)
    table.play_until_turn_of(BROWSER)
    asked = table.now
    for minute in range(100):
        table.web.fail(asked + 60 * minute, 30)
    table.let_time_out(BROWSER)
    assert LONGEST_WEB_WAIT_SECONDS < table.now - asked < LONGEST_WEB_WAIT_SECONDS + 101


def test_the_deal_waits_for_the_cut_of_a_player_who_is_cut_off(memory_table):
    table = memory_table(players=0, cut_seconds=2)
    table.web.fail(table.now, 60)
    table.ledger.balances["player", "p1"] = 1000
    table.ask("p1", commands.Sit, "p1", 1000, BROWSER, commands.Preferences(), b"s" * 32)
    table.sit("p2", 1000)
    table.let_pass(59)
    assert table.snapshot().hand.cutting
    table.let_pass(6)
    assert not table.snapshot().hand.cutting


@pytest.mark.parametrize("held", [False, True])
def test_a_seat_is_not_lost_to_absence_until_its_player_could_have_come_back(memory_table, held):
    table = memory_table(players=0, seats=2, seat_hold_seconds=60, absence_seconds=60)
    table.manage(commands.Pause)
    if held:
        for player in ("p2", "p3"):
            table.sit(player, 500)
        table.ask("p1", commands.JoinWaitlist, "p1")
        table.ask("p3", commands.Leave)
    else:
        table.sit("p1", 500)
        table.ask("p1", commands.SitOut)

    def absentees():
        left = table.told("player_left")
        return [each.player_id for each in left if each.cause == events.LEAVE_CAUSE_ABSENT]

    table.web.fail(table.now + 10, 200)
    table.let_pass(229)
    assert absentees() == []
    table.let_pass(25)
    assert absentees() == ["p1"]


async def test_only_a_replica_that_falls_silent_is_an_outage_and_not_for_ever(database_url):
    settings = DatabaseSettings(database_url=database_url)
    async with open_database(settings, "tables", "dealerd_services.table") as pool:

        async def cut_off(**silences):
            """As a table replica finds it that has only just started."""
            web = WebOutages(pool)
            await pool.execute("DELETE FROM web_replicas")
            for name, seconds in silences.items():
                await web.take_report(name)
                earlier = "SET reported_at = reported_at - $2 * interval '1 s' WHERE id = $1"
                await pool.execute(f"UPDATE web_replicas {earlier}", name, seconds)
            await web.look()
            return {
                (player, table)
                for player in ("ann", "bob", "direct")
                for table, tournament in (("main", ""), ("other", ""), ("cup--1", "cup"))
                if web.cut_off_since(1, player, table, tournament)
            }

        await WebOutages(pool).note_watch("ann", "main")
        await WebOutages(pool).note_watch("bob", "")
        came_through = {("ann", "main"), ("bob", "cup--1")}
        up = -3600  # It stays fresh, however slow this test is.
        assert await cut_off() == await cut_off(a=up) == set()
        assert await cut_off(a=up, b=4) == came_through
        assert await cut_off(a=up, b=30) == set()
        assert REGISTRY.get_sample_value("dealerd_web_down") == 0
        assert await cut_off(a=300, b=30) == came_through
        assert await cut_off(a=LONGEST_WEB_WAIT_SECONDS + 1) == set()
        assert REGISTRY.get_sample_value("dealerd_web_down") == 1

        await pool.execute("UPDATE web_watches SET opened_at = now() - interval '25 hours'")
        assert await cut_off(a=30) == set()
        await WebOutages(pool).note_watch("cat", "main")
        assert await pool.fetchval("SELECT array_agg(player_id) FROM web_watches") == ["cat"]


@pytest.mark.long
async def test_a_killed_web_service_times_nobody_out_until_it_is_back():
    async with LocalRoom(fast=True) as room, Club(room) as club:
        timing = {"action_seconds": 8, "time_bank_seconds": 0, "disconnect_grace_seconds": 0}
        table_id = await club.table(paused=True, timing=timing)
        players = await club.players(2)
        table, _ = [await player.sit(table_id, 1000) for player in players]
        updates = []
        table.on_update(updates.append)
        for player in players:
            await watch_through_web(room, player.id, tableId=table_id)
        await room.process("web").stop(kill=True)
        await club.manage("ResumeTable", table_id)

        def clocks():
            return [turn for update in updates for turn in update.turns.turns]

        await wait_until(lambda: len(clocks()) >= 2)
        assert (len({turn.prompt_id for turn in clocks()}), told(updates, "timed_out")) == (1, [])
        await room.process("web").start()
        await wait_until(lambda: told(updates, "timed_out"), seconds=90)
