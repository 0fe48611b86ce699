"""A tournament's clocks stop for our outages, and for nothing else."""

import asyncio
import time

import asyncpg
import pytest

from dealerd.api.v1 import tournaments_pb2 as pb
from dealerd.api.v1.seating_pb2 import ReadResultsRequest
from dealerd.api.v1.seating_pb2_grpc import SeatingServiceStub
from dealerd.api.v1.tables_pb2 import Timing
from dealerd.poker.tournament import Level, Structure
from dealerd.runtime.errors import Unavailable
from dealerd.runtime.ledger import LedgerClient
from dealerd_services.local_room.room import LocalRoom
from dealerd_services.tournament import store
from dealerd_services.tournament.director import commands
from dealerd_services.tournament.director.state import Standing
from dealerd_services.tournament.director.terms import Price, Rebuys
from tests.support.club import Club, passively
from tests.support.waiting import wait_until
from tests.support.web_watch import watch_through_web
from tests.tournament.calls import SLOW, create, send, view_of
from tests.tournament.paper_tournament import STACK, PaperTournament, terms_of
from tests.tournament.test_service import play_until_a_rebuy_is_offered, start_heads_up

OUTAGE_SECONDS = 8
WITH_A_BREAK = Structure(STACK, (Level(20, seconds=60, break_seconds=300), Level(40, seconds=60)))
REBUYS = Rebuys(Price(50, 5, STACK), levels=2, limit=2, decision_seconds=30)


def seconds_left(paper):
    return paper.tournament.ends_at - paper.now


def service_is_down(paper):
    paper.now += 1000


def a_table_is_stalled(paper):
    paper.let_pass(401, stalled=True)


def it_has_a_fault(paper):
    paper.change(lambda step: step.fault("a test"))
    paper.let_pass(401)
    paper.ask(commands.resume, "boss", reason="")


@pytest.mark.parametrize("outage", [service_is_down, a_table_is_stalled, it_has_a_fault])
def test_a_level_and_its_break_go_on_from_where_an_outage_stopped_them(outage):
    paper = PaperTournament(terms_of(2, 2, structure=WITH_A_BREAK)).fill()
    for on_break, whole in ((False, 60), (True, 300)):
        paper.let_pass(20)
        outage(paper)
        paper.let_pass(1)
        assert (paper.tournament.level, paper.tournament.on_break) == (1, on_break)
        assert whole - 24 <= seconds_left(paper) <= whole - 20
        paper.let_pass(whole - 20)
        if not on_break:
            paper.play(1).settle()
    assert paper.tournament.level == 2


def test_a_command_that_comes_first_after_an_outage_finds_the_clock_stopped():
    terms = terms_of(3, 3, structure=WITH_A_BREAK, start_time=5, late_registration_levels=1)
    paper = PaperTournament(terms)
    for player in "ab":
        paper.ask(commands.register, player, name="")
    paper.settle().let_pass(14)
    service_is_down(paper)
    paper.ask(commands.register, "late", name="")
    service_is_down(paper)
    paper.ask(commands.pause, "boss", reason="")
    service_is_down(paper)
    paper.ask(commands.resume, "boss", reason="")
    assert (paper.settle().sizes(), seconds_left(paper)) == ([3], 50)


def test_a_rebuy_decision_starts_afresh():
    paper = PaperTournament(terms_of(6, 6, rebuys=REBUYS)).fill().play(1, busts=1).settle()
    [busted] = [each.number for each in paper.tournament.entries.values() if not each.stack]
    paper.let_pass(20)
    paper.let_pass(100, stalled=True)
    paper.let_pass(29)
    assert paper.tournament.entries[busted].standing is Standing.REBUY_OFFERED
    paper.let_pass(1)
    assert paper.tournament.entries[busted].standing is Standing.OUT


def test_other_tables_play_on_through_an_outage_until_they_offer_a_rebuy():
    paper = PaperTournament(terms_of(12, 6, rebuys=REBUYS)).fill()
    paper.let_pass(100, stalled=True)
    assert paper.play(1).settle().dealing() == [1, 2]
    paper.play(1, busts=1).let_pass(100, stalled=True)
    assert paper.settle().dealing() == [2]
    paper.let_pass(30)
    assert paper.settle().dealing() == [1, 2]


