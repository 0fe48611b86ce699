"""What the operator is told of lost events."""

import asyncio

import nats
from prometheus_client import REGISTRY
from structlog.testing import capture_logs

from dealerd.api.v1.ledger_pb2 import LedgerTransaction, PostedTransaction
from dealerd.runtime.bus import LEDGER_STREAM, LOST_STREAM, Bus
from dealerd.runtime.generations import Generations
from dealerd.runtime.lost_events import LostEventSearch
from dealerd.runtime.settings import BusSettings
from dealerd_services.cli.operating.rewinds import once_each
from tests.support.waiting import wait_until


def missing_replicas():
    return REGISTRY.get_sample_value("dealerd_stream_missing_replicas", {"stream": "DEALERD_LOST"})


async def test_a_search_that_nats_refuses_says_why(nats_url):
    operator = await nats.connect(nats_url)
    await operator.jetstream().add_stream(name="IN_THE_WAY", subjects=[LOST_STREAM.subjects])
    bus = Bus(BusSettings(nats_url=nats_url), "test")
    search = LostEventSearch(None, bus, Generations("wallet"), LEDGER_STREAM)
    with capture_logs() as logs:
        tasks = [asyncio.create_task(work) for work in (bus.run(), search.run())]
        try:
            await wait_until(lambda: any("overlap" in each.get("error", "") for each in logs))
            assert missing_replicas() == 1
            await operator.jetstream().update_stream(name="IN_THE_WAY", subjects=["elsewhere"])
            await wait_until(lambda: missing_replicas() == 0)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await operator.jetstream().delete_stream("IN_THE_WAY")
            await operator.close()


def test_a_deposit_that_was_lost_twice_is_owed_once():
    first, other, repeat = (
        PostedTransaction(sequence=sequence, transaction=LedgerTransaction(id=f"deposit/{name}"))
        for sequence, name in enumerate("aba")
    )
    assert once_each([first, other, repeat]) == [first, other]
