"""Run by the release's Python: its room closes a table, and its client outlives a closing."""

import asyncio
import sys
from pathlib import Path

from dealerd.api.v1.admin_pb2 import CloseTableRequest
from dealerd.client import Client
from dealerd_services.cli.room.room import LocalRoom
from tests.support.club import Club


async def play_and_close(data):
    async with LocalRoom(Path(data), fast=True) as room, Club(room) as club:
        game = await club.game(1000, 1000)
        await game.turn()
        await club.manage("CloseTable", game.id)
        await game.finish()
        await asyncio.gather(*(seat.wait_closed() for seat in game.seats))
        print(game.id, *(player.id for player in game.players))


async def sit_twice(address, token, admin_token, table_id):
    """The same client is cashed out by a closing, and sits again once a line comes in."""
    async with Client(address, token) as client, Client(address, admin_token) as admin:
        for _ in range(2):
            table = await client.sit(table_id, 1000)
            await admin.admin.CloseTable(CloseTableRequest(table_id=table_id))
            print(await table.wait_closed(), flush=True)
            await asyncio.to_thread(sys.stdin.readline)


if __name__ == "__main__":
    part, *arguments = sys.argv[1:]
    asyncio.run({"close": play_and_close, "sit": sit_twice}[part](*arguments))
