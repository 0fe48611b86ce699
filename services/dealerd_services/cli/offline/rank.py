"""`dealerd rank`: who wins a showdown."""

import json
import sys
from typing import Annotated

import msgspec
import typer

from dealerd.poker.cards import format_cards, parse_cards
from dealerd_services.cli.common.game_names import game_id
from dealerd_services.cli.common.game_options import Game, Options, read_options
from dealerd_services.cli.common.options import Json
from dealerd_services.cli.common.output import print_table
from dealerd_services.evaluator.questions import HalfResult, judge_showdown
from dealerd_services.evaluator.refusals import BadQuestion

_LONGEST_LINE = 65_536

app = typer.Typer()


class _Question(msgspec.Struct):
    game: str
    hands: list[str]
    board: str | None = ""
    options: dict[str, str] = {}


@app.command()
def rank(
    hands: Annotated[
        list[str] | None, typer.Argument(metavar="HAND...", help="Such as AsKd or 'A♠ 10h'.")
    ] = None,
    game: Game = "holdem",
    board: Annotated[str, typer.Option(metavar="CARDS", help="The shared cards.")] = "",
    options: Options = None,
    batch: Annotated[
        bool,
        typer.Option(
            "--batch",
            help='Read JSON lines {"game", "board", "hands"}, and write the winners\' indexes.',
        ),
    ] = False,
    as_json: Json = False,
) -> None:
    """Say what each hand makes, and which wins. It needs no room."""
    if batch == bool(hands):
        raise typer.BadParameter("name some hands, or give --batch and none")
    if not hands:
        raise typer.Exit(_answer_batch())
    high, low = judge_showdown(game_id(game), read_options(options), board, hands)
    if as_json:
        print(json.dumps({"high": high.winners, "low": low.winners}))
        return
    halves = {name: half for name, half in (("HIGH", high), ("LOW", low)) if half.hands}
    print_table(
        ["HAND", *(head for name in halves for head in (name, ""))],
        (
            [
                format_cards(parse_cards(hand)),
                *(c for h in halves.values() for c in _cells(h, index)),
            ]
            for index, hand in enumerate(hands)
        ),
    )


def _cells(half: HalfResult, index: int) -> tuple[str, str]:
    best = half.hands[index]
    verdict = "" if index not in half.winners else "wins" if len(half.winners) == 1 else "ties"
    return f"{best.description} ({format_cards(best.cards)})" if best else "no low", verdict


def _answer_batch() -> int:
    """A bad line gets {"error"} in its place, so that answers stay in step with questions."""
    failed = False
    while line := sys.stdin.buffer.readline(_LONGEST_LINE):
        try:
            if len(line) == _LONGEST_LINE:
                while line and not line.endswith(b"\n"):
                    line = sys.stdin.buffer.readline(_LONGEST_LINE)
                raise BadQuestion(f"a line must be shorter than {_LONGEST_LINE:,} bytes")
            if not (text := line.decode("utf-8-sig").strip()):
                continue
            asked = msgspec.json.decode(text, type=_Question)
            game = game_id(asked.game)
            high, low = judge_showdown(game, asked.options, asked.board or "", asked.hands)
            answer: dict[str, object] = {"high": high.winners, "low": low.winners}
        except (BadQuestion, msgspec.DecodeError, UnicodeError, RecursionError) as error:
            failed = True
            answer = {"error": str(error)}
        print(json.dumps(answer), flush=True)
    return int(failed)
