"""What `backup` and `restore` share: which database they mean, and how they are interrupted."""

import asyncio
import os
import signal
from collections.abc import Coroutine
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from dealerd.runtime.settings import DatabaseSettings, load_settings

T = TypeVar("T")

_VARIABLES = ("DEALERD_DATABASE_URL", "DEALERD_DATABASE_URL_FILE")

Data = Annotated[
    Path,
    typer.Option(
        envvar="DEALERD_DATA",
        metavar="DIR",
        help="The local room's folder, if DEALERD_DATABASE_URL is not set.",
    ),
]


def outside_database() -> DatabaseSettings | None:
    """As for `dealerd up`, it takes the place of the one in the data folder."""
    return load_settings(DatabaseSettings) if any(map(os.environ.get, _VARIABLES)) else None


def run_interruptibly(work: Coroutine[Any, Any, T]) -> T:
    """SIGTERM cancels it as Ctrl-C does, so that it removes its unfinished files."""

    async def until_signalled() -> T:
        task = asyncio.create_task(work)
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        return await task

    try:
        return asyncio.run(until_signalled())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None
