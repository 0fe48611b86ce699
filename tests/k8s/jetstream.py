"""What the chart's own NATS holds, seen through a forwarded port."""

import asyncio
import contextlib
import logging
import ssl

import nats
import nats.errors

from dealerd.runtime.bus import LEDGER_STREAM, TABLES_STREAM
from tests.support.waiting import wait_until

# It warns each time that nats-py closes a TLS connection.
logging.getLogger("asyncio").setLevel(logging.ERROR)


async def streams(cluster, ca=None, until=all):
    """JetStream's account of the tables' and the ledger's streams, once `until` holds of them.

    With a `ca`, it asks the cluster over TLS, and otherwise the lone server.
    """
    password = await cluster.secret("dealerd-passwords", "nats_tournament")
    tls = ssl.create_default_context(cadata=ca) if ca else None

    async def ask(address):
        url = f"nats://tournament:{password}@{address}"
        await asyncio.sleep(0.5)
        with contextlib.suppress(nats.errors.Error, OSError):
            async with await nats.connect(
                url, tls=tls, allow_reconnect=False, reconnect_time_wait=0.1, error_cb=_ignore
            ) as client:
                names = (TABLES_STREAM.name, LEDGER_STREAM.name)
                found = [await client.jetstream().stream_info(name) for name in names]
                return until(found) and found

    service = "service/dealerd-nats-cluster" if ca else "service/dealerd-nats"
    async with cluster.forwarded(service, 4222) as address:
        return await wait_until(lambda: ask(address), "the streams", seconds=180)


def has_three_copies(stream):
    return (
        stream.cluster.leader and [each.current for each in stream.cluster.replicas] == [True] * 2
    )


async def _ignore(_error):
    pass
