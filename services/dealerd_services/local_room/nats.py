"""A nats-server with JetStream in a folder."""

import asyncio
import functools
import json
from pathlib import Path
from urllib.parse import urlsplit

from dealerd.runtime.addresses import join_address, split_address
from dealerd.runtime.errors import CannotStart
from dealerd_services.local_room.binaries import nats_server
from dealerd_services.local_room.supervisor import Child

_USER = "dealerd"
_DEFAULT_PORT = 4222


def nats_url(address: str, password: str) -> str:
    return f"nats://{_USER}:{password}@{address}"


def prepare_nats(folder: Path, address: str, password: str, log: Path) -> Child:
    folder.mkdir(mode=0o700, exist_ok=True)
    # In a file, since any user of the machine can read a command line.
    config = folder / "nats.conf"
    config.write_text(
        f"listen: {json.dumps(address)}\n"
        f"authorization {{ user: {_USER}, password: {json.dumps(password)}, timeout: 10 }}\n"
    )
    command = [
        str(nats_server()),
        "--config",
        str(config),
        "--jetstream",
        "--store_dir",
        str(folder),
    ]
    return Child("nats", command, {}, log, address, functools.partial(_greets, address))


async def check_nats(urls: str) -> None:
    """Services would wait for a configured server for ever, where a person wants to be told."""
    for url in map(urlsplit, urls.split(",")):
        if await _greets(join_address(url.hostname or "", url.port or _DEFAULT_PORT)):
            return
    raise CannotStart(
        "no nats-server answers at DEALERD_NATS_URL: start it, or unset that to have one run"
    )


async def _greets(address: str) -> bool:
    try:
        async with asyncio.timeout(2):
            reader, writer = await asyncio.open_connection(*split_address(address))
            try:
                return (await reader.readline()).startswith(b"INFO")
            finally:
                writer.close()
    except OSError:
        return False
