"""What every server does: errors as statuses, health, reflection, the drain and limits."""

import asyncio
import urllib.request

import pytest
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from dealerd.api.v1 import table_service_pb2 as pb
from dealerd.runtime.database import open_database, ping_database
from dealerd.runtime.errors import CannotStart, NotFound, RateLimited, Unavailable
from dealerd.runtime.limits import RateLimiter
from dealerd.runtime.peers import Peer
from dealerd.runtime.settings import DatabaseSettings, PeerSettings
from tests.runtime.lobby import Visitor, read_all, refusal
from tests.support.waiting import wait_until


async def test_a_refusal_arrives_typed_however_long_its_text(open_lobby, token):
    ann = (await open_lobby())(token("ann"))
    missing = await refusal(ann.get("main"))
    assert isinstance(missing, NotFound)
    assert missing.metadata == {"table_id": "main"}
    assert (await refusal(ann.get("♠" * 20_000))).reason == "NOT_FOUND"


async def test_a_bug_tells_nothing_and_an_outage_says_to_repeat(open_lobby, token):
    ann = (await open_lobby())(token("ann"))
    bug = await refusal(ann.get("bug"))
    assert bug.reason == "INTERNAL"
    assert "spades" not in bug.message
    assert bug.metadata["request_id"]
    assert (await refusal(ann.get("outage"))).reason == "UNAVAILABLE"


async def test_bytes_that_are_no_request_are_an_invalid_argument(open_lobby, token):
    ann = (await open_lobby())(token("ann"))
    get = ann.channel.unary_unary("/dealerd.api.v1.TableService/GetTable")
    play = ann.channel.stream_stream("/dealerd.api.v1.TableService/Play")
    assert (await refusal(get(b"\xff\xff", metadata=ann.metadata))).reason == "INVALID_ARGUMENT"
    stream = play(metadata=ann.metadata)
    await stream.write(b"\xff\xff")
    assert (await refusal(read_all(stream))).reason == "INVALID_ARGUMENT"


async def test_reflection_lists_and_describes_the_services(open_lobby):
    stub = reflection_pb2_grpc.ServerReflectionStub((await open_lobby())().channel)
    ask = reflection_pb2.ServerReflectionRequest
    questions = [ask(list_services=""), ask(file_containing_symbol="dealerd.api.v1.TableService")]
    listed, described = [answer async for answer in stub.ServerReflectionInfo(iter(questions))]
    names = {service.name for service in listed.list_services_response.service}
    assert {"dealerd.api.v1.TableService", "grpc.health.v1.Health"} <= names
    assert described.file_descriptor_response.file_descriptor_proto


async def test_readiness_follows_the_database(open_lobby, postgres, database_url):
    async def also(server):
        settings = DatabaseSettings(database_url=database_url)
        pool = await server.enter(open_database(settings, "wallet", "dealerd_services.wallet"))
        server.depends_on("postgres", lambda: ping_database(pool))
        server.depends_on("optional", lambda: False, required=False)

    async def is_unready():
        return not await probe.is_serving("readiness")

    probe = (await open_lobby(also))()
    await wait_until(probe.is_serving)
    await postgres.process.stop()
    try:
        await wait_until(is_unready)
        assert await probe.is_serving("liveness")
    finally:
        await postgres.process.start()
    await wait_until(probe.is_serving)


async def test_a_drain_finishes_calls_and_sends_streams_away(
    lobby_server, lobby, channel_to, token
):
    seen = []

    async def also(server):
        async def hook():
            seen.append((await ann.is_serving(), await ann.whoami()))

        server.on_drain(hook)

    async def release_after_the_stream():
        ended = await refusal(read_all(stream))
        lobby.released.set()
        return ended

    async with lobby_server(also) as server:
        ann = Visitor(channel_to(server.address), token("ann"))
        stream = ann.watch()
        await stream.read()
        slow = ann.get("slow")
        await lobby.entered.wait()
        ending = asyncio.create_task(release_after_the_stream())

    assert seen == [(False, "ann player")]
    assert "this replica is stopping" in (await ending).message
    assert await slow == pb.GetTableResponse()


