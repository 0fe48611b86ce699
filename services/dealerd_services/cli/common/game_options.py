"""`--game` and `--option`, as several commands take them."""

from typing import Annotated

import typer

Game = Annotated[str, typer.Option(metavar="ID", help="The game, such as holdem or razz.")]
Options = Annotated[
    list[str] | None,
    typer.Option("--option", metavar="NAME=VALUE", help="A rule, such as hi_lo=on. Repeatable."),
]


def read_options(texts: list[str] | None, flag: str = "--option") -> dict[str, str]:
    options: dict[str, str] = {}
    for text in texts or ():
        name, equals, value = text.partition("=")
        name = name.strip().lower().replace("-", "_")
        if not equals or name in options:
            raise typer.BadParameter("write each option once, as NAME=VALUE", param_hint=flag)
        options[name] = value.strip()
    return options
