"""Tournaments through the real services."""

import asyncio
import json
import time

import pytest

from dealerd.api.v1 import tournament_service_pb2 as api
from dealerd.api.v1 import tournaments_pb2 as pb
from dealerd.api.v1.tables_pb2 import Timing
from dealerd.client.bots import Bot, Tally, enter_tournament
from tests.support.club import FUNDS, refused
from tests.support.commands import dealerd
from tests.support.http import fetch
from tests.support.waiting import wait_until

QUICK = pb.BlindStructure(starting_stack=500, levels=[pb.BlindLevel(big_blind=50, hands=2)])
SLOW = pb.BlindStructure(starting_stack=500, levels=[pb.BlindLevel(big_blind=10, seconds=3600)])


async def create(club, **config):
    config = pb.TournamentConfig(
        **{"game_id": "holdem", "buy_in": 100, "fee": 10, "structure": QUICK} | config
    )
    name = club.unique("event")
    await club.staff.tournaments.CreateTournament(
        api.CreateTournamentRequest(tournament_id=name, config=config)
    )
    return name


def send(caller, method, name, **fields):
    return getattr(caller.tournaments, method)(
        getattr(api, f"{method}Request")(tournament_id=name, **fields)
    )


async def last_view(club, name):
    return [view async for view in club.staff.standings(name)][-1]


@pytest.mark.parametrize("game", ["holdem", "eight-game", "anaconda"])
async def test_players_are_followed_from_table_to_table_and_paid(room, club, game):
    name = await create(club, game_id=game, max_players=11, table_seats=3, guarantee=1207)
    players, tally, visited = await club.players(11), Tally(), set()
    bots = [await enter_tournament(player, name, tally=tally) for player in players]
    for bot in bots:
        bot.table.on_snapshot(
            lambda snapshot, bot=bot: visited.add((bot.player.id, snapshot.table.id))
        )
    await asyncio.gather(*(bot.play() for bot in bots))

    view = await last_view(club, name)
    prizes = {entry.player_id: entry.prize for entry in view.standings}
    assert (list(view.tournament.prizes), sum(prizes.values())) == ([604, 362, 241], 1207)
    assert [await club.balance(each) for each in players] == [
        FUNDS - 110 + prizes[each.id] for each in players
    ]
    assert (tally.problems, tally.verified, view.standings[0].stack) == ([], tally.hands, 5500)
    assert visited
    audit = await club.staff.tournaments.AuditTournaments(
        api.AuditTournamentsRequest(tournament_ids=[name])
    )
    assert audit.problems == []
    assert b'wakes_total{cause="jetstream"}' in (await fetch(room.process("tournament").metrics))[2]


async def test_registration_charges_once_and_refunds_exactly(club):
    name = await create(club, max_players=3)
    player, pauper = await club.player(), await club.player(funds=109)
    first = await send(player, "Register", name, request_id="in")
    assert await send(player, "Register", name, request_id="in") == first
    with refused("ALREADY_REGISTERED"):
        await send(player, "Register", name)
    with refused("INSUFFICIENT_FUNDS"):
        await send(pauper, "Register", name)
    with refused("TOO_FEW_PLAYERS"):
        await send(club.staff, "StartTournament", name)
    assert (await club.balance(player), await club.balance(pauper)) == (FUNDS - 110, 109)
    await send(player, "Unregister", name)
    await send(player, "Register", name, request_id="in")
    assert (
        await club.balance(player),
        (await send(player, "GetTournament", name)).view.standings,
    ) == (FUNDS, [])


