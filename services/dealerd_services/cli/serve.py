"""`dealerd serve`: one service."""

import importlib
from typing import Annotated

import typer

SERVICES = ("table", "dealer", "evaluator", "wallet", "tournament", "web")
# The services that store something, each in a schema of its own.
SCHEMAS = {"table": "tables", "wallet": "wallet", "tournament": "tournaments"}

app = typer.Typer()


@app.command()
def serve(
    service: Annotated[str, typer.Argument(metavar="SERVICE", help=f"{', '.join(SERVICES)}.")],
) -> None:
    """Run one service until SIGTERM, with its settings from DEALERD_* variables."""
    if service not in SERVICES:
        raise typer.BadParameter(f"SERVICE must be one of {', '.join(SERVICES)}")
    importlib.import_module(f"dealerd_services.{service}.main").main()
