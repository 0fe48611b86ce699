"""Watching as a browser does."""

import asyncio
import json
import urllib.request

import asyncpg

from tests.support.waiting import wait_until


async def watch_through_web(room, player_id, **request):
    """Opens a `Watch` and reads its first answer, once the room knows that `web` is up."""
    body = json.dumps(request).encode()
    headers = {
        "content-type": "application/connect+json",
        "authorization": f"Bearer {room.token(player_id)}",
    }
    url = f"{room.web}/dealerd.api.v1.TableService/Watch"
    asked = urllib.request.Request(url, b"\0" + len(body).to_bytes(4) + body, headers)

    def first_flags():
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(asked) as response:
            return response.read(1)

    assert await asyncio.to_thread(first_flags) == b"\0"
    async with asyncpg.create_pool(room.database_url, min_size=1) as pool:
        await wait_until(lambda: pool.fetchval("SELECT count(*) FROM tables.web_replicas"))
