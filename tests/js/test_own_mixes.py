"""The JavaScript rules and reducer at a table's own mix, held to the Python ones."""

import asyncio
import json
from pathlib import Path
from random import Random

import pytest

from dealerd.poker import Stakes
from dealerd_services.table.play.config import rotation_of
from tests.js.node import node_serving
from tests.js.recording import RecordingTable
from tests.js.scripted_hands import camel_case, plain, terms_of
from tests.js.test_poker import sizes
from tests.js.test_reducers import check
from tests.support.mixes import choose, mix_settings, mix_table, random_mix
from tests.support.tools import ROOT, run
from tests.table.test_own_mixes import update

SIZES = [camel_case(name) for name in Stakes.__struct_fields__]


@pytest.fixture(scope="module")
def node():
    with node_serving(Path(__file__).with_name("poker.js")) as call:
        yield call


@sizes(20, 300)
def test_a_mix_gives_the_same_games_and_stakes(node, count):
    for seed in range(count):
        config = random_mix(Random(seed), 6)
        games = rotation_of(config).games
        found = json.loads(node("rules", [terms_of(config, rules) for rules in games]))
        for rules, theirs in zip(games, found, strict=True):
            assert isinstance(theirs, dict), (config, theirs)
            for name in ("game", "limit", "forced", *SIZES):
                assert theirs[name] == plain(rules)[name], config


@pytest.mark.parametrize(
    "change", [{"rotation": "ROTATION_BY_LOT"}, {"games": [{"gameId": "new-game"}] * 2}]
)
def test_a_mix_of_a_newer_room_is_unknown_and_not_wrong(node, change):
    config = random_mix(Random(0), 6)
    table, started = terms_of(config, rotation_of(config).games[0])
    assert json.loads(node("rules", [(table | change, started)])) == ["UnknownRules"]


@pytest.mark.long
def test_both_reducers_and_the_snapshots_agree_on_choices_and_the_next_game():
    with mix_table("holdem, razz", hands=2, choice=True, table=RecordingTable) as table:
        table.finish(folding=True)
        choose(table, "p2", "razz")
        table.finish(folding=True)
        table.start()
        choose(table, "p2", "")
        update(table, "holdem")
        table.finish(folding=True)
        with node_serving(Path(__file__).with_name("reducers.js")) as reducers:
            check(reducers, table)


CHOOSING = """
import { Client, Table } from "dealerd";
const [baseUrl, token, tableId] = process.argv.slice(1);
const table = new Table(new Client({ baseUrl, token }), { tableId });
await table.sit(1000);
await table.chooseGame("razz");
const stop = new AbortController();
await table.watch({ signal: stop.signal, onChange: () => stop.abort() }).catch(() => {});
console.log(table.seat.chosenGame.gameId, table.state.nextGame.game.gameId);
"""


@pytest.mark.long
async def test_a_program_chooses_through_the_gateway(room, club, cleanup):
    table_id = await club.table("mix", **mix_settings("holdem, razz", choice=True))
    cleanup.push_async_callback(club.manage, "CloseTable", table_id)
    arguments = (room.web, room.token((await club.player()).id), table_id)
    script = ("--input-type=module", "--eval", CHOOSING)
    output = await asyncio.to_thread(run, "node", *script, *arguments, cwd=ROOT / "libs/js")
    assert output.split() == ["razz", "razz"]
