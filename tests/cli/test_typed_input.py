"""What operators type, through the commands."""

import asyncio
import json

import pytest
from typer.testing import CliRunner

from dealerd.api.v1.ledger_pb2 import Currency
from dealerd_services.cli.common.amounts import PLAY, BadAmount, implied_currency
from dealerd_services.cli.operating import tournament, wallet


@pytest.fixture
def run(room):
    async def invoke(app, *words):
        remote = ("--address", room.address, "--token", room.token("boss", "admin"))
        return await asyncio.to_thread(CliRunner().invoke, app, [*words, *remote])

    return invoke


def test_a_sign_names_the_currency_unless_two_share_it():
    currencies = [PLAY, *(Currency(code=code) for code in ("EUR", "USD", "CAD"))]
    for amounts, code in ((["20"], "PLAY"), (["1", "2 €"], "EUR"), (["US$5"], "USD")):
        assert implied_currency(amounts, currencies).code == code
    with pytest.raises(BadAmount, match="may be in USD or CAD"):
        implied_currency(["$5"], currencies)


async def test_a_deposit_with_a_sign_is_never_play_money(run, club):
    await run(wallet.app, "currency", "GBP", "--decimals", "2")
    player = club.unique("ann")
    assert "deposited 20.50 GBP" in (await run(wallet.app, "deposit", player, "£20,50")).stdout
    refused = await run(wallet.app, "deposit", player, "₹20")
    assert "is not an amount of PLAY" in str(refused.exception)


async def test_a_start_is_echoed_with_its_zone_and_a_bare_date_is_warned_of(run, club):
    async def create(start, *flags):
        words = ("create", club.unique("cup"), "--players", "6", "--game", "PLO8", *flags)
        return await run(tournament.app, *words, "--start", start)

    timed = await create("08.01.2037 20:00")
    assert "It starts on Thursday, 2037-01-08 20:00" in timed.stdout
    assert timed.stdout.split("20:00")[1][0] in "+-"
    assert not timed.stderr
    bare = await create("2037-01-08", "--json")
    assert "means midnight: 2037-01-08 00:00" in bare.stderr
    config = json.loads(bare.stdout)["config"]
    assert (config["game_id"], config["limit"]) == ("omaha-hi-lo", "pot_limit")
