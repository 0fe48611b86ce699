"""`dealerd serve`: one service."""

import gc
import importlib
from typing import Annotated

import typer

from dealerd_services import SERVICES

app = typer.Typer()


@app.command()
def serve(
    service: Annotated[str, typer.Argument(metavar="SERVICE", help=f"{', '.join(SERVICES)}.")],
) -> None:
    """Run one service until SIGTERM, with its settings from DEALERD_* variables."""
    if service not in SERVICES:
        raise typer.BadParameter(f"SERVICE must be one of {', '.join(SERVICES)}")
    # Imports make hardly any garbage, and looking for it takes a tenth of a start.
    gc.disable()
    module = importlib.import_module(f"dealerd_services.{service}.main")
    gc.freeze()
    gc.enable()
    module.main()
