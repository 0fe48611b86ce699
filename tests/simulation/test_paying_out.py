"""A pay-out in the middle of play, while calls are lost and owners crash."""

import asyncio
from collections import Counter
from random import Random

import pytest

from dealerd.api.v1.events_pb2 import HandSummary
from dealerd.runtime.errors import Refused
from dealerd_services.table import formats
from dealerd_services.table.play import commands
from tests.simulation.clock import FakeTimeLoop
from tests.simulation.people import Admin, Player
from tests.simulation.room import Room
from tests.simulation.scenario import check_verdicts, random_config

DEPOSITS = {f"p{number}": 1000 for number in range(4)}


async def evening(rng):
    room, done = Room(rng, DEPOSITS, None), asyncio.Event()
    room.format, room.network.trouble = formats.NEWEST, rng.choice([0.05, 0.2])
    admin = Admin(room, "admin", "t")
    await admin.send(commands.Create(*admin.signed(), "", random_config(rng)))
    async with asyncio.TaskGroup() as tasks:
        crashes = tasks.create_task(room.lose_owners())
        for name in DEPOSITS:
            tasks.create_task(Player(room, name, "t").live(done))
        await asyncio.sleep(rng.uniform(0.5, 12))
        assert not isinstance(await admin.send(commands.PayOut("admin", "why")), Refused)
        paid = room.ledger.balances.copy()
        await asyncio.sleep(6)
        crashes.cancel()
        room.calm_down()
        done.set()
    assert room.ledger.balances == paid, "something was posted afterwards"
    return room


def simulate(seed):
    with asyncio.Runner(loop_factory=FakeTimeLoop) as runner:
        room = runner.run(evening(Random(seed)))
    table, results = room.database.tables["t"], Counter(DEPOSITS)
    for hand in table.hands:
        for player in HandSummary.FromString(hand.summary).players:
            results[player.player_id] += player.finishing_stack - player.starting_stack
    assert {name: room.ledger.balances["player", name] for name in DEPOSITS} == results, seed
    assert (table.listing.closed, table.listing.busy) == (True, False), seed
    assert all(first.answer is not None for first in table.requests.values()), seed
    journal = {n: room.sealer.open_entry("t", n, blob) for n, blob in table.entries.items()}
    check_verdicts(room, "t", journal)


@pytest.mark.parametrize("seeds", [range(3), pytest.param(range(3, 60), marks=pytest.mark.long)])
def test_everyone_gets_their_deposit_and_the_results_of_all_finished_hands(seeds):
    for seed in seeds:
        simulate(seed)
