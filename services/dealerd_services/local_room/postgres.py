"""A PostgreSQL cluster in a folder, also for root, as whom PostgreSQL refuses to run."""

import asyncio
import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import asyncpg
from pydantic import SecretStr

from dealerd.runtime.addresses import join_address, split_address
from dealerd.runtime.errors import CannotStart
from dealerd.runtime.primary import NoPrimary, Primary
from dealerd.runtime.settings import DatabaseSettings
from dealerd_services.local_room.binaries import is_open_to_all, postgres_folder
from dealerd_services.local_room.supervisor import Child

OWNER = "dealerd"
DATABASE = "dealerd"

_ENV = {"PATH": "/usr/bin:/bin", "LC_ALL": "C", "TZ": "UTC"}
_SETTINGS = {"unix_socket_directories": "", "max_connections": "400", "max_wal_size": "512MB"}


class Postgres:
    def __init__(self, folder: Path, address: str, password: str) -> None:
        self._folder = folder
        self._address = address
        self._password = password
        self._descriptors: list[int] = []

    def url(self, database: str = DATABASE, role: str = OWNER, password: str = "") -> str:
        credentials = f"{role}:{password or self._password}"
        return f"postgresql://{credentials}@{self._address}/{database}?sslmode=disable"

    def prepare(self, log: Path, *, throwaway: bool = False) -> Child:
        """Make the cluster if there is none, and give its server, not yet started."""
        version = self._folder / "PG_VERSION"
        self.programs = postgres_folder(int(version.read_text()) if version.exists() else None)
        if os.geteuid() == 0 and not is_open_to_all(self.programs):
            raise CannotStart(
                f"PostgreSQL cannot run as root, and other users cannot enter {self.programs}:"
                " set DEALERD_CACHE to a folder that they can"
            )
        if not version.exists():
            self._initialise(throwaway)
        path, options = self._hand_over(self._folder)
        host, port = split_address(self._address)
        settings = {**_SETTINGS, "listen_addresses": host, "port": port}
        command = [str(self.programs / "postgres"), "-D", path]
        command += [f"--{name}={value}" for name, value in settings.items()]
        return Child(
            "postgres",
            command,
            dict(_ENV),
            log,
            self._address,
            self._answers,
            stop_signal=signal.SIGINT,  # SIGTERM would wait for clients to leave
            kill_signal=signal.SIGQUIT,  # SIGKILL would leak its shared memory
            attempts=15,  # it refuses to start until a killed server's backends have gone
            popen_options=options,
        )

    async def admit(self, passwords: Mapping[str, str]) -> None:
        """Make the database, and roles that may each create a schema which no other can read."""
        connection = await asyncpg.connect(self.url("postgres"))
        try:
            if not await connection.fetch("SELECT FROM pg_database WHERE datname = $1", DATABASE):
                await connection.execute(f"CREATE DATABASE {DATABASE}")
            for role, password in passwords.items():
                if not await connection.fetch("SELECT FROM pg_roles WHERE rolname = $1", role):
                    await connection.execute(f"CREATE ROLE {role}")
                literal = await connection.fetchval("SELECT quote_literal($1::text)", password)
                await connection.execute(
                    f"ALTER ROLE {role} LOGIN PASSWORD {literal};"
                    f" GRANT CREATE ON DATABASE {DATABASE} TO {role}"
                )
        finally:
            await connection.close()

    def close(self) -> None:
        while self._descriptors:
            os.close(self._descriptors.pop())

    def _initialise(self, throwaway: bool) -> None:
        """Under another name first, so that a start that is cut short leaves no half cluster."""
        fresh = self._folder.with_suffix(".new")
        shutil.rmtree(fresh, ignore_errors=True)
        (fresh / "cluster").mkdir(parents=True)
        (fresh / "password").write_text(self._password)
        path, options = self._hand_over(fresh)
        command = [str(self.programs / "initdb"), f"{path}/cluster", f"--pwfile={path}/password"]
        command += [f"--username={OWNER}", "--auth=scram-sha-256", "--encoding=UTF8", "--no-locale"]
        command += ["--no-sync"] if throwaway else []
        done = subprocess.run(command, env=_ENV, capture_output=True, text=True, **options)
        if done.returncode:
            why = done.stderr.strip().partition("\n")[0]
            raise CannotStart(f"cannot make a database in {self._folder} ({why})")
        (fresh / "cluster").rename(self._folder)
        shutil.rmtree(fresh)

    def _hand_over(self, folder: Path) -> tuple[str, dict[str, Any]]:
        """The path by which PostgreSQL's programs reach the folder, and how to run them."""
        folder.chmod(0o700)
        if os.geteuid() != 0:
            return str(folder), {"cwd": "/"}
        user = _unprivileged_user()
        if folder.stat().st_uid != user.pw_uid:
            for path in (*folder.rglob("*"), folder):
                os.lchown(path, user.pw_uid, user.pw_gid)
        options = {"cwd": "/", "user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
        if sys.platform != "linux":
            return str(folder), options
        # That user may be unable to enter the folders above, such as /root. An open descriptor
        # leads to this one folder, and nothing else has to be opened up.
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        self._descriptors.append(descriptor)
        return f"/proc/self/fd/{descriptor}", {**options, "pass_fds": [descriptor]}

    async def _answers(self) -> bool:
        try:
            connection = await asyncpg.connect(self.url("postgres"), timeout=2)
        except asyncpg.InvalidPasswordError:
            raise CannotStart(
                f"the database in {self._folder} refuses the room's password: restore the keys"
                " folder that belongs to it"
            ) from None
        except (OSError, asyncpg.PostgresError, asyncio.IncompleteReadError):
            return False
        connection.terminate()
        return True


def role_of(service: str) -> str:
    """As in the chart and the manual."""
    return f"dealerd_{service}"


def running_address(cluster: Path) -> str:
    """Where the cluster's server listens, from the file in which it says so."""
    try:
        _, _, _, port, _, host, *_ = (cluster / "postmaster.pid").read_text().splitlines()
        return join_address(host, int(port))
    except (FileNotFoundError, ValueError):
        raise CannotStart(
            f"the room is running, but its database in {cluster} is not: try again in a moment,"
            " or set DEALERD_DATABASE_URL if the room has that"
        ) from None


async def check_postgres(url: str) -> None:
    """Only that a server is there: the services judge the rest, and say what is wrong."""
    try:
        settings = DatabaseSettings(database_url=SecretStr(url))
        connection = await Primary(settings, "dealerd", {}).connect()
    except NoPrimary:
        return
    except (ConnectionError, TimeoutError, socket.gaierror):
        raise CannotStart(
            "no PostgreSQL answers at DEALERD_DATABASE_URL: start it, or unset that to have one run"
        ) from None
    except (OSError, ValueError, AttributeError, asyncpg.PostgresError, asyncpg.InterfaceError):
        return
    connection.terminate()


def owners_pool(url: str, min_size: int = 1) -> asyncpg.Pool:
    """For benchmarks, which run SQL of their own. It reads the URL as the services do."""
    settings = DatabaseSettings(database_url=SecretStr(url), database_timeout_seconds=86400)
    primary = Primary(settings, "dealerd", {})
    return asyncpg.create_pool(
        connect=lambda *_url, **_defaults: primary.connect(), min_size=min_size
    )


def _unprivileged_user() -> pwd.struct_passwd:
    for name in ("postgres", "nobody"):
        try:
            return pwd.getpwnam(name)
        except KeyError:
            continue
    raise CannotStart("PostgreSQL cannot run as root: add a user postgres, or run as another user")
