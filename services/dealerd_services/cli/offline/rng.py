"""`dealerd rng`: the production shuffle's output, for a test lab."""

import os
import sys
from collections.abc import Iterable, Iterator
from typing import Annotated

import typer

from dealerd.fairness.decks import expand, shuffle_deck
from dealerd.poker.cards import FULL_DECK, SHORT_DECK, Cards, format_cards
from dealerd_services.dealer.entropy import fresh_seed

# A little more than a full deck's salts and shuffle read from one seed.
_BYTES_PER_SEED = 1024
_SEEDS_PER_WRITE = 64

app = typer.Typer()


@app.command()
def rng(
    decks: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Print N decks, one a line.")
    ] = None,
    raw: Annotated[
        bool, typer.Option("--bytes", help="Stream the shuffle's raw input until the reader stops.")
    ] = False,
    short_deck: Annotated[
        bool, typer.Option("--short-deck", help="Shuffle the 36 cards from six to ace.")
    ] = False,
) -> None:
    """Print decks from the production shuffle, or stream the random bytes behind it.

    Each deck, and each 1,024 bytes, comes from a fresh seed, as each hand does.
    """
    if raw == (decks is not None):
        raise typer.BadParameter("give either --decks N or --bytes")
    if raw and sys.stdout.isatty():
        raise typer.BadParameter("--bytes never ends: pipe it, as into `dieharder -g 200 -a`")

    cards = SHORT_DECK if short_deck else FULL_DECK
    _write(_raw_bytes(cards) if decks is None else _deck_lines(cards, decks))


def _deck_lines(cards: Cards, count: int) -> Iterator[bytes]:
    for _ in range(count):
        yield f"{format_cards(shuffle_deck(fresh_seed(), 0, cards).cards)}\n".encode()


def _raw_bytes(cards: Cards) -> Iterator[bytes]:
    while True:
        seeds = (fresh_seed() for _ in range(_SEEDS_PER_WRITE))
        yield b"".join(expand(seed, 0, cards, _BYTES_PER_SEED) for seed in seeds)


def _write(chunks: Iterable[bytes]) -> None:
    try:
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        # The reader has had enough. Python flushes again on exit, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