async def test_a_process_serves_metrics_and_exits_cleanly_on_sigterm(spawn_service):
    dealer = await spawn_service("dealer")
    page = await asyncio.to_thread(lambda: urllib.request.urlopen(dealer.metrics).read())
    assert b"dealerd_rpc_calls_total" in page
    assert await dealer.stop() == 0
    assert '"event": "stopping"' in dealer.log.read_text()


async def test_a_taken_port_is_not_shared(lobby_server):
    async with lobby_server() as first:
        with pytest.raises(CannotStart, match="choose another with DEALERD_LISTEN"):
            await lobby_server(listen=first.address).__aenter__()


async def test_a_player_past_the_rate_is_refused_and_others_are_not(open_lobby, token):
    visitor = await open_lobby(player_calls_per_second=1)
    ann = visitor(token("ann"))
    limited = await refusal(asyncio.gather(*(ann.whoami() for _ in range(50))))
    assert isinstance(limited, RateLimited)
    assert 0 < int(limited.metadata["retry_after_ms"]) <= 1000
    assert await visitor(token("bo")).whoami() == "bo player"


async def test_strangers_cannot_use_up_a_players_rate(open_lobby, token):
    visitor = await open_lobby(staff_calls_per_second=1)
    calls = [visitor().public_keys() for _ in range(50)]
    assert (await refusal(asyncio.gather(*calls))).reason == "RATE_LIMITED"
    await asyncio.gather(*(visitor(token("ann")).public_keys() for _ in range(10)))


async def test_streams_are_counted_for_each_player(open_lobby, token):
    visitor = await open_lobby(max_streams_per_caller=2)
    ann = visitor(token("ann"))
    streams = [ann.watch(), ann.watch(), visitor(token("bo")).watch()]
    for stream in streams:
        await stream.read()
    assert (await refusal(ann.watch().read())).reason == "TOO_MANY_STREAMS"

    async def opens():
        outcome = await asyncio.gather(ann.watch().read(), return_exceptions=True)
        return outcome == [pb.WatchResponse()]

    streams[0].cancel()
    await wait_until(opens)


async def test_large_messages_are_refused(open_lobby, token):
    ann = (await open_lobby(max_user_message_bytes=2000, max_message_bytes=5000))(token("ann"))
    assert (await refusal(ann.get("x" * 3000))).metadata == {"limit": "2000"}
    assert (await refusal(ann.get("x" * 6000))).code.name == "RESOURCE_EXHAUSTED"


def test_a_bucket_refills_at_its_rate_up_to_its_burst():
    now = 0.0
    limiter = RateLimiter(10, burst=2, clock=lambda: now)
    for _ in range(2):
        limiter.charge("ann", 2)
        with pytest.raises(RateLimited) as limited:
            limiter.charge("ann")
        assert limited.value.metadata["retry_after_ms"] == "100"
        now += 60


async def test_a_peer_goes_on_with_the_replica_that_is_left(lobby_server, peer):
    async def call():
        await dealer.call(dealer.channel.unary_unary("/dealerd.api.v1.DealerService/ListKeys"), b"")

    async with lobby_server() as first:
        async with lobby_server() as second:
            dealer = peer("table", "dealer", f"{first.address},{second.address}")
            await call()
        for _ in range(10):
            await call()
    with pytest.raises(Unavailable, match="the dealer service did not answer"):
        await call()


async def test_a_call_is_passed_on_with_its_token_and_its_refusal(
    lobby_server, open_lobby, cleanup, token
):
    behind = await cleanup.enter_async_context(lobby_server())
    peer = Peer(PeerSettings(table_address=behind.address), "web", "table")
    cleanup.push_async_callback(peer.close)

    async def also(server):
        server.pass_on(pb.DESCRIPTOR.services_by_name["TableService"], peer)

    ann = (await open_lobby(also))(token("ann"))
    assert await ann.whoami() == "ann player"
    assert (await refusal(ann.get("main"))).metadata == {"table_id": "main"}
    assert await ann.watch().read() == pb.WatchResponse()
