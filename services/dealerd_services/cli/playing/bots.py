"""`dealerd bots`: seat bots in a running room."""

import asyncio
import json
import secrets
from typing import Annotated

import typer

from dealerd.client.bots import Tally, play_hands
from dealerd.formats.story import printable
from dealerd.poker.rules import Limit
from dealerd.runtime.errors import CannotStart
from dealerd_services.bot_host import BotHost, operator_token, table_config
from dealerd_services.cli.common.clients import open_client
from dealerd_services.cli.common.connection import RoomConnection, reaches_room
from dealerd_services.cli.common.game_names import read_game
from dealerd_services.cli.common.ids import slug
from dealerd_services.cli.common.output import warn
from dealerd_services.cli.common.signing_key import SigningKey, signing_key_for
from dealerd_services.cli.playing.verdicts import doubt_lines

_PATIENCE_SECONDS = 20

app = typer.Typer()


@app.command()
@reaches_room
async def bots(
    room: RoomConnection,
    table: Annotated[
        str | None,
        typer.Option(
            metavar="ID",
            help="Sit here, rather than at a table opened for the purpose.",
            callback=slug,
        ),
    ] = None,
    game: Annotated[str, typer.Option(metavar="ID", help="The new table's game.")] = "holdem",
    limit: Annotated[
        Limit | None, typer.Option(case_sensitive=False, help="The new table's limit.")
    ] = None,
    players: Annotated[int, typer.Option(min=1, max=10, metavar="K", help="How many bots.")] = 3,
    hands: Annotated[int, typer.Option(min=1, metavar="N", help="Leave after N hands.")] = 20,
    seed: Annotated[int, typer.Option(help="Seeds the bots' choices, never the deck.")] = 0,
    timeout: Annotated[
        float | None, typer.Option(min=0, metavar="SECONDS", help="Fail after this long.")
    ] = None,
    signing_key: SigningKey = None,
    player_token: Annotated[
        list[str] | None,
        typer.Option(metavar="JWT", help="With --table: play as this funded player. Repeatable."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Seat bots in a running room, let them play, and check every deal.

    They get play money. Exits with 1 if a hand was not played, or the room was caught.
    """
    if table is None:
        game, limit = read_game(game, limit)

    async def play() -> Tally:
        if player_token:
            if table is None:
                raise CannotStart("players' tokens cannot open a table: name one with --table")
            async with open_client(room, player_token[0], _PATIENCE_SECONDS) as first:
                seated = [first, *map(first.attach, player_token[1:])]
                return await play_hands(seated, table, hands, seed=seed)
        key = signing_key_for(room, signing_key)
        token = room.given_token or operator_token(key)
        async with open_client(room, token, _PATIENCE_SECONDS) as client:
            host = BotHost(client, key)
            if table is not None:
                return await play_hands(await host.bots("guest", players), table, hands, seed=seed)
            config = table_config(await host.game(game), limit, players)
            table_id = f"bots-{secrets.token_hex(4)}"
            return await host.play_out(table_id, config, hands, group="guest", seed=seed)

    try:
        tally = await asyncio.wait_for(play(), timeout)
    except TimeoutError:
        raise CannotStart(f"{hands} hands were not played within {timeout:g} seconds") from None
    if as_json:
        facts = {"hands": tally.hands, "showdowns": tally.showdowns}
        verdicts = {"deals_verified": tally.verified, "unchecked": tally.doubts}
        print(json.dumps({**facts, **verdicts, "problems": tally.problems}))
    else:
        print(f"{tally.hands} hands, {tally.showdowns} showdowns, {tally.verified} deals verified")
        for line in doubt_lines(tally.doubts):
            print(line)
        for problem in tally.problems:
            print(f"PROBLEM  {printable(problem)}")
    if tally.hands < hands:
        warn(f"The table closed, or the bots lost their seats, before hand {hands}.")
    if tally.hands < hands or tally.problems:
        raise typer.Exit(1)
