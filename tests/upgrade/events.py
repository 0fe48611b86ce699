"""Checks that JetStream has all that both versions had to publish."""

from collections import Counter

import nats

from dealerd.api.v1.ledger_pb2 import ACCOUNT_KIND_PLAYER, PostedTransaction
from dealerd.api.v1.notices_pb2 import TableNotice
from tests.support.club import told
from tests.support.waiting import wait_until

_CHANGES = ("seat_changed", "player_left", "table_changed")


async def published(room, database, schema, stream, kind):
    """Every message of a stream, once its outbox is empty."""
    await wait_until(lambda: database.fetchval(f"SELECT count(*) = 0 FROM {schema}.outbox"))
    client = await nats.connect(room.nats_url)
    try:
        subscription = await client.jetstream().pull_subscribe("dealerd.v1.>", stream=stream)
        messages = []
        while left := (await subscription.consumer_info()).num_pending:
            for message in await subscription.fetch(min(left, 500)):
                messages.append(kind.FromString(message.data))
                await message.ack()
        return messages
    finally:
        await client.close()


async def check_notices(room, database, records):
    """Each change and each hand's end that a spectator saw is in the notice of its update."""
    notices = await published(room, database, "tables", "DEALERD_TABLES", TableNotice)
    by_update = {(notice.table_id, notice.sequence): notice for notice in notices}
    for table_id, updates in records.updates.items():
        for update in updates:
            notice = by_update.get((table_id, update.sequence), TableNotice())
            changes = [event for event in update.events if event.WhichOneof("kind") in _CHANGES]
            assert list(notice.changes) == changes, (table_id, update.sequence)
            ended = [each.summary for each in told([update], "hand_ended")]
            assert ended == [notice.hand] * notice.HasField("hand"), (table_id, update.sequence)


async def check_ledger_events(room, database, club, players):
    """There is one for each transaction, and they add up to each player's balance."""
    events = await published(room, database, "wallet", "DEALERD_LEDGER", PostedTransaction)
    posted = await database.fetch("SELECT id FROM wallet.transactions WHERE refusal IS NULL")
    assert sorted(event.transaction.id for event in events) == sorted(id for (id,) in posted)
    balances = Counter()
    for event in events:
        for entry in event.transaction.entries:
            if entry.account == ACCOUNT_KIND_PLAYER:
                balances[entry.player_id] += entry.amount
    for player in players:
        assert await club.balance(player) == balances[player.id]
