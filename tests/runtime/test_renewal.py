"""Certificates are renewed, and names come back, under running servers and channels."""

import asyncio
import collections
import contextlib
import socket
import ssl
import time

import grpc
import pytest
from prometheus_client import REGISTRY
from structlog.testing import capture_logs

from dealerd.runtime import certificates, peer_channel
from dealerd.runtime.certificates import Certificates
from dealerd.runtime.channels import open_channel
from dealerd.runtime.peers import Peer
from dealerd.runtime.settings import PeerSettings, load_settings
from dealerd_services.wallet.settings import WalletSettings
from tests.runtime.sample_service import SampleClient, read_all
from tests.support.certificates import Authority, MountedSecret, served_name
from tests.support.waiting import wait_until

CA, NEXT_CA = Authority(), Authority()
BOTH_CAS = CA.pem + NEXT_CA.pem
CERT, KEY = CA.issue("renewed", hours=(-1, 48))


@pytest.fixture
def secret(tmp_path):
    return MountedSecret(tmp_path / "tls", *CA.issue("first"), CA.pem)


@pytest.fixture
def hurried(monkeypatch):
    monkeypatch.setattr(certificates, "_CHECK_SECONDS", 0.02)
    monkeypatch.setattr(peer_channel, "_CHECK_SECONDS", 0.02)


def hours_left(certificate):
    metric = "dealerd_certificate_expiry_timestamp_seconds"
    ends = REGISTRY.get_sample_value(metric, {"certificate": certificate})
    return round((ends - time.time()) / 3600)


