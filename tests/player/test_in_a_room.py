"""The player service behind a table replica."""

import contextlib

import pytest

from dealerd.api.v1.wallet_pb2 import DepositRequest, GetBalanceRequest
from dealerd.runtime.auth import Caller
from dealerd.runtime.tokens import Role
from dealerd.runtime.visitors import MOST_WAITING, Visitors
from dealerd_services.local_room.ports import ReservedPorts
from dealerd_services.room_audit import audit_room
from dealerd_services.table.roster.reporter import Reporter
from tests.player.player_client import Players
from tests.support.club import Club, refused
from tests.support.in_process_room import InProcessRoom
from tests.support.waiting import wait_until


def player(name):
    return Caller(name, name, frozenset({Role.PLAYER}), 0)


@pytest.fixture
def open_room(keys, database_url, nats_url):
    return lambda **settings: InProcessRoom(keys, database_url, nats_url, **settings)


@pytest.fixture
def players_of(channel_to, token, keys):
    return lambda room: Players(channel_to(room.address), token, keys)


@pytest.mark.usefixtures("quick_polls")
async def test_a_room_turns_the_service_on_and_it_knows_everybody(open_room, players_of, sql):
    async with open_room(player_address=None) as room, Club(room) as club:
        with refused("NO_PLAYER_SERVICE", "DEALERD_PLAYER_ADDRESS") as off:
            await players_of(room).invite("dora")
        assert off.value.code.name == "UNIMPLEMENTED"
        game = await club.game(100, 100)
        await game.finish(folding=True)
        stored = {game.players[0].id: "P1", game.players[1].id: "P2", (await club.player()).id: ""}
        audit = await audit_room(club.staff)
        assert (audit.players, audit.problems) == (None, [])

    async with open_room() as room, Club(room) as club:
        players = players_of(room)

        async def knows(names, **filters):
            async def listed():
                return {each.id: each.name for each in await players.listed(**filters)} == names

            await wait_until(listed, names)

        await wait_until(lambda: sql.fetchval("SELECT due_at > now() FROM backfill"))
        await knows(stored)
        assert (await audit_room(club.staff)).players == 3

        funded = await club.player()
        async with Club(room) as own:
            reader = await own.client(room.token("reader", name="Rea"))
            await reader.wallet.GetBalance(GetBalanceRequest())
            gateway = await own.client(room.token("gateway", "auditor"))
            await gateway.watch(game.id)
            await gateway.attach(room.token("attached", name="Att")).watch(game.id)
            await (await own.client(room.token("watcher", name="Wat"))).watch(game.id)
            visitors = {"attached": "Att", "watcher": "Wat"}
            await knows(visitors, online=True)
        await knows({}, online=True)
        await knows(stored | visitors | {funded.id: "", "reader": "Rea"})


@pytest.mark.usefixtures("quick_polls")
async def test_a_link_keeps_an_id_of_which_the_service_has_not_heard(open_room, players_of, sql):
    async with open_room() as room, Club(room) as club:
        await wait_until(lambda: sql.fetchval("SELECT due_at > now() FROM backfill"))
        past_the_table = await club.client(room.token("boss", "admin"), room.addresses("wallet")[0])
        deposit = DepositRequest(player_id="Dora", currency="PLAY", amount=5, reason="test")
        await past_the_table.wallet.Deposit(deposit)
        players = players_of(room)
        assert await players.listed() == []

        device = await players.sign_in("dora")
        member = await club.client(device.caller.token)
        [balance] = (await member.wallet.GetBalance(GetBalanceRequest())).balances
        assert (member.id, balance.available) == ("Dora", 5)


async def test_reports_catch_up_after_an_outage_and_after_being_given_up(
    start_players, peer, cleanup, sql
):
    address = cleanup.enter_context(contextlib.closing(ReservedPorts())).reserve()
    visitors, service = Visitors(), peer("table", "player", address)
    reporter = Reporter(service, visitors)
    for name in ("stays", "leaves"):
        visitors.came(player(name))
    with refused("UNAVAILABLE"):
        await reporter.report()
    visitors.went("leaves")

    players = await start_players(listen=address)
    await service.channel.channel_ready()
    for _ in range(2):
        await reporter.report()
        await reporter.report()
        online = {each.id: each.online for each in await players.listed()}
        assert online == {"stays": True, "leaves": False}
        await sql.execute("UPDATE replicas SET alive_until = now()")


def test_visitors_are_counted_by_stream_and_kept_within_bounds():
    visitors = Visitors()
    visitors.came(player("unrecorded"))
    visitors.record()
    visitors.went("unrecorded")
    visitors.came(player("ann"))
    visitors.came(player("ann"))
    visitors.went("ann")
    assert visitors.online == visitors.moved == {"ann": "ann"}
    for number in range(MOST_WAITING + 10):
        visitors.came(player(str(number)))
        visitors.went(str(number))
    assert len(visitors.moved) < MOST_WAITING + 5
    assert visitors.has_lost_track
