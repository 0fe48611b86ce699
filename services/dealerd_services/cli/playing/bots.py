"""`dealerd bots`, and the bots that `dealerd up --demo` keeps at its tables."""

import asyncio
import contextlib
import itertools
import json
import os
import secrets
import sys
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from dealerd.api.v1 import tournaments_pb2 as tournaments
from dealerd.api.v1.games_pb2 import GameInfo
from dealerd.api.v1.tournament_service_pb2 import CreateTournamentRequest, GetTournamentRequest
from dealerd.client import AlreadyExists, Client, Refused
from dealerd.client.bots import Bot, Tally, enter_tournament, play_hands
from dealerd.formats.story import printable
from dealerd.poker.rules import Limit
from dealerd.runtime.errors import CannotStart
from dealerd.runtime.tokens import load_signing_key
from dealerd_services.bot_host import REASON, BotHost, operator_token, table_config
from dealerd_services.cli.common.clients import open_client
from dealerd_services.cli.common.connection import RoomConnection, reaches_room
from dealerd_services.cli.common.ids import slug
from dealerd_services.local_room.keyfiles import SIGNING_KEY
from dealerd_services.local_room.room import LocalRoom

_DEMO_GAMES = ("holdem", "omaha", "seven-card-stud", "five-card-draw", "anaconda", "horse")
_DEMO_BOTS = 3
_SIT_AND_GO_SEATS = 6
_THINK_SECONDS = 1.0
_RETRY_SECONDS = 5
_PATIENCE_SECONDS = 20

SigningKey = Annotated[
    Path | None,
    typer.Option(
        envvar="DEALERD_TOKEN_SIGNING_KEY_FILE",
        exists=True,
        dir_okay=False,
        metavar="FILE",
        help="A remote room's token key, to sign the bots in with.",
    ),
]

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

    They get play money. Exits with 1 unless all the hands were played and verified.
    """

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
        print(json.dumps({**facts, "deals_verified": tally.verified, "problems": tally.problems}))
    else:
        print(f"{tally.hands} hands, {tally.showdowns} showdowns, {tally.verified} deals verified")
        for problem in tally.problems:
            print(f"PROBLEM  {printable(problem)}")
    if tally.hands < hands or tally.verified != tally.hands:
        raise typer.Exit(1)


def signing_key_for(room: RoomConnection, path: Path | None) -> str:
    key = path.read_text(errors="replace") if path else os.environ.get("DEALERD_TOKEN_SIGNING_KEY")
    if key is None and room.folder:
        return room.folder.keys[SIGNING_KEY]
    if key is None:
        raise CannotStart("bots in a remote room need the key that signs its tokens: --signing-key")
    try:
        load_signing_key(key)
    except ValueError as error:
        raise CannotStart(f"the signing key {error}") from None
    return key


async def host_demo(room: LocalRoom) -> None:
    """Keep bots at play-money tables and in a sit-and-go, with seats to spare, until cancelled."""
    key = room.folder.keys[SIGNING_KEY]
    think_seconds = 0 if room.fast else _THINK_SECONDS
    client = Client(",".join(room.addresses()), operator_token(key), verify=False)
    async with client, asyncio.TaskGroup() as tasks:
        host = BotHost(client, key)
        for game_id in _DEMO_GAMES:
            hosting = partial(_host_table, host, game_id, think_seconds)
            tasks.create_task(_keep_up(f"the table {game_id}", hosting))
        if room.processes("tournament"):
            hosting = partial(_host_sit_and_gos, host, think_seconds)
            tasks.create_task(_keep_up("the sit-and-go", hosting))


async def _keep_up(what: str, hosting: Callable[[], Awaitable[None]]) -> None:
    """Whatever an operator or an outage does to the bots, the room must stay up."""
    told = ""
    while True:
        try:
            await hosting()
        except (Refused, ExceptionGroup) as error:
            cause = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
            if not isinstance(cause, Refused):
                raise
            if cause.reason == "TABLE_CLOSED":
                return
            if cause.reason != told:
                told = cause.reason
                print(printable(f"The bots of {what} have to wait: {cause}"), file=sys.stderr)
        await asyncio.sleep(_RETRY_SECONDS)


async def _host_table(host: BotHost, game_id: str, think_seconds: float) -> None:
    game: GameInfo = await host.game(game_id)
    config = table_config(game, None, None)
    config.name = game.name
    config.timing.action_seconds = 60
    config.timing.return_window_seconds = 0
    with contextlib.suppress(AlreadyExists):
        await host.open_table(game_id, config)
    players = await host.bots(game_id, _DEMO_BOTS)
    await play_hands(players, game_id, None, seed=secrets.token_hex(), think_seconds=think_seconds)


async def _host_sit_and_gos(host: BotHost, think_seconds: float) -> None:
    """There is always one that lacks a single player."""
    service = host.client.tournaments
    players = await host.bots("sit-and-go", _SIT_AND_GO_SEATS - 1)
    config = tournaments.TournamentConfig(
        name="Sit-and-go",
        game_id="holdem",
        max_players=_SIT_AND_GO_SEATS,
        buy_in=100,
        structure_id="sprint",
    )
    async with asyncio.TaskGroup() as playing:
        for number in itertools.count(1):
            event = f"sit-and-go-{number}" if number > 1 else "sit-and-go"
            with contextlib.suppress(AlreadyExists):
                await service.CreateTournament(
                    CreateTournamentRequest(tournament_id=event, config=config, reason=REASON)
                )
            found = await service.GetTournament(GetTournamentRequest(tournament_id=event))
            if found.view.tournament.HasField("end_time"):
                continue
            seed = secrets.token_hex()
            for player in players:
                if found.view.tournament.status == tournaments.TOURNAMENT_STATUS_REGISTERING:
                    bot = await enter_tournament(
                        player, event, seed=seed, think_seconds=think_seconds
                    )
                else:
                    table = await player.follow(event)
                    bot = Bot(player, table, seed=seed, think_seconds=think_seconds)
                playing.create_task(bot.play())
            async for view in host.client.standings(event, most=1):
                if view.tournament.status != tournaments.TOURNAMENT_STATUS_REGISTERING:
                    break
