"""`dealerd demo`: bots play in a temporary room, and the books are audited."""

import asyncio
import json
import signal
import sys
from collections.abc import Awaitable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from dealerd.api.v1 import tournaments_pb2 as tournaments
from dealerd.api.v1.admin_pb2 import GetRoomStatusRequest
from dealerd.api.v1.hands_pb2 import ListDealerKeysRequest
from dealerd.api.v1.tables_pb2 import TableConfig
from dealerd.api.v1.tournament_service_pb2 import CreateTournamentRequest
from dealerd.client import Client, Player, Unavailable
from dealerd.client.bots import Bot, Tally, enter_tournament
from dealerd.formats.game_messages import LIMIT_NUMBERS
from dealerd.formats.story import printable
from dealerd.poker import Limit, configure, stakes_of_size
from dealerd_services.bot_host import (
    BOT_TIMING,
    NO_RATE_LIMITS,
    REASON,
    STAKE,
    BotHost,
    operator_token,
    table_config,
)
from dealerd_services.cli.operating.audit import audit_room
from dealerd_services.cli.playing.demo_record import Record, prepare_export
from dealerd_services.local_room.keyfiles import SIGNING_KEY
from dealerd_services.local_room.room import LocalRoom

_Result = TypeVar("_Result")

_CASH_SERVICES = ("table", "dealer", "evaluator", "wallet")
_USUAL_HANDS = 5
_MOST_STORIES = 10
_USUAL_ENTRANTS = 9
_ENTRIES_AT_ONCE = 20
_BUY_IN = 100
_FEE = 10
_STALL_SECONDS = 60

app = typer.Typer()


@dataclass(frozen=True)
class _Plan:
    game: str
    limit: Limit | None
    players: int | None
    hands: int
    tournament: bool
    seed: int
    quiet: bool


@dataclass
class _Outcome:
    tallies: dict[str, Tally] = field(default_factory=dict)
    """By the id of the game or mix."""
    view: tournaments.TournamentView | None = None
    ledger_balanced: bool = False
    problems: list[str] = field(default_factory=list)

    def total(self, figure: str) -> int:
        return sum(getattr(tally, figure) for tally in self.tallies.values())


