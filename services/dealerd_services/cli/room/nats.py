"""A nats-server with JetStream in a folder."""

import asyncio
import functools
import json
from pathlib import Path

from dealerd.runtime.addresses import split_address
from dealerd_services.cli.room.binaries import nats_server
from dealerd_services.cli.room.supervisor import Child

_USER = "dealerd"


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
