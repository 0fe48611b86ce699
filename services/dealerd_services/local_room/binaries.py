"""Finds PostgreSQL and nats-server, or fetches them into a cache."""

import asyncio
import contextlib
import fcntl
import hashlib
import io
import os
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path

from dealerd.runtime.errors import CannotStart

OLDEST_POSTGRES = 14
FETCHED_POSTGRES = 17

_FETCH_SECONDS = 300
_NATS_VERSION = "v2.10.22"
_NATS_RELEASES = "https://github.com/nats-io/nats-server/releases/download"
_NATS_SHA256 = {
    "linux-amd64": "db0b3ccbe4cbdd3872ae7486ec4f6b0f85824632a0789f4da2e0a8518390483e",
    "linux-arm64": "b4da77b2b194dc5fcf13a1df0dad59ba7e87ae4423f254c50534015b7c8a2369",
    "darwin-amd64": "e99eb01a886b5de05972445e362e48cf8ad10b45e4cd5a5592475b184f8f81c9",
    "darwin-arm64": "93ce74f61a49d8fa9dfbf420e5a844e25309e429c5c8e27b54b3283d0712fcff",
}


def cache_folder() -> Path:
    if chosen := os.environ.get("DEALERD_CACHE"):
        return Path(chosen).absolute()
    if os.geteuid() == 0:
        # The user that PostgreSQL drops to cannot enter root's home.
        return Path("/var/cache/dealerd")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dealerd"


def postgres_folder(major: int | None = None) -> Path:
    """The folder of `postgres` and `initdb`. Existing data needs the `major` that wrote it."""
    for folder in _installed_postgres():
        found = _major_of(folder / "postgres")
        if found >= OLDEST_POSTGRES and major in (None, found):
            return folder
    wanted = major or FETCHED_POSTGRES
    return _fetched_postgres(wanted, f"install PostgreSQL {wanted}, or set DEALERD_DATABASE_URL")


def postgres_clients(major: int) -> Path:
    """The folder of that version's `pg_dump` and `pg_restore`, which may come without a server."""
    folders = [Path(f"/usr/lib/postgresql/{major}/bin"), *map(Path, os.get_exec_path())]
    for folder in folders:
        programs = (folder / "pg_dump", folder / "pg_restore")
        if all(each.exists() and _major_of(each) == major for each in programs):
            return folder
    return _fetched_postgres(
        major, f"put the pg_dump and pg_restore of version {major} on the PATH"
    )


def _fetched_postgres(major: int, cure: str) -> Path:
    prefix = _cached(
        f"postgresql-{major}", lambda target: asyncio.run(_fetch_postgres(major, target)), cure
    )
    return prefix / "bin"


def nats_server() -> Path:
    if installed := _installed_nats():
        return Path(installed)
    folder = _cached(
        "nats-server", _fetch_nats, cure="install nats-server 2.9 or later, or set DEALERD_NATS_URL"
    )
    return folder / "nats-server"


def _installed_nats() -> str | None:
    return shutil.which("nats-server") or shutil.which("nats-server", path="/usr/sbin")


def _installed_postgres() -> Iterator[Path]:
    on_path = shutil.which("postgres")
    folders = [Path(on_path).resolve().parent] if on_path else []
    folders += sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    for folder in folders:
        usable = os.geteuid() != 0 or is_open_to_all(folder)
        if usable and (folder / "postgres").exists() and (folder / "initdb").exists():
            yield folder


def is_open_to_all(folder: Path) -> bool:
    return all(step.stat().st_mode & 0o001 for step in (folder, *folder.parents))


def _major_of(program: Path) -> int:
    said = subprocess.run([program, "-V"], capture_output=True, text=True).stdout
    digits = said.partition("(PostgreSQL) ")[2][:2]
    return int(digits) if digits.isdecimal() else 0


def _cached(name: str, fetch: Callable[[Path], None], cure: str) -> Path:
    """Rooms that start together fetch once, and a fetch that was cut short is done again."""
    target = cache_folder() / name
    complete = target / ".complete"
    if complete.exists():
        return target
    try:
        with _readable_by_all():
            target.parent.mkdir(parents=True, exist_ok=True)
            with (target.parent / f"{name}.lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not complete.exists():
                    print(f"{name} is not installed: fetching it into {target}", file=sys.stderr)
                    shutil.rmtree(target, ignore_errors=True)
                    target.mkdir()
                    fetch(target)
                    complete.touch()
    except Exception as error:  # rattler's errors have no common base
        why = str(error).partition("\n")[0] or type(error).__name__
        raise CannotStart(f"cannot fetch {name} ({why}): {cure}") from None
    return target


@contextlib.contextmanager
def _readable_by_all() -> Iterator[None]:
    before = os.umask(0o022)
    try:
        yield
    finally:
        os.umask(before)


async def _fetch_postgres(major: int, target: Path) -> None:
    import rattler  # slow to import, and seldom needed

    downloads = target.parent / "downloads"
    records = await rattler.solve(
        ["conda-forge"],
        [f"postgresql {major}.*"],
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records, target, cache_dir=downloads, show_progress=False, execute_link_scripts=False
    )


def _fetch_nats(target: Path) -> None:
    if shutil.which("apt-get") and shutil.which("dpkg-deb"):
        # Some releases of Debian and Ubuntu have no such package.
        with contextlib.suppress(subprocess.SubprocessError):
            return _fetch_nats_package(target)
    system = f"{platform.system().lower()}-{platform.machine()}"
    system = system.replace("x86_64", "amd64").replace("aarch64", "arm64")
    if system not in _NATS_SHA256:
        raise ValueError(f"no release is pinned for {system}")
    url = f"{_NATS_RELEASES}/{_NATS_VERSION}/nats-server-{_NATS_VERSION}-{system}.tar.gz"
    return fetch_nats_release(url, _NATS_SHA256[system], target)


def _fetch_nats_package(target: Path) -> None:
    """With package lists of its own, apt needs no root and changes nothing on the machine."""
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        (work / "lists" / "partial").mkdir(parents=True)
        (work / "cache" / "archives" / "partial").mkdir(parents=True)
        apt = ["apt-get", "-qq", f"-oDir::State::Lists={work}/lists", f"-oDir::Cache={work}/cache"]

        def run(*command: str | Path, check: bool = True) -> None:
            subprocess.run(
                command, cwd=work, check=check, capture_output=True, timeout=_FETCH_SECONDS
            )

        # One broken source fails the update, though the others have been read.
        run(*apt, "-oAcquire::Languages=none", "update", check=False)
        run(*apt, "download", "nats-server")
        run("dpkg-deb", "-x", next(work.glob("*.deb")), "files")
        shutil.move(next(work.glob("files/usr/*bin/nats-server")), target)


def fetch_nats_release(url: str, sha256: str, target: Path) -> None:
    with urllib.request.urlopen(url, timeout=_FETCH_SECONDS) as response:
        archive = response.read()
    if hashlib.sha256(archive).hexdigest() != sha256:
        raise ValueError("the download does not have the pinned checksum")
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        for member in files:
            if member.name.endswith("/nats-server") and (program := files.extractfile(member)):
                (target / "nats-server").write_bytes(program.read())
    (target / "nats-server").chmod(0o755)