def test_a_level_that_the_release_began_meanwhile_gets_no_longer_than_it_is():
    paper = PaperTournament(terms_of(2, 2, structure=WITH_A_BREAK)).fill()
    paper.running_at -= 86_400
    paper.change()
    assert seconds_left(paper) == 60


async def start(club):
    """A tournament of two, whose player to act takes their time. Gives id, players, tables."""
    slow = Timing(action_seconds=600)
    name = await create(club, max_players=2, structure=SLOW, timing=slow)
    players = await club.players(2)
    for player in players:
        await send(player, "Register", name)
    tables = [await player.follow(name) for player in players]
    await wait_until(lambda: any(table.prompt for table in tables))
    return name, players, tables


async def test_the_service_notes_that_tables_run_and_gives_back_a_gap(own_club, sql, peer):
    name, *_ = await start(own_club)
    table = peer("tournament", "table", own_club.room.address)

    async def stalled():
        request = ReadResultsRequest(tournament_id=name)
        return (await table.call(SeatingServiceStub(table.channel).ReadResults, request)).stalled

    def column(which):
        return sql.fetchval(f"SELECT {which} FROM tournaments WHERE id = $1", name)

    async def is_seen_running():
        return await column("running_at") > noted

    noted = time.time()
    await wait_until(is_seen_running)
    assert not await stalled()
    await sql.execute("UPDATE tables.lobby SET frozen = true")
    assert await stalled()

    # As if it had begun 1,000 s ago, and had run for 100 of them.
    async with sql.transaction():
        locked = await sql.fetchval("SELECT state FROM tournaments FOR UPDATE")
        tournament = store.TOURNAMENT.decode(locked)
        tournament.ends_at = time.time() + 2600
        await sql.execute(
            "UPDATE tournaments SET version = version + 1, state = $1, running_at = $2",
            store.TOURNAMENT.encode(tournament),
            time.time() - 900,
        )

    async def clock_is_put_back():
        return (await view_of(own_club.staff, name)).tournament.clock.seconds_left > 2600

    await wait_until(clock_is_put_back)
    assert 3450 < (await view_of(own_club.staff, name)).tournament.clock.seconds_left <= 3500
    await send(own_club.staff, "PauseTournament", name, reason="test")
    assert await column("running_at") is None


async def ends_at(room):
    connection = await asyncpg.connect(room.database_url)
    state = await connection.fetchval("SELECT state FROM tournaments.tournaments")
    await connection.close()
    return store.TOURNAMENT.decode(state).ends_at


@pytest.mark.long
async def test_a_rebuy_that_waits_for_the_wallet_stops_the_clock(own_club, monkeypatch):
    async def wallet_is_down(*_):
        raise Unavailable("the wallet is down")

    rebuy = pb.RebuyTerms(cost=70, levels=1, decision_seconds=600)
    name, players, seats = await start_heads_up(own_club, rebuy=rebuy)
    loser = await play_until_a_rebuy_is_offered(name, players, seats)
    before = await ends_at(own_club.room)
    monkeypatch.setattr(LedgerClient, "post", wallet_is_down)
    buying = asyncio.ensure_future(send(loser, "Rebuy", name))

    async def is_given_back():
        return await ends_at(own_club.room) >= before + 3

    await wait_until(is_given_back)
    buying.cancel()
    await asyncio.gather(buying, return_exceptions=True)


@pytest.mark.long
@pytest.mark.parametrize("service", ["tournament", "postgres", "table", "dealer", "nats", "web"])
async def test_an_outage_of_a_real_process_stops_the_clock(service):
    replicas = {"table": 2 if service == "nats" else 1}
    async with LocalRoom(fast=True, replicas=replicas) as room, Club(room) as club:
        name, players, tables = await start(club)
        await watch_through_web(room, players[0].id, tournamentId=name)
        before = await ends_at(room)
        await room.process(service).stop(kill=service != "postgres")
        if service == "dealer":
            for _ in ("call", "check"):
                await passively(await wait_until(lambda: next((t for t in tables if t.prompt), 0)))
        await asyncio.sleep(OUTAGE_SECONDS)
        await room.process(service).start()

        async def is_given_back():
            return await ends_at(room) >= before + 3

        await wait_until(is_given_back)
