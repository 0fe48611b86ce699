"""What operators type, through the commands."""

import asyncio
import json
import re

import pytest
from typer.testing import CliRunner

from dealerd.api.v1.ledger_pb2 import Currency
from dealerd.runtime.errors import InvalidArgument
from dealerd_services.cli.common.amounts import PLAY, BadAmount, implied_currency
from dealerd_services.cli.config_files.reader import ConfigReader
from dealerd_services.cli.config_files.table import KEYS, declared_table
from dealerd_services.cli.operating import hands, tournament, wallet
from dealerd_services.cli.playing import bots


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


@pytest.mark.parametrize("command", ["list", "export"])
async def test_the_period_of_hands_is_echoed_beside_the_output(run, command):
    said = await run(hands.app, command, "--from", "08.01.2037", "--until", "9 Jan 2037 8pm")
    assert re.search(r"from 2037-01-08 00:00[+-].* until 2037-01-09 20:00[+-]", said.stderr)
    assert "2037" not in said.stdout


async def test_bots_read_a_games_short_name(run):
    refused = await run(bots.app, "--game", "PLO", "--limit", "nl")
    assert "'PLO' is played pl" in str(refused.exception)


async def test_a_tournament_is_told_why_it_cannot_list_games(run, tmp_path):
    (path := tmp_path / "cup.toml").write_text('games = ["holdem", "razz"]\nplayers = 6')
    refused = await run(tournament.app, "create", "cup", "--file", str(path))
    assert "games is for cash tables: a tournament" in str(refused.exception)


def test_a_comma_is_not_decimal_in_one_blind_and_thousands_in_the_other():
    def blinds(text):
        reader = ConfigReader({"id": "t", "currency": "TND", "stakes": text}, KEYS)
        stakes = declared_table(reader, [Currency(code="TND", decimal_places=3)]).config.stakes
        return stakes.small_blind, stakes.big_blind

    assert blinds("0,500/1") == (500, 1000)
    assert blinds("500/1,000") == (500_000, 1_000_000)
    with pytest.raises(InvalidArgument, match=r"stakes .* ambiguous"):
        blinds("0,500/1,000")
