"""Tallies each table's rake from JetStream, up to now: python examples/rake.py NATS_URL"""

import asyncio
import sys
from collections import Counter

import nats

from dealerd.api.v1.notices_pb2 import TableNotice


async def main(url: str) -> None:
    client = await nats.connect(url)
    hands = await client.jetstream().pull_subscribe("dealerd.v1.tables.*.hand")
    rake: Counter[tuple[str, str]] = Counter()
    passed: Counter[str] = Counter()
    while waiting := (await hands.consumer_info()).num_pending:
        for message in await hands.fetch(min(waiting, 500)):
            notice = TableNotice.FromString(message.data)
            # A notice may come twice, but never out of order.
            if notice.sequence > passed[notice.table_id]:
                passed[notice.table_id] = notice.sequence
                rake[notice.table_id, notice.hand.currency] += notice.hand.rake
            await message.ack()
    await client.close()
    for (table_id, currency), amount in sorted((+rake).items()):
        print(table_id, amount, currency)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