@pytest.mark.parametrize(
    ("pems", "why"),
    [
        ((CERT[:300], KEY, CA.pem), "certificate file is cut short"),
        ((CERT + CA.pem[:300], KEY, CA.pem), "certificate file is cut short"),
        (("", KEY, CA.pem), "certificate file is cut short"),
        ((CERT, KEY[:100], CA.pem), "PEM"),
        ((CERT, "", CA.pem), "PEM"),
        ((CERT, CA.issue("other")[1], CA.pem), "not the certificate's"),
        ((CERT, KEY, BOTH_CAS[:-100]), "CA file is cut short"),
        ((CERT, KEY, ""), "CA file is cut short"),
        ((*CA.issue("expired", hours=(-2, -1)), CA.pem), "valid only from"),
        ((*CA.issue("early", hours=(1, 2)), CA.pem), "valid only from"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_renewal_keeps_the_old_certificate_until_a_good_one(secret, monkeypatch, pems, why):
    for name, path in secret.files().items():
        monkeypatch.setenv(f"DEALERD_{name.upper()}", str(path))
    held = Certificates(load_settings(PeerSettings))
    first = held.own.pems
    secret.write(*pems)
    with capture_logs() as logs:
        held.refresh()
        held.refresh()
    [line] = logs
    assert why in line["why"]
    assert (held.own.pems, hours_left("tls")) == (first, 24)

    secret.write(CERT, KEY, CA.pem)
    held.refresh()
    assert (held.own.pems.cert.decode(), hours_left("tls")) == (CERT.strip(), 48)


def test_a_missing_file_keeps_the_old_certificate(secret):
    held = Certificates(PeerSettings(**secret.settings()))
    first = held.own.pems
    secret.write(CERT, KEY, CA.pem)
    (secret.folder / "tls.key").unlink()
    held.refresh()
    assert held.own.pems == first


def test_the_expiry_of_every_certificate_is_reported(tmp_path):
    def lasting(*hours):
        path = tmp_path / "-".join(map(str, hours))
        path.write_text("".join(CA.issue("x", hours=(-1, each))[0] for each in hours))
        return path

    cert, key = CA.issue("public", hours=(-1, 3))
    settings = WalletSettings(
        tls_ca=lasting(1, 2).read_text(),
        public_tls_cert=cert,
        public_tls_key=key,
        nats_url="tls://localhost",
        nats_tls_cert_file=lasting(9, 4),
        nats_tls_ca_file=lasting(5),
        database_url=f"postgresql://a,b/c?sslcert={lasting(6)}&sslrootcert={lasting(7)}",
    )
    Certificates(settings).refresh()
    names = ("tls_ca", "public_tls", "nats", "nats_ca", "database", "database_ca")
    assert list(map(hours_left, names)) == [2, 3, 4, 5, 6, 7]


async def shows(address, name):
    with contextlib.suppress(ssl.SSLError):
        return await served_name(address, BOTH_CAS) == name


async def test_both_ports_show_their_renewed_certificates(sample_server, secret, tmp_path, hurried):
    public = MountedSecret(tmp_path / "public", *CA.issue("public"), "")
    settings = secret.settings() | public.settings("public_tls")
    async with sample_server(**settings, public_listen="127.0.0.1:0") as server:
        public.write(*CA.issue("public again"), "")
        await wait_until(lambda: shows(server.public_address, "public again"))
        assert await shows(server.address, "first")
        secret.write(CERT, KEY, CA.pem)
        await wait_until(lambda: shows(server.address, "renewed"))


async def test_a_change_of_ca_fails_no_call_and_ends_no_stream(
    sample_server, service, secret, tmp_path, keys, token, cleanup, channel_to, hurried
):
    own = MountedSecret(tmp_path / "caller", *CA.issue("caller"), CA.pem)
    mutual = {"tls_mutual": True, "player_calls_per_second": 1e5}
    async with sample_server(**secret.settings(), **mutual) as server:
        settings = PeerSettings(**own.settings(), table_address=server.address)
        held = Certificates(settings)
        peer = Peer(settings, "web", "table", held)
        cleanup.push_async_callback(peer.close)
        ann = SampleClient(peer.channel, token("ann"))
        watch, slow = ann.watch(), ann.get("slow")
        await watch.read()
        await service.entered.wait()

        async def renew_caller(*pems):
            before = peer.channel._current
            own.write(*pems)
            held.refresh()

            async def has_moved():
                assert await ann.whoami() == "ann player"
                return peer.channel._current is not before

            await wait_until(has_moved)

        secret.write(CERT, KEY, BOTH_CAS)
        await renew_caller(*NEXT_CA.issue("caller"), BOTH_CAS)
        secret.write(*NEXT_CA.issue("server"), NEXT_CA.pem)
        await renew_caller(*NEXT_CA.issue("caller"), NEXT_CA.pem)

        cert, key = CA.issue("outdated")
        outdated = grpc.ssl_channel_credentials(BOTH_CAS.encode(), key.encode(), cert.encode())
        with pytest.raises(grpc.aio.AioRpcError, match="UNAVAILABLE"):
            await SampleClient(channel_to(server.address, outdated), token("ann")).whoami()
        service.released.set()
        await slow
        await read_all(watch)
        await wait_until(lambda: not peer.channel._retiring)

    # A new server has no old connection to lean on.
    async with sample_server(**secret.settings(), **mutual, listen=server.address):
        await wait_until(lambda: answers(ann))


async def test_a_channel_that_works_is_kept_while_its_successor_is_refused(
    sample_server, secret, tmp_path, token, cleanup, hurried, monkeypatch
):
    monkeypatch.setattr(peer_channel, "_CONNECT_SECONDS", 0.05)
    own = MountedSecret(tmp_path / "caller", *CA.issue("caller"), CA.pem)
    mutual = {"tls_mutual": True, "player_calls_per_second": 1e5}
    async with sample_server(**secret.settings(), **mutual) as server:
        settings = PeerSettings(**own.settings(), table_address=server.address)
        held = Certificates(settings)
        peer = Peer(settings, "web", "table", held)
        cleanup.push_async_callback(peer.close)
        ann = SampleClient(peer.channel, token("ann"))
        await ann.whoami()
        tries, opener = [], peer.channel._open
        peer.channel._open = lambda credentials: tries.append(credentials) or opener(credentials)
        own.write(*NEXT_CA.issue("caller"), NEXT_CA.pem)
        held.refresh()
        await wait_until(lambda: len(tries) >= 3)
        assert await ann.whoami() == "ann player"


async def answers(client):
    with contextlib.suppress(grpc.aio.AioRpcError):
        return await client.whoami()


class HeadlessDns(asyncio.DatagramProtocol):
    """Knows no name until `ready`, as Kubernetes does for a Service with no ready pod."""

    def __init__(self):
        self.ready = False
        self.lookups = collections.Counter()

    def connection_made(self, transport):
        self._transport = transport

    def datagram_received(self, query, sender):
        end = query.index(0, 12)
        name, wants_ipv4 = query[12:end], query[end + 1 : end + 3] == b"\0\1"
        self.lookups[name] += wants_ipv4
        record = b"\xc0\x0c\0\1\0\1\0\0\0\0\0\4" + socket.inet_aton("127.0.0.1")
        answer = record if self.ready and wants_ipv4 else b""
        flags = b"\x85\x80" if self.ready else b"\x85\x83"
        counts = b"\0\1" + bool(answer).to_bytes(2) + b"\0\0\0\0"
        self._transport.sendto(query[:2] + flags + counts + query[12 : end + 5] + answer, sender)


@pytest.mark.long
async def test_a_name_with_no_address_is_looked_up_at_a_steady_pace(
    sample_server, token, cleanup, monkeypatch
):
    loop = asyncio.get_running_loop()
    transport, dns = await loop.create_datagram_endpoint(HeadlessDns, ("127.0.0.1", 0))
    cleanup.callback(transport.close)
    through = f"dns://127.0.0.1:{transport.get_extra_info('sockname')[1]}/"
    insecure = grpc.aio.insecure_channel
    monkeypatch.setattr(
        grpc.aio,
        "insecure_channel",
        lambda target, options: insecure(target.replace("dns:///", through), options),
    )
    port = (await cleanup.enter_async_context(sample_server())).address.rpartition(":")[2]
    peer = Peer(PeerSettings(table_address=f"ours.test.:{port}"), "web", "table")
    cleanup.push_async_callback(peer.close)
    plain = await cleanup.enter_async_context(open_channel(f"plain.test.:{port}"))
    ann = SampleClient(peer.channel, token("ann"))
    assert not await answers(ann)
    assert not await answers(SampleClient(plain, token("ann")))

    # gRPC by itself takes four minutes to make so many.
    await wait_until(lambda: dns.lookups[b"\4ours\4test"] >= 12)
    assert 0 < dns.lookups[b"\5plain\4test"] < 9
    dns.ready = True
    await wait_until(lambda: answers(ann))
