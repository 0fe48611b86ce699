"""Rolls a released room to today's code during play, by the steps in docs/operations.md.

The release's Python runs this, so `dealerd`, `dealerd_services`, `tests.chaos` and
`tests.support` are the release's here. Arguments: today's Python, and a folder to work in.
"""

import asyncio
import json
import os
import sys
import time
from pathlib import Path
from random import Random

import asyncpg
import msgspec
import pytest

from dealerd.api.v1.tables_pb2 import TABLE_STATUS_CLOSED, Rake
from dealerd.api.v1.tournament_service_pb2 import CancelTournamentRequest
from dealerd.client import Refused
from dealerd.client.bots import play_hands
from dealerd_services.cli.audit import audit_room
from dealerd_services.cli.house import NO_BRAKES
from dealerd_services.cli.room.room import LocalRoom
from tests.chaos import judge
from tests.chaos.crowd import Records, Regular
from tests.stored.recorder import Recorder
from tests.support.waiting import wait_until
from tests.upgrade import events
from tests.upgrade.fleet import PATIENCE_SECONDS, Fleet, ShardedClub
from tests.upgrade.play import LongHand, RebuyTournament
from tests.upgrade.repeats import BUY_IN, Repeats

REPLICAS = {"table": 2, "tournament": 2, "wallet": 2, "dealer": 2, "evaluator": 1}
# On a busy machine a short lease runs out, and a released replica might not get another.
SETTINGS = {**NO_BRAKES, "DEALERD_LEASE_SECONDS": "15"}
TIMING = {"action_seconds": 600, "pause_seconds": 0.2, "cut_seconds": 60}
LONG_HANDS = ("holdem", "anaconda", "badugi", "horse")
REGULARS_GAMES = ("omaha-hi-lo", "trees")
STARTED = time.monotonic()


def say(text):
    print(f"{time.monotonic() - STARTED:5.1f} s  {text}", flush=True)


class Evening:
    def __init__(self, fleet, club, recorder, folder):
        self.fleet = fleet
        self.club = club
        self.recorder = recorder
        self.folder = folder
        self.records = Records()
        self.repeats = Repeats(fleet, club)
        self.tournament = RebuyTournament(club)
        self.over = asyncio.Event()
        self.long_hands = []
        self.busy_tables = []
        self.players = []

    async def begin(self, tasks):
        club, rng = self.club, Random(0)
        for game in REGULARS_GAMES:
            table_id = await self._busy_table(game, rake=Rake(basis_points=500, cap=30))
            for player in await club.players(3):
                self.players.append(player)
                regular = Regular(player, table_id, self.records, rng, self.over)
                tasks.create_task(regular.play())
        self.bots_table = await self._busy_table("eight-game")
        bots = play_hands(await club.players(3), self.bots_table, None, think_seconds=0.1)
        self.bots = tasks.create_task(bots)
        await self.tournament.start(tasks)
        for game in LONG_HANDS:
            await self.deal_long_hand(game)

    async def _busy_table(self, game, **config):
        table_id = await self.club.table(
            game, seats=3, timing=TIMING, min_buy_in=400, max_buy_in=3000, **config
        )
        self.records.spectate(await self.club.staff.watch(table_id))
        self.busy_tables.append(table_id)
        return table_id

    async def deal_long_hand(self, game):
        hand = await LongHand.deal(self.club, self.records, game)
        self.long_hands.append(hand)
        self.players += hand.game.players

    async def play_on(self):
        now = time.monotonic()
        for hand in self.long_hands:
            await hand.play_on()

        def all_have_acted():
            times = [self.records.actions[table_id] for table_id in self.busy_tables]
            return all(each and each[-1] > now for each in times)

        await wait_until(all_have_acted, "every table to play on", seconds=PATIENCE_SECONDS)

    async def exercise(self):
        """All that must work before, during and after the roll."""
        await self.repeats.send_new()
        await self.repeats.send_again()
        await self.play_on()
        assert (await audit_room(self.club.staff)).problems == []

    async def keep_stored(self):
        """For the test, which holds it to the released schema."""
        (self.folder / "overlap").write_bytes(msgspec.msgpack.encode(await self.recorder.kinds()))

    async def end(self, tasks):
        club = self.club
        finishing = tasks.create_task(self.tournament.finish())
        self.over.set()
        await club.manage("CloseTable", self.bots_table)
        for hand in self.long_hands:
            await hand.finish()
            await club.manage("CloseTable", hand.game.id)
        for table_id in self.repeats.tables:
            await club.manage("CloseTable", table_id)
            if number := (await club.snapshot(table_id)).hand.start.number:
                await club.manage("VoidHand", table_id, hand_number=number)
        for name in self.repeats.tournaments:
            request = CancelTournamentRequest(tournament_id=name, reason="test")
            await club.staff.tournaments.CancelTournament(request)
        self.records.tournaments.append(await finishing)
        self.records.bought.update({player.id: BUY_IN for player in self.repeats.seated})
        self.players += self.repeats.seated + self.tournament.players

    async def judge(self):
        club, records, room = self.club, self.records, self.fleet.room
        for table_id in (*records.updates, *self.repeats.tables):
            await self._close(table_id)
        summaries = judge.check_updates(records)
        await judge.check_cards(records, summaries)
        assert not any(summary.voided for summary in summaries.values())
        for tally in (self.bots.result(), self.tournament.tally):
            assert (tally.problems, tally.verified) == ([], tally.hands)
            assert tally.hands
        await judge.check_money(club, self.players, records, summaries)
        hands = await judge.check_jetstream(club)
        await events.check_notices(room, self.recorder.database, records)
        await events.check_ledger_events(room, self.recorder.database, club, self.players)
        say(f"{hands} hands and {len(records.acknowledged)} acknowledged actions stand")

    async def _close(self, table_id):
        async def closed():
            snapshot = await self.club.snapshot(table_id)
            seen = self.records.updates.get(table_id, [snapshot])[-1].sequence
            return snapshot.table.status == TABLE_STATUS_CLOSED and seen == snapshot.sequence

        await self.club.manage("CloseTable", table_id)
        await wait_until(closed, f"{table_id} to close")


