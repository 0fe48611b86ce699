"""The tables and the sit-and-go that `dealerd up --demo` keeps bots at."""

import asyncio
import contextlib
import itertools
import secrets
import sys
from collections.abc import Awaitable, Callable
from functools import partial

from dealerd.api.v1 import tournaments_pb2 as tournaments
from dealerd.api.v1.games_pb2 import GameInfo
from dealerd.api.v1.table_service_pb2 import GetTableRequest
from dealerd.api.v1.tables_pb2 import TABLE_STATUS_CLOSED, TABLE_STATUS_CLOSING
from dealerd.api.v1.tournament_service_pb2 import CreateTournamentRequest, GetTournamentRequest
from dealerd.client import AlreadyExists, Client, NotFound, Refused
from dealerd.client.bots import Bot, enter_tournament, play_hands
from dealerd.formats.story import printable
from dealerd_services.bot_host import REASON, BotHost, operator_token, table_config
from dealerd_services.local_room.keyfiles import SIGNING_KEY
from dealerd_services.local_room.room import LocalRoom

_DEMO_GAMES = ("holdem", "omaha", "seven-card-stud", "five-card-draw", "anaconda", "horse")
_DEMO_BOTS = 3
_SIT_AND_GO_SEATS = 6
_THINK_SECONDS = 1.0
_RETRY_SECONDS = 5


async def host_demo(room: LocalRoom) -> None:
    """Keep bots at play-money tables and in a sit-and-go, with seats to spare, until cancelled."""
    key = room.folder.keys[SIGNING_KEY]
    think_seconds = 0 if room.fast else _THINK_SECONDS
    client = Client(",".join(room.addresses()), operator_token(key), verify=False)
    async with client, asyncio.TaskGroup() as tasks:
        host = BotHost(client, key)
        for game_id in _DEMO_GAMES:
            hosting = partial(_host_table, host, game_id, think_seconds)
            tasks.create_task(_keep_running(f"the table {game_id}", hosting))
        if room.processes("tournament"):
            hosting = partial(_host_sit_and_gos, host, think_seconds)
            tasks.create_task(_keep_running("the sit-and-go", hosting))


async def _keep_running(what: str, hosting: Callable[[], Awaitable[None]]) -> None:
    """Whatever an operator or an outage does to the bots, the room must stay up."""
    told = ""
    while True:
        try:
            await hosting()
        except (Refused, ExceptionGroup) as error:
            cause = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
            if not isinstance(cause, Refused):
                raise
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
    # A refused command is stored, so the bots only look at a closed table until it reopens.
    try:
        found = await host.client.tables.GetTable(GetTableRequest(table_id=game_id))
    except NotFound:
        await host.open_table(game_id, config)
    else:
        if found.snapshot.table.status in (TABLE_STATUS_CLOSING, TABLE_STATUS_CLOSED):
            return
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
