"""The options that many commands take."""

from typing import Annotated, Any

import typer

Json = Annotated[bool, typer.Option("--json", help="Print only JSON.")]
Reason = Annotated[str, typer.Option("--reason", metavar="TEXT", help="Why, for the record.")]
CurrencyCode = Annotated[str, typer.Option("--currency", metavar="CODE", help="The currency.")]
Last = Annotated[int, typer.Option(min=0, metavar="N", help="Only the newest N; 0 for all.")]
RequestId = Annotated[
    str | None,
    typer.Option(metavar="ID", help="Run the command again with the same id, and it acts once."),
]

NO_REASON = "no reason given"


def text_option(metavar: str, help_text: str) -> Any:
    return typer.Option(metavar=metavar, help=help_text)
