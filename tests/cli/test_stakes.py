"""Caps and straddles, as an operator writes them and is told of them."""

import asyncio
import json

import pytest

from dealerd.api.v1.ledger_pb2 import Currency
from dealerd.client.bots import play_hands
from dealerd.runtime.errors import InvalidArgument
from dealerd_services.cli.config_files.table import read_tables
from tests.support.commands import dealerd

TABLE = '[[table]]\nid = "main"\ncurrency = "EUR"\nstakes = "0.50/1"\nrake = "5%"\n'


def declared(tmp_path, lines):
    (tmp_path / "t.toml").write_text(TABLE + lines)
    return read_tables(tmp_path / "t.toml", [Currency(code="EUR", decimal_places=2)])[0].config


@pytest.mark.parametrize("cap", ["hand_cap = 20", 'options = {hand-cap = "20 EUR"}'])
def test_caps_are_in_the_tables_currency(tmp_path, cap):
    config = declared(tmp_path, f"rake_caps = {{2 = 0.50, 4 = 2}}\n{cap}")
    assert (config.rake.caps, config.options) == ({2: 50, 4: 200}, {"hand_cap": "2000"})


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("rake_caps = 3", "rake_caps: this must be a table"),
        ("rake_caps = {1 = 1}", "from 2 to 10"),
        ('rake_caps = {"3-4" = 2, "5+" = 3}', "with at most 4 players"),
        ("rake_caps = {2 = 0}", "above 0"),
        ("rake_caps = {2 = 0.001}", "rake_caps: 2"),
        ("rake_caps = {2 = 4}\nrake_cap = 3", "rake_cap must be at least 4"),
        ("hand_cap = 1.50", "hand_cap must be at least 2"),
        ("hand_cap = 20\noptions = {hand_cap = 20}", "given twice"),
    ],
)
def test_a_cap_that_cannot_be_meant_is_refused_with_its_cause(tmp_path, lines, words):
    with pytest.raises(InvalidArgument, match=words):
        declared(tmp_path, lines)


async def test_create_sets_them_and_list_and_show_tell_of_them(cli, club):
    table_id = club.unique("capped")
    flags = "--stakes 5/10 --rake 5% --rake-cap 30 --rake-caps 2=10 --rake-caps 4=20 --hand-cap 200"
    flags += " --option straddle=on --option button-straddle=yes --option restraddles=2"
    await cli("table", "create", table_id, *flags.split())
    shown = (await cli("table", "show", table_id)).stdout
    assert "(cap 200, button straddle, 2 re-straddles)" in shown
    assert "rake 5% up to 30 (10 with 2 players, 20 with 3-4 players)" in shown
    assert "cap 200" in (await cli("table", "list")).stdout
    config = json.loads((await cli("table", "show", table_id, "--json")).stdout)["table"]["config"]
    assert config["rake"]["caps"] == {"2": 10, "4": 20}


@pytest.mark.long
async def test_a_person_straddles_from_the_button_among_bots(room, club, cleanup):
    options = {"straddle": "on", "button_straddle": "on", "restraddles": "1", "hand_cap": "40"}
    table_id = await club.table(options=options, timing={"pause_seconds": 0.05})
    cleanup.push_async_callback(club.manage, "CloseTable", table_id)
    cleanup.callback(asyncio.create_task(play_hands(await club.players(3), table_id, None)).cancel)
    name = club.unique("person")
    arguments = ("play", table_id, "--data", room.data, "--name", name, "--hands", 9)
    done = await dealerd(*arguments, "--restraddle-up-to", "lots")
    assert (done.returncode > 0, "--restraddle-up-to" in done.stderr) == (True, True)
    done = await dealerd(*arguments, "--button-straddle", stdin="c\n" * 200)
    assert (done.returncode, done.stderr) == (0, "")
    for words in ("5/10, cap 40", f"{name} posts a straddle, 20", "reaches the cap", "Verified"):
        assert words in done.stdout
