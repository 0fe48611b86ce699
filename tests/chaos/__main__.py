"""Kills, stops and restarts a real room's processes while bots play, and then checks every chip."""

import argparse
import asyncio
import contextlib
import itertools
import os
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from random import Random

os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
os.environ.setdefault("GRPC_VERBOSITY", "NONE")

from dealerd.api.v1.tables_pb2 import Rake
from dealerd_services.local_room.room import LocalRoom
from dealerd_services.room_audit import audit_room
from tests.chaos import judge
from tests.chaos.crowd import Records, Regular, hold_tournaments, meddle
from tests.chaos.faults import Faults
from tests.support.club import Club
from tests.support.proxy import Proxy
from tests.support.waiting import wait_until

GAMES = ("holdem", "omaha-hi-lo", "horse", "anaconda", "jacks-or-better", "trees")
SEATS = 5
TIMING = {"action_seconds": 20, "pause_seconds": 0.05, "cut_seconds": 30}
TARGET_SECONDS = {"kill table": 5, "drain table": 1}


async def play_goes_on(records, fault):
    now = time.monotonic()
    await wait_until(
        lambda: all(times[-1] > now for times in records.actions.values()),
        f"every table to play on after {fault}",
        seconds=60,
    )


async def strike(room, faults, records, count):
    """Gives, for each kind of fault, the longest that any table went without an action."""
    stalls = defaultdict(list)
    decks = itertools.chain.from_iterable(iter(faults.deck, None))
    for number, (name, fault) in enumerate(itertools.islice(decks, count), 1):
        started = time.monotonic()
        await fault()
        await room.ready()
        await play_goes_on(records, name)
        stall = max(
            later - earlier
            for times in records.actions.values()
            for earlier, later in itertools.pairwise([started, *(t for t in times if t > started)])
        )
        stalls[name].append(stall)
        print(f"{number:4}  {name:<18} longest wait {stall:4.1f} s", flush=True)
    return stalls


async def evening(room, club, proxies, count, rng, only):
    records, over = Records(), asyncio.Event()
    tables = [
        await club.table(
            game,
            seats=SEATS,
            timing=TIMING,
            rake=Rake(basis_points=500, cap=30),
            min_buy_in=400,
            max_buy_in=3000,
        )
        for game in GAMES
    ]
    spectator = await club.player(funds=0)
    for table_id in tables:
        records.spectate(await spectator.watch(table_id))
    through = ",".join(proxy.address for proxy in proxies)
    players = await club.players(SEATS * len(tables) + 8, address=through)
    async with asyncio.TaskGroup() as tasks:
        for player, table_id in zip(players, tables * SEATS, strict=False):
            tasks.create_task(Regular(player, table_id, records, rng, over).play())
        tasks.create_task(meddle(club, tables, rng, over))
        tasks.create_task(hold_tournaments(club, players[-8:], records, over))
        await wait_until(lambda: len(records.actions) == len(tables))
        stalls = await strike(room, Faults(room, proxies, rng, only), records, count)
        assert (await audit_room(club.staff)).problems == []
        over.set()
    for table_id in tables:
        sequence = (await club.snapshot(table_id)).sequence
        await wait_until(lambda: records.updates[table_id][-1].sequence >= sequence)  # noqa: B023
    summaries = judge.check_updates(records)
    await judge.check_cards(records, summaries)
    verdicts = judge.check_verdicts(records)
    await judge.check_money(club, players, records, summaries)
    hands = await judge.check_jetstream(club)
    voids = sum(summary.voided for summary in summaries.values())
    print(
        f"\n{count} faults, {hands:,} hands ({voids} void), {len(records.tournaments)} tournaments"
    )
    print(f"and {len(records.acknowledged):,} acknowledged cash actions: every check holds.")
    print("Players' verdicts:", ", ".join(f"{n:,} {kind}" for kind, n in verdicts.most_common()))
    return stalls


async def main(count, seed, only, data):
    async with contextlib.AsyncExitStack() as stack, asyncio.timeout(120 + 20 * count):
        room = await stack.enter_async_context(LocalRoom(data, replicas=2))
        proxies = [await stack.enter_async_context(Proxy(address)) for address in room.addresses()]
        club = await stack.enter_async_context(Club(room))
        stalls = await evening(room, club, proxies, count, Random(seed), only)
    for name, target in TARGET_SECONDS.items():
        if times := stalls[name]:
            figures = f"median {statistics.median(times):.1f} s, longest {max(times):.1f} s"
            print(f"{name}: {figures}, target {target} s")


parser = argparse.ArgumentParser(prog="make chaos ARGS=", description=__doc__)
parser.add_argument("--faults", type=int, default=104)
parser.add_argument("--seed", type=int, default=0, help="of the faults and the players' choices")
parser.add_argument("--only", metavar="FAULT", help="one kind, such as 'stale owner'")
parser.add_argument("--data", type=Path, help="keep the room and its logs in this new folder")
arguments = parser.parse_args()
with tempfile.TemporaryDirectory(prefix="dealerd-chaos-") as folder:
    asyncio.run(
        main(arguments.faults, arguments.seed, arguments.only, arguments.data or Path(folder))
    )
