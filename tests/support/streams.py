"""Reading JetStream as any consumer would."""

import nats

from dealerd.api.v1.notices_pb2 import TableNotice


async def published_hands(nats_url, table_id="*"):
    """The notices of finished hands, in the stream's order."""
    client = await nats.connect(nats_url)
    try:
        subject = f"dealerd.v1.tables.{table_id}.hand"
        subscription = await client.jetstream().pull_subscribe(subject, stream="DEALERD_TABLES")
        notices = []
        while left := (await subscription.consumer_info()).num_pending:
            messages = await subscription.fetch(min(left, 500))
            notices += [TableNotice.FromString(message.data) for message in messages]
            for message in messages:
                await message.ack()
        return notices
    finally:
        await client.close()