async def check_newer_tournament_is_left(evening, state):
    """Each version is sent a command for a row of a later format, which is also due."""
    database, room = evening.recorder.database, evening.fleet.room
    await database.execute(
        "INSERT INTO tournaments.tournaments VALUES ('newer', 1, false, 0, $1)", state
    )
    request = CancelTournamentRequest(tournament_id="newer", reason="test")
    for address in room.addresses("tournament"):
        staff = await evening.club.client(room.token("boss", "admin"), address, retry_seconds=0)
        with pytest.raises(Refused) as raised:
            await staff.tournaments.CancelTournament(request)
        assert raised.value.reason in ("INTERNAL", "UNAVAILABLE")
    row = await database.fetchrow(
        "DELETE FROM tournaments.tournaments WHERE id = 'newer' RETURNING version, state"
    )
    assert tuple(row) == (1, state)


async def check_release_cannot_join(database):
    """As a released replica does that wakes after its lease has run out."""
    with pytest.raises(asyncpg.RaiseError, match="knows only 1"):
        await database.execute("INSERT INTO tables.replicas VALUES ('late', now(), false)")


async def check_new_settings(evening, due):
    """The first replica of each service is today's, and the second is until the roll ends."""
    room = evening.fleet.room
    tables, tournaments = room.addresses("table"), room.addresses("tournament")
    arguments = (room.token("boss", "admin"), evening.folder, due, tables[0], tournaments[0])
    process = await asyncio.create_subprocess_exec(
        *(room.process("table", 0).command[0], "-m", "tests.upgrade.new_settings"),
        *(*arguments, tables[1]),
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONPATH": ""},
    )
    assert await process.wait() == 0


def is_about_newer_tournament(line):
    return json.loads(line)["service"] == "tournament" and any(
        error in line for error in ("invalid opcode", "run the newer dealerd")
    )


async def roll(evening):
    fleet, club = evening.fleet, evening.club
    await evening.exercise()
    await evening.tournament.have_a_rebuy()
    say("the release plays")

    for service in REPLICAS:
        await fleet.replace(service, 0)
    for shards in await fleet.shares():
        with club.on_shards(shards):
            await evening.deal_long_hand("holdem")
    await evening.exercise()
    await evening.tournament.have_a_rebuy()
    todays = await club.client(fleet.room.token("boss", "admin"), fleet.room.address)
    for hand in evening.long_hands[-2:]:
        await hand.choose_quietly(todays)
        assert await hand.ask_to_show(1), "a quiet fact was stored while the release ran"
    await check_new_settings(evening, "UPGRADE_INCOMPLETE")
    say("both versions play")

    newer = fleet.room.process("table", 0)
    await newer.stop()
    await fleet.shares(replicas=1)
    await evening.play_on()
    await newer.start()
    await evening.repeats.send_again()
    await evening.keep_stored()
    say("tables have moved back to the release, and on again")

    assert not fleet.errors(), fleet.errors()
    await check_newer_tournament_is_left(evening, (evening.folder / "newer").read_bytes())
    for service, replicas in REPLICAS.items():
        if service in ("table", "wallet"):
            await fleet.check_release_cannot_start(service, 1)
        if replicas > 1:
            await fleet.replace(service, 1)
    await evening.exercise()
    for hand in evening.long_hands[-2:]:
        assert not await hand.ask_to_show(2), "the tables keep to the released format"
    await check_release_cannot_join(evening.recorder.database)
    await check_new_settings(evening, "OK")
    say("today's code plays")


async def main(todays_python, folder):
    async with (
        asyncio.timeout(600),
        LocalRoom(folder / "room", services=REPLICAS, replicas=REPLICAS, env=SETTINGS) as room,
        Recorder(room) as recorder,
        ShardedClub(room) as club,
    ):
        say("the release is up")
        fleet = Fleet(room, recorder.database, todays_python)
        evening = Evening(fleet, club, recorder, folder)
        async with asyncio.TaskGroup() as tasks:
            await evening.begin(tasks)
            await roll(evening)
            await evening.end(tasks)
        await evening.judge()
        errors = [line for line in fleet.errors() if not is_about_newer_tournament(line)]
        assert not errors, errors
        assert not any(child.deaths for child in room.processes())


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], Path(sys.argv[2])))
