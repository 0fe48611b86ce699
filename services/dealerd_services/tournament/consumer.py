"""Wakes a tournament when JetStream says that one of its tables has finished a hand."""

import asyncio
from collections.abc import Callable
from typing import Final

import nats.errors
from nats.js.api import AckPolicy, ConsumerConfig, DeliverPolicy

from dealerd.runtime.bus import TABLES_STREAM, Bus
from dealerd.runtime.outages import is_outage
from dealerd_services.tournament.director.state import MARK

_CONSUMER: Final = "dealerd-tournament"
_HANDS: Final = "dealerd.v1.tables.*.hand"
_BATCH: Final = 256
_WAIT_SECONDS: Final = 2
_RETRY_SECONDS: Final = 0.5


async def listen_for_hands(bus: Bus, wake: Callable[[str, str], None]) -> None:
    """The replicas share one consumer. A notice is only a hint: results come from the tables."""
    while True:
        await bus.wait_connected()
        try:
            await _listen(bus, wake)
        except Exception as error:
            if not is_outage(error):
                raise
            # When the bus closes at the same moment, nats-py turns a cancellation into an error.
            task = asyncio.current_task()
            if task is not None and task.cancelling():
                raise asyncio.CancelledError from None
        await asyncio.sleep(_RETRY_SECONDS)


async def _listen(bus: Bus, wake: Callable[[str, str], None]) -> None:
    await bus.ensure_stream(TABLES_STREAM)
    config = ConsumerConfig(
        deliver_policy=DeliverPolicy.NEW, ack_policy=AckPolicy.ALL, headers_only=True
    )
    jetstream = bus.client.jetstream(timeout=_WAIT_SECONDS)
    hands = await jetstream.pull_subscribe(_HANDS, _CONSUMER, TABLES_STREAM.name, config)
    try:
        while bus.connected:
            try:
                notices = await hands.fetch(_BATCH, _WAIT_SECONDS)
            except (nats.errors.TimeoutError, TimeoutError):
                # Raises if the consumer has gone with NATS's data, so that it is made again.
                await hands.consumer_info()
                continue
            for name in {notice.subject.split(".")[3].rpartition(MARK)[0] for notice in notices}:
                if name:
                    wake(name, "jetstream")
            if notices:
                await notices[-1].ack()
    finally:
        if not bus.client.is_closed:
            await hands.unsubscribe()
