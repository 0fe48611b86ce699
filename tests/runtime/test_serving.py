"""What every server does: errors as statuses, reflection, the drain and limits."""

import asyncio
import urllib.request

import grpc
import pytest
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from dealerd.api.v1 import table_service_pb2 as pb
from dealerd.runtime.errors import CannotStart, NotFound, RateLimited, Unavailable
from dealerd.runtime.limits import RateLimiter
from dealerd.runtime.peers import Peer
from dealerd.runtime.settings import PeerSettings
from tests.runtime.sample_service import SampleClient, read_all, refusal
from tests.support.waiting import wait_until


async def test_a_refusal_arrives_typed_however_long_its_text(start_service, token):
    ann = (await start_service())(token("ann"))
    missing = await refusal(ann.get("main"))
    assert isinstance(missing, NotFound)
    assert missing.metadata == {"table_id": "main"}
    assert (await refusal(ann.get("♠" * 20_000))).reason == "NOT_FOUND"


async def test_a_refusal_keeps_its_reason_whatever_it_quotes(start_service, token):
    ann = (await start_service())(token("ann"))
    for name in ("a\0b", "100%", "%41", " padded ", "two\r\nlines", "\x7f♠"):
        assert (await refusal(ann.get(name))).metadata == {"table_id": name}


async def test_a_refusal_has_the_trailer_that_version_0_1_0_sent(start_service, token):
    ann = (await start_service())(token("ann"))
    with pytest.raises(grpc.aio.AioRpcError) as failed:
        await ann.get("t")
    assert failed.value.trailing_metadata()["grpc-status-details-bin"] == (
        b"\x08\x05\x12\x13there is no table t\x1aO\n(type.googleapis.com/google.rpc.ErrorInfo"
        b"\x12#\n\tNOT_FOUND\x12\x07dealerd\x1a\r\n\x08table_id\x12\x01t"
    )


async def test_a_bug_tells_nothing_and_an_outage_says_to_repeat(start_service, token):
    ann = (await start_service())(token("ann"))
    bug = await refusal(ann.get("bug"))
    assert bug.reason == "INTERNAL"
    assert "spades" not in bug.message
    assert bug.metadata["request_id"]
    assert (await refusal(ann.get("outage"))).reason == "UNAVAILABLE"


async def test_bytes_that_are_no_request_are_an_invalid_argument(start_service, token):
    ann = (await start_service())(token("ann"))
    get = ann.channel.unary_unary("/dealerd.api.v1.TableService/GetTable")
    play = ann.channel.stream_stream("/dealerd.api.v1.TableService/Play")
    assert (await refusal(get(b"\xff\xff", metadata=ann.metadata))).reason == "INVALID_ARGUMENT"
    stream = play(metadata=ann.metadata)
    await stream.write(b"\xff\xff")
    assert (await refusal(read_all(stream))).reason == "INVALID_ARGUMENT"


async def test_reflection_lists_and_describes_the_services(start_service):
    stub = reflection_pb2_grpc.ServerReflectionStub((await start_service())().channel)
    ask = reflection_pb2.ServerReflectionRequest
    questions = [ask(list_services=""), ask(file_containing_symbol="dealerd.api.v1.TableService")]
    listed, described = [answer async for answer in stub.ServerReflectionInfo(iter(questions))]
    names = {service.name for service in listed.list_services_response.service}
    assert {"dealerd.api.v1.TableService", "grpc.health.v1.Health"} <= names
    assert described.file_descriptor_response.file_descriptor_proto


async def test_a_drain_finishes_calls_and_sends_streams_away(
    sample_server, service, channel_to, token
):
    seen = []

    async def also(server):
        async def hook():
            seen.append((await ann.is_serving(), await ann.whoami()))

        server.on_drain(hook)

    async def release_after_the_stream():
        ended = await refusal(read_all(stream))
        service.released.set()
        return ended

    async with sample_server(also) as server:
        ann = SampleClient(channel_to(server.address), token("ann"))
        stream = ann.watch()
        await stream.read()
        slow = ann.get("slow")
        await service.entered.wait()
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


async def test_a_taken_port_is_not_shared(sample_server):
    async with sample_server() as first:
        with pytest.raises(CannotStart, match="choose another with DEALERD_LISTEN"):
            await sample_server(listen=first.address).__aenter__()


async def test_a_player_past_the_rate_is_refused_and_others_are_not(start_service, token):
    client = await start_service(player_calls_per_second=1)
    ann = client(token("ann"))
    limited = await refusal(asyncio.gather(*(ann.whoami() for _ in range(50))))
    assert isinstance(limited, RateLimited)
    assert 0 < int(limited.metadata["retry_after_ms"]) <= 1000
    assert await client(token("bo")).whoami() == "bo player"


async def test_anonymous_callers_cannot_use_up_a_players_rate(start_service, token):
    client = await start_service(staff_calls_per_second=1)
    calls = [client().public_keys() for _ in range(50)]
    assert (await refusal(asyncio.gather(*calls))).reason == "RATE_LIMITED"
    await asyncio.gather(*(client(token("ann")).public_keys() for _ in range(10)))


async def test_streams_are_counted_for_each_player(start_service, token):
    client = await start_service(max_streams_per_caller=2)
    ann = client(token("ann"))
    streams = [ann.watch(), ann.watch(), client(token("bo")).watch()]
    for stream in streams:
        await stream.read()
    assert (await refusal(ann.watch().read())).reason == "TOO_MANY_STREAMS"

    async def opens():
        outcome = await asyncio.gather(ann.watch().read(), return_exceptions=True)
        return outcome == [pb.WatchResponse()]

    streams[0].cancel()
    await wait_until(opens)


async def test_large_messages_are_refused(start_service, token):
    ann = (await start_service(max_user_message_bytes=2000, max_message_bytes=5000))(token("ann"))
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


async def test_a_peer_goes_on_with_the_replica_that_is_left(sample_server, peer):
    async def call():
        await dealer.call(dealer.channel.unary_unary("/dealerd.api.v1.DealerService/ListKeys"), b"")

    async with sample_server() as first:
        async with sample_server() as second:
            dealer = peer("table", "dealer", f"{first.address},{second.address}")
            await call()
        for _ in range(10):
            await call()
    with pytest.raises(Unavailable, match="the dealer service did not answer"):
        await call()


async def test_a_call_is_passed_on_with_its_token_and_its_refusal(
    sample_server, start_service, cleanup, token
):
    behind = await cleanup.enter_async_context(sample_server())
    peer = Peer(PeerSettings(table_address=behind.address), "web", "table")
    cleanup.push_async_callback(peer.close)

    async def also(server):
        server.pass_on(pb.DESCRIPTOR.services_by_name["TableService"], peer)

    ann = (await start_service(also))(token("ann"))
    assert await ann.whoami() == "ann player"
    assert (await refusal(ann.get("main"))).metadata == {"table_id": "main"}
    assert await ann.watch().read() == pb.WatchResponse()
