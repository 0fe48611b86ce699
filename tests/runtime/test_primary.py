"""Finding the server that takes writes: a URL's hosts and parameters, standbys and poolers."""

import asyncio
import contextlib
import os
import socket
from urllib.parse import urlsplit

import asyncpg
import pytest
from structlog.testing import capture_logs

from dealerd.runtime.database import open_database, ping_database
from dealerd.runtime.errors import CannotStart
from dealerd.runtime.outages import is_outage
from dealerd.runtime.settings import DatabaseSettings
from dealerd_services.local_room.postgres import check_postgres
from dealerd_services.local_room.supervisor import Child
from tests.support.certificates import Authority
from tests.support.servers import supervised
from tests.support.standby import postgres_pair
from tests.support.tools import need
from tests.support.waiting import wait_until

CHIPS = "CREATE TABLE chips (count integer); INSERT INTO chips VALUES (1)"
WRITE = "UPDATE chips SET count = count + 1 RETURNING inet_server_port()"


@pytest.fixture
def opening(migrations_package):
    package = migrations_package(CHIPS)

    def opening(url, *, wait=True, on_connect=None, **settings):
        chosen = DatabaseSettings(database_url=url, **settings)
        return open_database(chosen, "cage", package, wait=wait, on_connect=on_connect)

    return opening


