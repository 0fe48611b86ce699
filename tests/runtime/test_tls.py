"""TLS for clients, between services, and towards NATS and PostgreSQL."""

import os
import shutil

import asyncpg
import grpc
import pytest

from dealerd.runtime.bus import Bus
from dealerd.runtime.database import open_database
from dealerd.runtime.errors import CannotStart
from dealerd.runtime.peers import Peer
from dealerd.runtime.settings import BusSettings, DatabaseSettings, PeerSettings, ServerSettings
from dealerd.runtime.tokens import mint_service_token
from tests.runtime.sample_service import SampleClient, refusal
from tests.runtime.test_bus import connected
from tests.support.certificates import Authority
from tests.support.waiting import wait_until

CA = Authority()
CERT, KEY = CA.issue("room")
IDENTITY = {"tls_cert": CERT, "tls_key": KEY, "tls_ca": CA.pem}


def trusting(authority, cert=None, key=None):
    pems = [pem and pem.encode() for pem in (authority.pem, key, cert)]
    return grpc.ssl_channel_credentials(*pems)


@pytest.fixture
def pem_files(tmp_path):
    for name, pem in {"ca": CA.pem, "cert": CERT, "key": KEY, "other": Authority().pem}.items():
        (tmp_path / name).write_text(pem)
    return tmp_path


async def test_a_tls_server_answers_only_over_tls(sample_server, channel_to, token):
    async with sample_server(**IDENTITY) as server:
        ann = SampleClient(channel_to(server.address, trusting(CA)), token("ann"))
        assert await ann.whoami() == "ann player"
        for credentials in (None, trusting(Authority())):
            other = SampleClient(channel_to(server.address, credentials), token("ann"))
            assert (await refusal(other.whoami())).reason == "UNAVAILABLE"


async def test_services_need_a_certificate_and_players_do_not(
    sample_server, channel_to, keys, token
):
    secret = keys["table_dealer_secret"]
    as_table = mint_service_token(secret, "table", "dealer")
    async with sample_server(**IDENTITY, tls_mutual=True, public_listen="127.0.0.1:0") as server:
        settings = PeerSettings(
            **IDENTITY, dealer_address=server.address, table_dealer_secret=secret
        )
        peer = Peer(settings, "table", "dealer")
        await peer.call(peer.channel.unary_unary("/dealerd.api.v1.DealerService/ListKeys"), b"")
        await peer.close()

        for credentials in (trusting(CA), trusting(CA, *Authority().issue("table"))):
            outsider = SampleClient(channel_to(server.address, credentials), as_table)
            assert (await refusal(outsider.internal_keys())).reason == "UNAVAILABLE"

        public = channel_to(server.public_address, trusting(CA))
        assert await SampleClient(public, token("ann")).whoami() == "ann player"
        assert (
            "mutual TLS" in (await refusal(SampleClient(public, as_table).internal_keys())).message
        )


async def test_a_key_that_is_not_the_certificates_is_named(sample_server):
    with pytest.raises(CannotStart, match="PEM pair"):
        await sample_server(tls_cert=CERT, tls_key=CA.issue("other")[1]).__aenter__()


@pytest.mark.parametrize("address", ["0.0.0.0:0", "[::]:0", "192.0.2.1:1", "room.example:1"])
def test_plain_text_beyond_loopback_must_be_asked_for(address):
    with pytest.raises(CannotStart, match="DEALERD_ALLOW_PLAINTEXT=true"):
        ServerSettings().require_privacy(address)
    ServerSettings(allow_plaintext=True).require_privacy(address)
    ServerSettings(**IDENTITY).require_privacy(address)


@pytest.mark.parametrize("setting", ["listen", "public_listen"])
async def test_a_server_does_not_start_in_plain_text_beyond_loopback(sample_server, setting):
    with pytest.raises(CannotStart, match="plain text"):
        await sample_server(**{setting: "0.0.0.0:0"}).__aenter__()


async def test_nats_with_mutual_tls_and_a_password(nats_server, pem_files):
    nats_server.process.command += [
        "--tlsverify",
        *(f"--tls{flag}={pem_files / name}" for flag, name in (("cert",) * 2, ("key",) * 2)),
        f"--tlscacert={pem_files / 'ca'}",
    ]
    await nats_server.process.restart()
    credentials, _, address = nats_server.url.removeprefix("nats://").partition("@")
    user, _, password = credentials.partition(":")
    settings = BusSettings(
        nats_url=f"tls://{address}",
        nats_user=user,
        nats_password=password,
        **{f"nats_tls_{name}_file": pem_files / name for name in ("ca", "cert", "key")},
    )
    async with connected(Bus(settings, "test")) as bus:
        await bus.client.flush()


@pytest.fixture
async def tls_database_url(postgres, database_url, pem_files):
    """The shared server, with TLS on for this test."""
    connection = await asyncpg.connect(database_url)
    folder = postgres.process.log.with_name("postgres")
    owner = folder.stat()
    for source, name in (("cert", "server.crt"), ("key", "server.key")):
        copy = shutil.copy(pem_files / source, folder / name)
        os.chown(copy, owner.st_uid, owner.st_gid)
        os.chmod(copy, 0o600)

    async def turn(setting):
        await connection.execute(f"ALTER SYSTEM SET ssl = {setting}")
        await connection.execute("SELECT pg_reload_conf()")
        await wait_until(lambda: connection.fetchval("SELECT current_setting('ssl') = $1", setting))

    await turn("on")
    yield database_url.partition("?")[0]
    await turn("off")
    await connection.close()


async def test_postgres_with_a_verified_certificate(tls_database_url, pem_files):
    def opened(ca):
        verifying = f"{tls_database_url}?sslmode=verify-full&sslrootcert={pem_files / ca}"
        settings = DatabaseSettings(database_url=verifying)
        return open_database(settings, "wallet", "dealerd_services.wallet")

    async with opened("ca") as pool:
        assert await pool.fetchval("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()")
    for wrong in ("other", "missing"):
        with pytest.raises(CannotStart, match="DEALERD_DATABASE_URL"):
            await opened(wrong).__aenter__()
