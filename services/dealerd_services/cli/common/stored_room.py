"""What `backup` and `restore` share: which database they mean, and how they are interrupted."""

import os
import signal
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from dealerd.runtime.settings import DatabaseSettings, load_settings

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


def unwind_on_signals() -> None:
    """So that unfinished files are removed, even while the event loop is held up."""

    def interrupt(*_: object) -> NoReturn:
        raise KeyboardInterrupt

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, interrupt)
