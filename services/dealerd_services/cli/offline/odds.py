"""`dealerd odds`: each hand's chance to win."""

import dataclasses
import json
from typing import Annotated

import typer

from dealerd.poker.cards import format_cards, parse_cards
from dealerd_services.cli.common.game_names import game_id
from dealerd_services.cli.common.game_options import Game, Options, read_options
from dealerd_services.cli.common.options import Json
from dealerd_services.cli.common.output import print_table
from dealerd_services.evaluator.equity import USUAL_SAMPLES, calculate_equity

app = typer.Typer()


@app.command()
def odds(
    hands: Annotated[
        list[str], typer.Argument(metavar="HAND...", help="Such as AsKd; ?? is an unknown card.")
    ],
    game: Game = "holdem",
    board: Annotated[str, typer.Option(metavar="CARDS", help="The board so far.")] = "",
    dead: Annotated[str, typer.Option(metavar="CARDS", help="Cards that are out of play.")] = "",
    options: Options = None,
    samples: Annotated[
        int, typer.Option(metavar="N", help="Run-outs to try, if there are too many to count.")
    ] = USUAL_SAMPLES,
    seed: Annotated[int | None, typer.Option(min=0, help="Makes a sample repeatable.")] = None,
    as_json: Json = False,
) -> None:
    """Work out each hand's share of the pot in a board or stud game. It needs no room."""
    rules = read_options(options)
    equity = calculate_equity(game_id(game), rules, board, hands, dead, samples, seed)
    if as_json:
        print(json.dumps(dataclasses.asdict(equity)))
        return
    rows = []
    for hand, chances in zip(hands, equity.hands, strict=True):
        error = "" if equity.exact else f" ± {2 * chances.standard_error:.2%}"
        cards = format_cards(parse_cards(hand, allow_unknown=True))
        rows.append(
            [cards, f"{chances.equity:.2%}{error}", f"{chances.win:.2%}", f"{chances.split:.2%}"]
        )
    print_table(["HAND", "EQUITY", "WINS", "SPLITS"], rows, right=["EQUITY", "WINS", "SPLITS"])
    if equity.exact:
        print(f"Exact, over all {equity.run_outs:,} run-outs.")
    else:
        print(f"From {equity.run_outs:,} random run-outs; right within the ± 19 times in 20.")
