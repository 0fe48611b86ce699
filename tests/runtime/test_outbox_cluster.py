"""The outbox on three servers, with three replicas of its stream."""

import asyncio
import itertools
import signal
from collections import defaultdict

import nats.errors
import pytest
from prometheus_client import REGISTRY

from dealerd.runtime.bus import TABLES_STREAM, Bus
from dealerd.runtime.database import open_database
from dealerd.runtime.outbox import OutboxRelay
from dealerd.runtime.settings import BusSettings, DatabaseSettings
from tests.runtime.test_bus import connected, in_background, losing
from tests.support.nats_cluster import NatsCluster
from tests.support.servers import supervised
from tests.support.waiting import wait_until

pytestmark = pytest.mark.long

STREAM = TABLES_STREAM.name
TABLES = 7


@pytest.fixture
async def cluster():
    with supervised() as parts:
        cluster = NatsCluster.on_loopback(*parts)
        await cluster.ready()
        yield cluster


class Notices:
    """Numbered events for a few tables, in runs, so that neighbours may share a table or not."""

    def __init__(self, pool, bus):
        self.pool = pool
        self.bus = bus
        self.jetstream = bus.client.jetstream(timeout=1)
        self._numbers = itertools.count()
        self._written = defaultdict(list)

    def relaying(self):
        return in_background(OutboxRelay(self.pool, self.bus, "wallet", TABLES_STREAM).run())

    async def add(self, count):
        rows = []
        for number in itertools.islice(self._numbers, count):
            subject = f"dealerd.v1.tables.t{number * 2 // 3 % TABLES}.hand"
            self._written[subject].append(number)
            rows.append((subject, str(number), b"%d" % number))
        await self.pool.executemany(
            "INSERT INTO outbox (subject, message_id, payload) VALUES ($1, $2, $3)", rows
        )

    async def waiting(self):
        return await self.pool.fetchval("SELECT count(*) FROM outbox")

    async def drained(self):
        async def is_empty():
            return not await self.waiting()

        await wait_until(is_empty, seconds=90)

    async def check(self):
        """The stream has every event, and each first comes after those before it at its table."""
        await self.drained()
        first_seen = defaultdict(dict)
        state = (await patiently(self.jetstream.stream_info, STREAM)).state
        for sequence in range(1, state.last_seq + 1):
            message = await patiently(self.jetstream.get_msg, STREAM, sequence)
            first_seen[message.subject].setdefault(int(message.data))
        assert sum(map(len, first_seen.values())) == sum(map(len, self._written.values()))
        assert {subject: list(seen) for subject, seen in first_seen.items()} == self._written
        return state.messages


async def patiently(call, *arguments, **options):
    async def attempt():
        try:
            return await call(*arguments, **options)
        except nats.errors.Error:
            return None

    return await wait_until(attempt, f"{call.__name__}{arguments}")


@pytest.fixture
async def notices(database_url, cluster, monkeypatch):
    monkeypatch.setattr("dealerd.runtime.outbox._POLL_SECONDS", 0.05)
    monkeypatch.setattr("dealerd.runtime.publishing._ANSWER_SECONDS", 0.5)
    database = DatabaseSettings(database_url=database_url)
    async with (
        open_database(database, "wallet", "dealerd_services.wallet") as pool,
        connected(Bus(BusSettings(nats_url=cluster.url, stream_replicas=3), "test")) as bus,
    ):
        yield Notices(pool, bus)


async def test_lost_publishes_and_lost_answers_lose_and_repeat_nothing(notices):
    await notices.add(650)
    with losing(notices.bus, publishes=["30", "31", "400"], answers=["90", "520"]):
        async with notices.relaying():
            assert await notices.check() == 650


async def test_events_outlast_leaders_that_step_down_die_and_freeze(notices, cluster):
    async def step_down(_leader):
        await patiently(notices.bus.client.request, f"$JS.API.STREAM.LEADER.STEPDOWN.{STREAM}")
        await notices.drained()

    async def die(leader):
        await leader.stop(kill=True)
        await notices.drained()
        await leader.start()

    async def freeze(leader):
        leader.send_signal(signal.SIGSTOP)
        await notices.drained()
        leader.send_signal(signal.SIGCONT)

    async def all_are_current():
        info = await patiently(notices.jetstream.stream_info, STREAM)
        return [peer.current for peer in info.cluster.replicas or ()] == [True, True]

    async with notices.relaying(), notices.relaying():
        for fault in (step_down, die, freeze):
            await wait_until(all_are_current, seconds=60)
            leader = await cluster.leader(notices.bus.client, STREAM)
            begun = await notices.bus.client.subscribe(TABLES_STREAM.subjects, max_msgs=1)
            await notices.add(600)
            await begun.next_msg(30)
            await fault(leader)
        await notices.check()


async def test_nothing_is_deleted_while_the_stream_has_no_quorum(notices, cluster):
    async with notices.relaying():
        await notices.add(20)
        await notices.drained()
        leader = await cluster.leader(notices.bus.client, STREAM)
        followers = [node for node in cluster.nodes if node is not leader]
        await asyncio.gather(*(node.stop(kill=True) for node in followers))
        await notices.add(20)

        # Long enough for a second try, which a leader may call a repeat of what it cannot store.
        await wait_until(lambda: (metric("dealerd_outbox_lag_seconds", schema="wallet") or 0) > 3)
        assert await notices.waiting() == 20
        await asyncio.gather(*(node.start() for node in followers))
        await notices.check()


async def test_ids_that_were_refused_before_are_not_taken_for_stored(notices):
    """As a relay of 0.1.0 leaves them. Some servers answer that they are repeats of sequence 0."""
    await patiently(notices.bus.ensure_stream, TABLES_STREAM)
    version = notices.bus.client.connected_server_version
    # Later servers may stop the stream on such a refusal.
    if (version.major, version.minor) <= (2, 10):
        for number in range(5):
            headers = {"Nats-Msg-Id": str(number), "Nats-Expected-Last-Msg-Id": "lost"}
            request = notices.bus.client.request
            answer = await patiently(request, "dealerd.v1.tables.t.hand", headers=headers)
            assert b"error" in answer.data
    await notices.add(10)
    async with notices.relaying():
        assert await notices.check() == 10


async def test_a_stream_with_too_few_replicas_is_reported_until_it_is_mended(notices, monkeypatch):
    monkeypatch.setattr("dealerd.runtime.outbox._CHECK_STREAM_SECONDS", 0.1)
    config = {"name": STREAM, "subjects": [TABLES_STREAM.subjects]}
    await patiently(notices.jetstream.add_stream, **config, num_replicas=1)
    async with notices.relaying():
        await wait_until(lambda: metric("dealerd_stream_missing_replicas", stream=STREAM) == 2)
        await patiently(notices.jetstream.update_stream, **config, num_replicas=3)
        await wait_until(lambda: metric("dealerd_stream_missing_replicas", stream=STREAM) == 0)


def metric(name, **labels):
    return REGISTRY.get_sample_value(name, labels)
