"""Follows docs/backups.md on a local room, while bots play."""

import asyncio
import os
import re
import sys
from pathlib import Path

import asyncpg
import pytest

from dealerd.api.v1.tables_pb2 import TABLE_STATUS_FROZEN
from dealerd.client.bots import play_hands
from dealerd.runtime.generations import first_hand
from dealerd_services.bot_host import NO_RATE_LIMITS
from dealerd_services.local_room.keyfiles import KeyFiles, new_keyring_entry
from dealerd_services.local_room.room import LocalRoom
from dealerd_services.room_audit import audit_room
from tests.backups.databases import column, refusal
from tests.support.club import FUNDS, Club, Game
from tests.support.commands import dealerd
from tests.support.tools import ROOT, run
from tests.support.waiting import wait_until

BACKING_UP, RESTORING, *_ = re.findall(
    r"```sh\n(.*?)```", (ROOT / "docs/backups.md").read_text(), re.DOTALL
)
HANDS = "SELECT count(*) FROM tables.hands"
LEDGER = "SELECT id FROM wallet.transactions ORDER BY sequence"


async def follow(steps, folder):
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    return await asyncio.to_thread(run, "sh", "-ec", steps, cwd=folder, env=env)


async def more_hands(room, count):
    [before] = await column(room.database_url, HANDS)

    async def played():
        return await column(room.database_url, HANDS) >= [before + count]

    await wait_until(played, seconds=90)


async def test_copying_the_keys_again_brings_the_copy_up_to_date(tmp_path):
    keys, copying = KeyFiles(tmp_path / ".dealerd/keys"), BACKING_UP.splitlines()[-1]
    keys.generate()
    await follow(copying, tmp_path)
    keys["journal_keys"] = new_keyring_entry()
    await follow(copying, tmp_path)
    assert KeyFiles(tmp_path / "keys-backup")["journal_keys"] == keys["journal_keys"]
    assert not (tmp_path / "keys-backup").stat().st_mode & 0o077


@pytest.mark.long
async def test_a_backup_taken_during_play_restores_as_the_manual_says(tmp_path):
    data = tmp_path / ".dealerd"
    async with LocalRoom(data, fast=True, env=NO_RATE_LIMITS) as room, Club(room) as club:
        live = await club.game(300, 400)
        await live.finish()
        await live.turn()
        seen = [seat.cards for seat in live.seats]
        stacks = [each.finishing_stack for each in live.hands[0].summary.players]
        tables = {await club.table(game): await club.players(3) for game in ("holdem", "badugi")}
        bots = [
            asyncio.create_task(play_hands(players, table_id, None, think_seconds=0.01))
            for table_id, players in tables.items()
        ]
        await more_hands(room, 2)
        acknowledged = await column(room.database_url, LEDGER)
        assert "holds no keys" in await follow(BACKING_UP, tmp_path)
        await more_hands(room, 2)
        latecomer = await club.player()
        restore = ("restore", tmp_path / "room.dump", "--keys", tmp_path / "keys-backup")
        assert "is not empty" in refusal(await dealerd(*restore, "--data", data))
        assert not any(bot.done() for bot in bots)
        for bot in bots:
            bot.cancel()
        await asyncio.gather(*bots, return_exceptions=True)

    stopped = await dealerd("backup", tmp_path / "stopped.dump", "--data", data)
    assert "Saved tables, wallet, tournaments" in stopped.stdout
    assert not (data / "postgres/postmaster.pid").exists()
    data.rename(tmp_path / "old")
    printed = await follow(RESTORING, tmp_path)
    generation = int(re.search(r"tables +dealerd_table +(\d+)", printed)[1])

    async with LocalRoom(data, fast=True, env=NO_RATE_LIMITS) as room, Club(room) as club:
        assert set(await column(room.database_url, LEDGER)) >= set(acknowledged)
        assert [await club.balance(each) for each in (live.players[0], latecomer)] == [
            FUNDS - 300,
            0,
        ]
        players = [await club.client(room.token(player.id)) for player in live.players]
        game = Game(club, live.id, players, [await each.watch(live.id) for each in players])
        await game.turn()
        assert [seat.cards for seat in game.seats] != seen
        summary = (await game.finish()).summary
        assert summary.number > first_hand(generation)
        assert [each.starting_stack for each in summary.players] == stacks
        for table_id in (live.id, *tables):
            assert (await club.snapshot(table_id)).table.status != TABLE_STATUS_FROZEN
        assert (await club.audit_hand(live.id, 1)).problems == []
        assert (await audit_room(club.staff)).problems == []
        with pytest.raises(asyncpg.InsufficientPrivilegeError):
            await column(room.process("wallet").env["DEALERD_DATABASE_URL"], HANDS)