async def test_cancelling_in_mid_hand_refunds_entries_rebuys_and_add_ons(club):
    terms = {
        "rebuy": pb.RebuyTerms(cost=70, fee=7, levels=1),
        "add_on": pb.AddOnTerms(cost=30, level=1, chips=99),
    }
    name = await create(club, max_players=2, structure=SLOW, **terms)
    players = await club.players(2)
    seats = [await player.follow(name) for player in players]
    await asyncio.gather(*(send(player, "Register", name) for player in players))

    async def somebody_is_out_of_chips():
        for seat in seats:
            if prompt := seat.prompt:
                await (
                    seat.raise_to(prompt.raise_to.max)
                    if prompt.HasField("raise_to")
                    else seat.call()
                )
        view = (await send(club.staff, "GetTournament", name)).view
        return [
            each.player_id
            for each in view.standings
            if each.status == pb.ENTRY_STATUS_REBUY_OFFERED
        ]

    [loser] = await wait_until(somebody_is_out_of_chips)
    player = next(each for each in players if each.id == loser)
    assert (await send(player, "Rebuy", name)).entry.stack == 500
    assert (await send(player, "AddOn", name)).entry.stack == 599
    with refused("NOT_ON_SALE"):
        await send(player, "AddOn", name)
    assert await club.balance(player) == FUNDS - 217
    await send(club.staff, "CancelTournament", name, reason="fire drill")
    assert (await last_view(club, name)).tournament.status == pb.TOURNAMENT_STATUS_CANCELLED
    assert [await club.balance(each) for each in players] == [FUNDS, FUNDS]
    assert [await seat.wait_closed() >= 0 for seat in seats] == [True, True]


async def test_a_player_who_reconnects_has_one_entry_and_an_absent_one_is_blinded_away(room, club):
    hurried = Timing(action_seconds=0.3, time_bank_seconds=0, disconnect_grace_seconds=0)
    name = await create(club, max_players=3, timing=hurried)
    present, flaky, absent = await club.players(3)
    playing = asyncio.create_task((await enter_tournament(present, name)).play())
    table = await flaky.follow(name)
    for player in (flaky, absent):
        await send(player, "Register", name)
    await table.wait_until(lambda: table.prompt)
    await flaky.close()
    again = await club.client(room.token(flaky.id))
    await asyncio.gather(playing, Bot(again, await again.follow(name)).play())
    view = await last_view(club, name)
    assert sorted(each.player_id for each in view.standings) == sorted(
        each.id for each in (present, flaky, absent)
    )
    assert [each.place for each in view.standings] in ([1, 2, 3], [1, 2, 2])


async def test_a_scheduled_start_late_entry_and_a_repeating_sit_and_go(club):
    name = await create(
        club,
        max_players=9,
        structure=SLOW,
        late_registration_levels=1,
        start_time={"seconds": int(time.time()) + 4},
    )
    one, two, late = await club.players(3)
    await asyncio.gather(send(one, "Register", name), send(two, "Register", name))
    async for view in club.staff.standings(name):
        if view.tournament.status == pb.TOURNAMENT_STATUS_RUNNING:
            break
    assert (view.tournament.clock.number, view.tournament.clock.seconds_left > 3000) == (1, True)
    assert (await send(late, "Register", name)).entry.table_id == f"{name}--1"
    # Its absent players would be dealt in for the rest of the room's life.
    await send(club.staff, "CancelTournament", name, reason="test")

    series = await create(club, max_players=2, repeat=True)
    await asyncio.gather(send(one, "Register", series), send(two, "Register", series))
    assert (await send(late, "GetTournament", f"{series}--2")).view.tournament.registration_open


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({"payout_basis_points": [6000, 3000]}, "add up to 90%"),
        ({"payout_basis_points": [2000] * 5}, "5 places are paid"),
        (
            {"structure": {"starting_stack": 10, "levels": [{"big_blind": 20, "hands": 1}]}},
            "starting stack",
        ),
        ({"structure": {"starting_stack": 99, "levels": [{"big_blind": 20}]}}, "level 1"),
        ({"structure_id": "turbo"}, "not both"),
        ({"game_id": "razz", "table_seats": 9}, "seats 2 to 8"),
        ({"re_entries": 1}, "late_registration_levels"),
    ],
)
async def test_an_impossible_tournament_is_refused_by_name(club, config, words):
    with refused("BAD_TOURNAMENT", words):
        await create(club, max_players=4, **config)


@pytest.mark.long
@pytest.mark.parametrize("players", [27, 1000])
async def test_the_demo_plays_a_tournament_to_its_end(players):
    done = await dealerd("demo", "--tournament", "--players", players, "--json", seconds=900)
    assert done.returncode == 0, done.stderr
    facts = json.loads(done.stdout)
    assert (facts["ledger_balanced"], len({each["player"] for each in facts["places"]})) == (
        True,
        players,
    )
    assert sum(each["prize"] for each in facts["places"]) == facts["prize_pool"] == 100 * players
