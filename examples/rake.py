"""Tallies each table's rake from JetStream, up to now: python examples/rake.py NATS_URL"""

import asyncio
import sys
from collections import Counter
from collections.abc import AsyncIterator

import nats
from nats.js import JetStreamContext

from dealerd.api.v1.notices_pb2 import TableNotice


async def notices(jetstream: JetStreamContext, subject: str) -> AsyncIterator[TableNotice]:
    stored = await jetstream.pull_subscribe(subject)
    while waiting := (await stored.consumer_info()).num_pending:
        for message in await stored.fetch(min(waiting, 500)):
            yield TableNotice.FromString(message.data)
            await message.ack()


async def main(url: str) -> None:
    client = await nats.connect(url)
    jetstream = client.jetstream()
    # A hand that the room's database has lost did not happen.
    lost = {
        (notice.table_id, notice.sequence)
        async for notice in notices(jetstream, "dealerd.v1.lost.tables.*.hand")
    }
    rake: Counter[tuple[str, str]] = Counter()
    passed: Counter[str] = Counter()
    async for notice in notices(jetstream, "dealerd.v1.tables.*.hand"):
        # A notice may come twice, but never out of order.
        is_new = notice.sequence > passed[notice.table_id]
        if is_new and (notice.table_id, notice.sequence) not in lost:
            passed[notice.table_id] = notice.sequence
            rake[notice.table_id, notice.hand.currency] += notice.hand.rake
    await client.close()
    for (table_id, currency), amount in sorted((+rake).items()):
        print(table_id, amount, currency)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