@pytest.fixture
def silent():
    """An address that accepts connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"127.0.0.1:{listener.getsockname()[1]}"


@pytest.fixture
def closed():
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{holder.getsockname()[1]}"


@pytest.fixture
async def pair():
    async with postgres_pair() as pair:
        yield pair


def address_in(url):
    return urlsplit(url).netloc.rpartition("@")[2]


def at(url, *addresses):
    return url.replace(address_in(url), ",".join(addresses))


def port_of(address):
    return int(address.rpartition(":")[2])


async def succeeds(call):
    """Its result, or False in an outage."""
    try:
        return await call or True
    except Exception as error:
        if not is_outage(error):
            raise
        return False


async def fails(call):
    return not await succeeds(call)


async def fill(pool, count=3):
    async with contextlib.AsyncExitStack() as stack:
        for _ in range(count):
            await stack.enter_async_context(pool.acquire())


async def test_hosts_that_are_silent_or_closed_are_passed_over(
    opening, database_url, silent, closed
):
    url = at(database_url, silent, closed, address_in(database_url))
    async with opening(url, wait=False, database_timeout_seconds=3600) as pool:
        assert await pool.fetchval(WRITE)
    await check_postgres(url + "&connect_timeout=3600")


async def test_hosts_may_be_in_the_query(opening, database_url, silent):
    ports = f"{port_of(silent)},{port_of(address_in(database_url))}"
    url = f"{at(database_url)}&host=127.0.0.1,127.0.0.1&port={ports}"
    async with opening(url, wait=False) as pool:
        assert await pool.fetchval(WRITE)


async def test_hosts_may_be_in_the_environment(opening, database_url, silent, monkeypatch):
    monkeypatch.setenv("PGHOST", "127.0.0.1,127.0.0.1")
    monkeypatch.setenv("PGPORT", f"{port_of(silent)},{port_of(address_in(database_url))}")
    async with opening(at(database_url), wait=False) as pool:
        assert await pool.fetchval(WRITE)


async def test_each_host_gives_its_reason_within_connect_timeout(
    opening, database_url, silent, closed
):
    url = at(database_url, silent, closed) + "&connect_timeout=1"
    with pytest.raises(CannotStart, match=r"host 1: TimeoutError; host 2: .*Connect call failed"):
        await opening(url, wait=False, database_timeout_seconds=3600).__aenter__()


async def test_a_local_room_says_that_no_host_answers(database_url, closed):
    with pytest.raises(CannotStart, match="no PostgreSQL answers"):
        await check_postgres(at(database_url, closed, closed))


async def test_the_usual_parameters_of_libpq_are_taken(opening, database_url):
    url = database_url + (
        "&connect_timeout=10&keepalives=1&keepalives_idle=31&keepalives_interval=7"
        "&keepalives_count=4&tcp_user_timeout=9000&channel_binding=prefer&gssencmode=disable"
        "&sslsni=1&sslcompression=0&fallback_application_name=x&application_name=y"
        "&client_encoding=UTF8&target_session_attrs=read-write&load_balance_hosts=disable"
        "&options=-c%20work_mem%3D7MB%20-c%20search_path%3Dpublic&lock_timeout=9s"
    )
    async with opening(url) as pool, pool.acquire() as connection:
        names = ("work_mem", "lock_timeout", "search_path", "jit", "application_name")
        values = [await connection.fetchval(f"SHOW {name}") for name in names]
        assert values == ["7MB", "9s", "cage", "off", "dealerd-cage"]
        link = connection._transport.get_extra_info("socket")
        assert link.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)
        assert link.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPINTVL) == 7


@pytest.mark.parametrize(
    ("parameter", "complaint"),
    [
        ("channel_binding=require", "channel_binding only to disable or prefer"),
        ("target_session_attrs=standby", "target_session_attrs only to any or primary"),
        ("require_auth=hunter2", "require_auth, which dealerd does not support"),
        ("connect_timeout=hunter2", "connect_timeout to a whole number"),
        ("keepalives_count=128", "127 at most"),
        ("sslrootcert=system", "only with sslmode=verify-full"),
        ("conect_timeout=1", 'unrecognized configuration parameter "conect_timeout"'),
        ("hunter2", "malformed"),
    ],
)
async def test_a_parameter_that_cannot_be_honoured_is_named(
    opening, database_url, parameter, complaint
):
    with pytest.raises(CannotStart, match=complaint) as error:
        await opening(f"{database_url}&{parameter}").__aenter__()
    assert "hunter2" not in str(error.value)


@pytest.mark.long
async def test_start_up_waits_for_a_primary_and_a_pool_keeps_no_standby(opening, pair, silent):
    async with opening(at(pair.url(), pair.standby.address, pair.primary.address)):
        await pair.catch_up()
    plain = at(pair.standby.url(), pair.standby.address, pair.primary.address)
    async with opening(plain) as pool:
        assert await pool.fetchval(WRITE) == port_of(pair.primary.address)
        await pair.kill_primary()
        await wait_until(lambda: fails(pool.fetchval("SELECT 1")))
        assert await fails(pool.fetchval("SELECT 1"))
        assert await fails(ping_database(pool))
        await check_postgres(plain)

        async def start(url):
            async with opening(url, database_timeout_seconds=3600) as late:
                return await late.fetchval(WRITE)

        with capture_logs() as logs:
            urls = pair.url(), at(pair.url(), silent, pair.standby.address)
            starting = asyncio.gather(*map(start, urls))
            await wait_until(lambda: "is a standby" in str(logs) or starting.done())
        await pair.promote()
        assert await starting == [port_of(pair.primary.address)] * 2
        assert await pool.fetchval(WRITE) == port_of(pair.primary.address)
        await ping_database(pool)


@pytest.mark.long
@pytest.mark.parametrize("noticed_by", [ping_database, lambda pool: pool.execute(WRITE)])
async def test_a_primary_that_is_made_read_only_is_left_at_once(opening, pair, noticed_by):
    async with opening(pair.url()) as pool:
        await fill(pool)
        await pair.catch_up()
        await pair.primary.configure("default_transaction_read_only", "on")
        await wait_until(lambda: fails(noticed_by(pool)))
        assert await fails(ping_database(pool))

        await pair.promote()
        ports = await asyncio.gather(*(pool.fetchval(WRITE) for _ in range(3)))
        assert ports == [port_of(pair.primary.address)] * 3


@pytest.mark.long
async def test_a_pool_is_never_on_two_primaries(opening, pair):
    old = pair.primary
    async with opening(pair.url(), database_timeout_seconds=3600) as pool:
        await fill(pool)
        await pair.catch_up()
        await pair.promote()
        async with pool.acquire() as busy:
            asleep = asyncio.create_task(succeeds(busy.execute("SELECT pg_sleep(3600)")))
            await old.fetchval("ALTER DATABASE dealerd ALLOW_CONNECTIONS false")
            await fill(pool, 3)
            assert not await asleep

        await old.fetchval("ALTER DATABASE dealerd ALLOW_CONNECTIONS true")
        ports = await asyncio.gather(*(pool.fetchval(WRITE) for _ in range(6)))
        assert ports == [port_of(pair.primary.address)] * 6


@pytest.mark.long
async def test_readiness_fails_while_commits_wait_for_a_standby(opening, pair, monkeypatch):
    monkeypatch.setattr("dealerd.runtime.database._STUCK_SECONDS", 0.1)
    await pair.set_synchronous(True)
    async with opening(pair.url(), database_timeout_seconds=3600) as pool:
        await ping_database(pool)
        await pair.hold_back()
        writing = asyncio.create_task(pool.fetchval(WRITE))
        await wait_until(lambda: fails(ping_database(pool)))
        await pair.resume()
        await writing
        await ping_database(pool)


@pytest.mark.long
@pytest.mark.parametrize("mended_by", ["resume", "promote"])
async def test_commits_that_are_given_up_do_not_fill_the_server(opening, pair, mended_by):
    """Each keeps a server process, which waits for the standby or for the first one's lock."""
    waiting = (
        "SELECT count(*) FROM pg_stat_activity"
        " WHERE wait_event = 'SyncRep' OR wait_event_type = 'Lock'"
    )
    await pair.set_synchronous(True)
    async with opening(pair.url(), database_timeout_seconds=1) as pool:
        await pair.hold_back()
        for _ in range(6):
            assert await fails(pool.fetchval(WRITE))
        assert await pair.primary.fetchval(waiting) <= 2

        await getattr(pair, mended_by)()
        port = await wait_until(lambda: succeeds(pool.fetchval(WRITE)))
        assert port == port_of(pair.primary.address)