@app.command()
def demo(
    game: Annotated[
        str, typer.Option(metavar="ID", help="A game or mix, or `all` for N hands of each.")
    ] = "holdem",
    limit: Annotated[
        Limit | None, typer.Option(case_sensitive=False, help="By default the game's own.")
    ] = None,
    players: Annotated[
        int | None,
        typer.Option(min=2, max=10_000, metavar="K", help="By default 6, or 9 in a tournament."),
    ] = None,
    hands: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Play exactly N hands. By default 5.")
    ] = None,
    tournament: Annotated[
        bool, typer.Option("--tournament", help="Play a tournament to its end instead.")
    ] = False,
    export: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", file_okay=False, help="Write DIR/proofs/*.json and DIR/hands.phhs."
        ),
    ] = None,
    seed: Annotated[int, typer.Option(help="Seeds the bots' choices, never the deck.")] = 0,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print only the result, as JSON.")
    ] = False,
) -> None:
    """Let bots play over gRPC in a temporary room, verify every deal, and audit the books.

    Up to 10 hands are told in full. Exits with 1 if anything is off.
    """
    game = game.strip().lower()
    if tournament and hands is not None:
        raise typer.BadParameter("a tournament is played to its end", param_hint="--hands")
    if tournament and game == "all":
        raise typer.BadParameter("a tournament has one game or mix", param_hint="--game")
    if game != "all":
        seats = 2 if tournament else players or 2
        configure(game, limit, stakes_of_size(game, limit, STAKE), seats=seats)
    if export:
        prepare_export(export)
    plan = _Plan(game, limit, players, hands or _USUAL_HANDS, tournament, seed, as_json)
    try:
        outcome = asyncio.run(_run(plan, Record(export)))
    except asyncio.CancelledError:
        raise typer.Exit(128 + signal.SIGTERM) from None
    print(json.dumps(_facts(outcome)) if as_json else "\n".join(_lines(outcome)))
    for problem in outcome.problems:
        print(f"PROBLEM  {printable(problem)}", file=sys.stderr)
    if outcome.problems:
        raise typer.Exit(1)


async def _run(plan: _Plan, record: Record) -> _Outcome:
    if task := asyncio.current_task():
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
    if not plan.quiet:
        print("Opening a temporary room.", file=sys.stderr)
    services = (*_CASH_SERVICES, "tournament") if plan.tournament else _CASH_SERVICES
    async with LocalRoom(services=services, fast=True, env=NO_RATE_LIMITS) as room:
        async with Client(room.address) as stranger:
            served = await stranger.hands.ListDealerKeys(ListDealerKeysRequest())
        key = room.folder.keys[SIGNING_KEY]
        pinned = [dealer_key.public_key for dealer_key in served.keys]
        async with Client(room.address, operator_token(key), dealer_keys=pinned) as client:
            play = _play_tournament if plan.tournament else _play_cash
            outcome = await _unless_stalled(play(BotHost(client, key), plan, record), client)
            await _check(outcome, plan, client)
    return outcome


async def _unless_stalled(work: Awaitable[_Outcome], staff: Player) -> _Outcome:
    playing = asyncio.ensure_future(work)
    hands = 0
    try:
        while not (await asyncio.wait([playing], timeout=_STALL_SECONDS))[0]:
            before, hands = hands, (await staff.admin.GetRoomStatus(GetRoomStatusRequest())).hands
            if hands == before:
                raise Unavailable(f"no hand has ended for {_STALL_SECONDS} s, after {hands} hands")
        return playing.result()
    finally:
        playing.cancel()
        await asyncio.wait([playing])


async def _all(work: Iterable[Awaitable[_Result]]) -> list[_Result]:
    """The first failure stops the rest."""

    async def run(one: Awaitable[_Result]) -> _Result:
        return await one

    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(run(one)) for one in work]
    return [task.result() for task in tasks]


async def _configs(host: BotHost, plan: _Plan) -> list[TableConfig]:
    if plan.game != "all":
        return [table_config(await host.game(plan.game), plan.limit, plan.players)]
    # No one limit or number of seats suits every game.
    return [
        table_config(
            game,
            plan.limit if LIMIT_NUMBERS[plan.limit] in game.limits else None,
            plan.players and min(plan.players, game.max_seats),
        )
        for game in (await host.games()).values()
    ]


async def _play_cash(host: BotHost, plan: _Plan, record: Record) -> _Outcome:
    configs = {config.game_id: config for config in await _configs(host, plan)}
    total = plan.hands * len(configs)
    with record.showing(total, stories=total <= _MOST_STORIES, quiet=plan.quiet):
        tallies = await _all(
            host.play_out(
                game_id, config, plan.hands, group=game_id, seed=plan.seed, on_bot=record.listen_to
            )
            for game_id, config in configs.items()
        )
    return _Outcome(dict(zip(configs, tallies, strict=True)))


async def _play_tournament(host: BotHost, plan: _Plan, record: Record) -> _Outcome:
    config = tournaments.TournamentConfig(
        game_id=(await host.game(plan.game)).id,
        limit=LIMIT_NUMBERS[plan.limit],
        max_players=plan.players or _USUAL_ENTRANTS,
        buy_in=_BUY_IN,
        fee=_FEE,
        structure_id="sprint",
        timing=BOT_TIMING,
    )
    request = CreateTournamentRequest(tournament_id="demo", config=config, reason=REASON)
    await host.client.tournaments.CreateTournament(request)
    outcome = _Outcome({config.game_id: (tally := Tally())})
    turn = asyncio.Semaphore(_ENTRIES_AT_ONCE)

    async def compete(player: Player) -> None:
        async with turn:
            bot: Bot = await enter_tournament(player, "demo", seed=plan.seed, tally=tally)
        record.listen_to(bot)
        await bot.play()

    players = await host.bots("demo", config.max_players)
    with record.showing(None, stories=False, quiet=plan.quiet):
        await _all(map(compete, players))
    async for view in host.client.standings("demo"):
        outcome.view = view
    return outcome


async def _check(outcome: _Outcome, plan: _Plan, staff: Player) -> None:
    problems = outcome.problems
    audit = await audit_room(staff, tournaments=plan.tournament)
    problems += audit.problems
    for totals in audit.ledger.totals:
        if totals.players + totals.rake != totals.deposits:
            problems.append(f"not all {totals.currency} came back to the players and the house")
    outcome.ledger_balanced = not problems

    for game_id, tally in outcome.tallies.items():
        problems += tally.problems
        if not plan.tournament and tally.hands != plan.hands:
            problems.append(f"{game_id} dealt {tally.hands} hands instead of {plan.hands}")
    dealt = (await staff.admin.GetRoomStatus(GetRoomStatusRequest())).hands
    if dealt != outcome.total("verified"):
        problems.append(f"the room dealt {dealt} hands; {outcome.total('verified')} were verified")
    if outcome.view:
        problems += _tournament_problems(outcome.view)


def _tournament_problems(view: tournaments.TournamentView) -> Iterable[str]:
    info = view.tournament
    if info.status != tournaments.TOURNAMENT_STATUS_FINISHED:
        yield f"the tournament was called off: {info.note}"
    placed = [entry.player_id for entry in view.standings if entry.place]
    if not len(placed) == len(set(placed)) == info.config.max_players:
        yield f"{len(placed)} places went to {info.config.max_players} players"
    paid = sum(entry.prize for entry in view.standings)
    if not paid == info.prize_pool == _BUY_IN * info.config.max_players:
        yield f"the prizes add up to {paid}, and the prize pool is {info.prize_pool}"


def _facts(outcome: _Outcome) -> dict[str, Any]:
    facts: dict[str, Any] = {
        "hands": outcome.total("hands"),
        "showdowns": outcome.total("showdowns"),
        "ledger_balanced": outcome.ledger_balanced,
        "games": {game_id: tally.hands for game_id, tally in outcome.tallies.items()},
        "deals_verified": outcome.total("verified"),
    }
    if outcome.view:
        facts["prize_pool"] = outcome.view.tournament.prize_pool
        facts["places"] = [
            {"player": entry.player_id, "place": entry.place, "prize": entry.prize}
            for entry in outcome.view.standings
        ]
    return facts


def _lines(outcome: _Outcome) -> Iterable[str]:
    if len(outcome.tallies) > 1:
        yield f"{'Game':<18}{'Hands':>7}{'Showdowns':>11}{'Verified':>10}"
        for game_id, tally in outcome.tallies.items():
            yield f"{game_id:<18}{tally.hands:>7,}{tally.showdowns:>11,}{tally.verified:>10,}"
        yield ""
    if outcome.view:
        info = outcome.view.tournament
        yield f"{info.entries:,} players, and a prize pool of {info.prize_pool:,}:"
        for entry in outcome.view.standings:
            if entry.prize:
                yield f"{entry.place:>4}. {entry.name:<12}{entry.prize:>8,}"
        yield ""
    hands, showdowns, verified = map(outcome.total, ("hands", "showdowns", "verified"))
    yield f"Hands: {hands:,}. Showdowns: {showdowns:,}. Deals verified: {verified:,}."
    yield "The books balance." if outcome.ledger_balanced else "The books do not balance."
