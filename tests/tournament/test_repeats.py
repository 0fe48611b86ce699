"""A repeated command gets its first answer, a refusal too."""

import time

import pytest

from dealerd.api.v1 import wallet_pb2
from tests.support.club import FUNDS, refused
from tests.tournament.calls import config_of, create, listed, send, view_of


async def test_a_register_refused_as_full_stays_refused_when_a_place_comes_free(club):
    name = await create(club, max_players=2, start_time={"seconds": int(time.time()) + 3600})
    one, two, late = await club.players(3)
    for player in (one, two):
        await send(player, "Register", name)
    with refused("TOURNAMENT_FULL") as first:
        await send(late, "Register", name, request_id="in")
    await send(two, "Unregister", name)

    with refused("TOURNAMENT_FULL") as again:
        await send(late, "Register", name, request_id="in")
    assert again.value.to_refusal() == first.value.to_refusal()
    with refused("REQUEST_ID_REUSED"):
        await send(late, "Unregister", name, request_id="in")
    assert await club.balance(late) == FUNDS

    await send(late, "Register", name, request_id="second")
    assert await club.balance(late) == FUNDS - 110


@pytest.mark.parametrize("method", ["Unregister", "Rebuy", "DeclineRebuy", "AddOn"])
async def test_a_command_refused_before_the_entry_stays_refused_after_it(club, method):
    name, player = await create(club), await club.player()
    with refused("NOT_REGISTERED"):
        await send(player, method, name, request_id="early")
    await send(player, "Register", name)
    with refused("NOT_REGISTERED"):
        await send(player, method, name, request_id="early")


async def test_an_admins_refused_commands_stay_refused(club):
    name, staff = await create(club), club.staff
    with refused("TOO_FEW_PLAYERS"):
        await send(staff, "StartTournament", name, request_id="start")
    for method in ("PauseTournament", "ResumeTournament"):
        with refused("WRONG_STAGE"):
            await send(staff, method, name, request_id=method)

    for player in await club.players(2):
        await send(player, "Register", name)
    with refused("TOO_FEW_PLAYERS"):
        await send(staff, "StartTournament", name, request_id="start")
    await send(staff, "StartTournament", name)
    for method in ("PauseTournament", "ResumeTournament"):
        with refused("WRONG_STAGE"):
            await send(staff, method, name, request_id=method)
    await send(staff, "CancelTournament", name, reason="test")


async def test_a_register_that_came_before_the_tournament_stays_refused(club):
    name, player = club.unique("event"), await club.player()
    with refused("TOURNAMENT_NOT_FOUND"):
        await send(player, "Register", name, request_id="early")
    await send(club.staff, "CreateTournament", name, config=config_of())
    with refused("TOURNAMENT_NOT_FOUND"):
        await send(player, "Register", name, request_id="early")
    assert await club.balance(player) == FUNDS


async def test_creating_is_repeated_and_so_are_its_refusals(own_club):
    def create_as(request_id, **config):
        fields = {"request_id": request_id, "config": config_of(**config)}
        return send(own_club.staff, "CreateTournament", "cup", **fields)

    with refused("UNKNOWN_CURRENCY"):
        await create_as("early", currency="BEANS")
    beans = wallet_pb2.CreateCurrencyRequest(currency={"code": "BEANS"}, reason="test")
    await own_club.staff.wallet.CreateCurrency(beans)
    with refused("UNKNOWN_CURRENCY"):
        await create_as("early", currency="BEANS")
    with refused("REQUEST_ID_REUSED"):
        await create_as("early")

    assert await create_as("first") == await create_as("first")
    for _ in range(2):
        with refused("TOURNAMENT_EXISTS"):
            await create_as("second")
    with refused("REQUEST_ID_REUSED"):
        await send(own_club.staff, "CancelTournament", "cup", request_id="second", reason="test")
    assert (await view_of(own_club.staff, "cup")).tournament.registration_open


async def test_a_refusal_takes_no_place_in_a_page_of_the_players_tournaments(club):
    refusing, entered = sorted([await create(club), await create(club)])
    player = await club.player()
    with refused("NOT_REGISTERED"):
        await send(player, "Unregister", refusing)
    await send(player, "Register", entered)
    assert await listed(player, mine=True, page_size=1) == [entered]
