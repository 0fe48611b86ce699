"""A room with TLS, mutual TLS between its services, an outside issuer and the usual limits."""

import asyncio
import time

import grpc

from dealerd.api.v1 import table_service_pb2 as api
from dealerd.api.v1.table_service_pb2_grpc import TableServiceStub
from dealerd.api.v1.wallet_pb2 import GetBalanceRequest
from dealerd_services.local_room.ports import ReservedPorts
from dealerd_services.local_room.room import LocalRoom
from tests.support.certificates import Authority
from tests.support.club import Club, refused
from tests.support.issuers import Issuer


class OutsideRoom:
    """As its users know it: a public address, and tokens from their own issuer."""

    def __init__(self, address, issuer):
        self._address, self._issuer = address, issuer

    def addresses(self):
        return [self._address]

    def token(self, subject, *roles, name="", seconds=3600):
        return self._issuer.token(
            subject, roles=list(roles or ["player"]), name=name, exp=time.time() + seconds
        )


async def test_it_plays_a_hand_renews_tokens_and_keeps_its_limits(cleanup, channel_to):
    authority, ports = Authority(), ReservedPorts()
    cleanup.callback(ports.close)
    certificate, key = authority.issue("dealerd")
    issuer, public = cleanup.enter_context(Issuer()), ports.reserve()
    settings = {
        **issuer.settings,
        "tls_cert": certificate,
        "tls_key": key,
        "tls_ca": authority.pem,
        "tls_mutual": "true",
    }
    env = {f"DEALERD_{name.upper()}": value for name, value in settings.items()}
    services = ("table", "dealer", "evaluator", "wallet")
    room = LocalRoom(
        services=services,
        fast=True,
        env=env,
        service_env={"table": {"DEALERD_PUBLIC_LISTEN": public}},
    )
    await cleanup.enter_async_context(room)
    trusting = grpc.ssl_channel_credentials(authority.pem.encode())
    outside = OutsideRoom(public, issuer)
    club = await cleanup.enter_async_context(Club(outside, tls=trusting))

    game = await club.game(1000, 1000)
    assert (await game.finish()).verified
    for address, tls in ((public, False), (room.address, trusting)):
        with refused("UNAVAILABLE"):
            await (
                await club.client(outside.token("ann"), address, tls=tls, retry_seconds=0)
            ).wallet.GetBalance(GetBalanceRequest())

    renewing = await (await club.client(lambda: outside.token("renews", seconds=1.5))).watch(
        game.id
    )
    restarts = []
    renewing.on_snapshot(restarts.append)
    expiring = await (await club.client(outside.token("expires", seconds=2))).watch(game.id)
    with refused("TOKEN_EXPIRED"):
        await expiring.wait_closed()
    hand = await game.finish()
    assert await renewing.wait_until(lambda: renewing.state.sequence >= hand.summary.sequence)
    assert restarts == []

    stream = TableServiceStub(channel_to(public, trusting)).Play(
        metadata=[("authorization", f"Bearer {outside.token('flood')}")]
    )
    await stream.write(api.PlayRequest(commands=[api.PlayCommand(unwatch_table_id="x")] * 1000))
    reasons = []
    while len(reasons) < 1000:
        reasons += [answer.refusal.reason for answer in (await stream.read()).answers]
    # The burst is 200, and opening the stream was one of them.
    assert (set(reasons), reasons[:199]) == ({"", "RATE_LIMITED"}, [""] * 199)
    assert (await game.finish()).verified
    await stream.write(api.PlayRequest(commands=[api.PlayCommand()] * 1001))
    assert await asyncio.wait_for(stream.code(), 30) is grpc.StatusCode.RESOURCE_EXHAUSTED