@pytest.mark.long
async def test_renewed_certificates_are_used_for_the_next_connection(opening, pair, tmp_path):
    server = pair.primary

    def renew_client(authority):
        texts = authority.pem, *authority.issue("dealerd")
        for name, text in zip(("sslrootcert", "sslcert", "sslkey"), texts, strict=True):
            (tmp_path / name).write_text(text)

    first, second = Authority(), Authority()
    await server.require_certificates(first)
    renew_client(first)
    files = "&".join(f"{name}={tmp_path / name}" for name in ("sslrootcert", "sslcert", "sslkey"))
    async with opening(server.url().replace("disable", f"verify-full&{files}")) as pool:
        await server.require_certificates(second)
        await wait_until(lambda: fails(pool.fetchval(WRITE)))
        assert await fails(pool.fetchval(WRITE))
        renew_client(second)
        assert await pool.fetchval(WRITE)

    with pytest.raises(CannotStart, match="certificate verify failed"):
        await opening(server.url().replace("sslmode=disable", "sslrootcert=system")).__aenter__()


@contextlib.asynccontextmanager
async def pgbouncer(database_url, mode):
    """Gives the URL of the same database by way of PgBouncer."""
    target = urlsplit(database_url)
    with supervised() as (folder, ports, supervisor):
        address = ports.reserve()
        url = at(database_url, address)
        (folder / "users").write_text(f'"{target.username}" "{target.password}"\n')
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host={target.hostname} port={target.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port_of(address)}\n"
            f"unix_socket_dir =\npool_mode = {mode}\n"
            f"auth_type = scram-sha-256\nauth_file = {folder}/users\n"
        )
        folder.chmod(0o755)

        async def answers():
            with contextlib.suppress(OSError):
                await (await asyncpg.connect(url)).close()
                return True

        command = [need("pgbouncer"), str(folder / "pgbouncer.ini")]
        command += ["--user=nobody"] if os.geteuid() == 0 else []
        child = Child("pgbouncer", command, {}, folder / "pgbouncer.log", address, answers)
        await supervisor.adopt(child).ready()
        yield url


async def test_pgbouncer_in_session_mode_gets_the_settings_before_the_hook(opening, database_url):
    seen = []

    async def on_connect(connection):
        seen.append(await connection.fetchval("SELECT count(*) FROM chips"))

    async with pgbouncer(database_url, "session") as url:
        # The second time, the server's sessions have had other clients.
        for _ in range(2):
            async with opening(url, on_connect=on_connect) as pool:
                await fill(pool, 2)
                await ping_database(pool)
                assert await pool.fetchval(WRITE)
                assert await pool.fetchval("SHOW idle_in_transaction_session_timeout") == "4s"
    assert seen == [1] * 4


async def test_pgbouncer_in_transaction_mode_is_refused(opening, database_url):
    async with pgbouncer(database_url, "transaction") as url, opening(url) as pool:
        with pytest.raises(CannotStart, match="transaction mode is not supported"):
            await fill(pool, 2)
