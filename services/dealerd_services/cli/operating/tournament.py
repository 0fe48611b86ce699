"""`dealerd tournament`: create, follow and direct tournaments."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from dealerd.api.v1 import tournament_service_pb2 as api
from dealerd.api.v1.tournaments_pb2 import BlindLevel, LevelClock, TournamentInfo
from dealerd.formats.story import format_chips
from dealerd_services.cli.common.clients import open_operator
from dealerd_services.cli.common.connection import RoomConnection, reaches_room
from dealerd_services.cli.common.datetimes import format_datetime, is_bare_date
from dealerd_services.cli.common.game_options import Options, read_options
from dealerd_services.cli.common.ids import slug_argument, trimmed
from dealerd_services.cli.common.lists import collect, currencies_of, print_actions
from dealerd_services.cli.common.options import NO_REASON, Json, Last, Reason, text_option
from dealerd_services.cli.common.output import clock_time, plain, print_json, print_table, say, warn
from dealerd_services.cli.common.pay_outs import print_pay_out
from dealerd_services.cli.common.players import player_labels, resolve_player
from dealerd_services.cli.config_files.reader import ConfigReader, read_toml
from dealerd_services.cli.config_files.tournament import KEYS, REFUSED_KEYS, tournament_config

app = typer.Typer(no_args_is_help=True, help="Create, list and direct tournaments.")

TournamentId = Annotated[str, slug_argument("ID")]


@app.command()
@reaches_room
async def create(
    room: RoomConnection,
    tournament_id: TournamentId,
    file: Annotated[
        Path | None, text_option("FILE", "All its settings, in TOML. Flags win.")
    ] = None,
    players: Annotated[str | None, text_option("N", "The most that may play at once.")] = None,
    name: Annotated[str | None, text_option("TEXT", "The name in the lobby.")] = None,
    game: Annotated[str | None, text_option("ID", "A game or mix. By default holdem.")] = None,
    limit: Annotated[str | None, text_option("nl|pl|fl", "By default the game's own.")] = None,
    seats: Annotated[str | None, text_option("N", "At each table. By default 9.")] = None,
    currency: Annotated[str | None, text_option("CODE", "By default PLAY.")] = None,
    buy_in: Annotated[str | None, text_option("AMOUNT", "To the prize pool.")] = None,
    fee: Annotated[str | None, text_option("AMOUNT", "To the house, on top.")] = None,
    guarantee: Annotated[str | None, text_option("AMOUNT", "The smallest prize pool.")] = None,
    payouts: Annotated[str | None, text_option("A/B/C", "In percent. By default rule T6.")] = None,
    structure: Annotated[
        str | None,
        text_option("NAME|FILE", "regular, turbo, hyper, deep, sprint, or a .toml file."),
    ] = None,
    start: Annotated[
        str | None, text_option("TIME", "Such as 2026-03-14T20:00 or +30m. Without it, once full.")
    ] = None,
    late_registration_levels: Annotated[
        str | None, text_option("N", "Entries are taken this long.")
    ] = None,
    re_entries: Annotated[str | None, text_option("N", "For each player.")] = None,
    options: Options = None,
    reason: Reason = NO_REASON,
    as_json: Json = False,
) -> None:
    """Open a tournament for registration. Rebuys, the add-on and clocks are set in a --file."""
    flags = {
        "players": players,
        "name": name,
        "game": game,
        "limit": limit,
        "seats": seats,
        "currency": currency,
        "buy_in": buy_in,
        "fee": fee,
        "guarantee": guarantee,
        "payouts": payouts,
        "structure": structure,
        "start": start,
        "re_entries": re_entries,
        "late_registration_levels": late_registration_levels,
        "options": read_options(options) or None,
    }
    reader = ConfigReader(read_toml(file) if file else {}, KEYS, str(file or ""), REFUSED_KEYS)
    if options and "options" in reader:
        warn(f"--option replaces all the options in {file}")
    reader.override(flags)
    async with open_operator(room) as staff:
        config = tournament_config(reader, await currencies_of(staff))
        request = api.CreateTournamentRequest(
            tournament_id=tournament_id, config=config, reason=reason
        )
        _report((await staff.tournaments.CreateTournament(request)).tournament, as_json)
    if config.HasField("start_time"):
        _echo_start(config.start_time.ToDatetime(UTC), reader.text("start"), as_json)


def _echo_start(start: datetime, written: str, as_json: bool) -> None:
    start = start.replace(microsecond=0)
    if not written.startswith("+") and is_bare_date(written):
        warn(f"start has no time of day, so it means midnight: {format_datetime(start)}")
    if not as_json:
        say(f"It starts on {start.astimezone():%A}, {format_datetime(start)}.")


@app.command("list")
@reaches_room
async def list_tournaments(
    room: RoomConnection,
    player: Annotated[str, text_option("PLAYER", "Only those that this player has entered.")] = "",
    ended: Annotated[bool, typer.Option("--all", help="Those that have ended too.")] = False,
    as_json: Json = False,
) -> None:
    """List the tournaments."""
    player_id = await resolve_player(room, trimmed(player))
    async with open_operator(room) as staff:
        request = api.ListTournamentsRequest(include_ended=ended, player_id=player_id)
        found = await collect(staff.tournaments.ListTournaments, request, "tournaments")
    if as_json:
        print_json({"tournaments": found})
        return
    rows = [
        (
            *(info.id, info.config.game_id, plain(info)["status"], _starts(info)),
            f"{info.players_left}/{info.config.max_players}",
            *(_price(info), _money(info, info.prize_pool), info.config.name),
        )
        for info in found
    ]
    heads = ("Tournament", "Game", "Status", "Starts", "Players", "Entry", "Pool", "Name")
    print_table(heads, rows, right=heads[4:7])


@app.command()
@reaches_room
async def show(
    room: RoomConnection,
    tournament_id: TournamentId,
    top: Annotated[int, typer.Option(min=0, max=10**6, metavar="N", help="0 for all.")] = 0,
    as_json: Json = False,
) -> None:
    """Show the level, its clock, the stacks, the places and the prizes."""
    async with open_operator(room) as staff:
        request = api.GetTournamentRequest(tournament_id=tournament_id, max_standings=top)
        view = (await staff.tournaments.GetTournament(request)).view
    if as_json:
        print_json(view)
        return
    info = view.tournament
    _report(info, as_json)
    for line in _details(info):
        say(line)
    labels = await player_labels(room, (entry.player_id for entry in view.standings))
    rows = [
        (
            *(entry.place or "", labels[entry.player_id], entry.name, plain(entry)["status"]),
            *(f"{entry.stack:,}", entry.table_id, _money(info, entry.prize) if entry.prize else ""),
        )
        for entry in view.standings
    ]
    heads = ("Place", "Player", "Name", "Status", "Chips", "Table", "Prize")
    print_table(heads, rows, right=("Place", "Chips", "Prize"))


def _admin_command(method: str, summary: str) -> Callable[..., None]:
    async def command(
        room: RoomConnection,
        tournament_id: TournamentId,
        reason: Reason = NO_REASON,
        as_json: Json = False,
    ) -> None:
        request = getattr(api, f"{method}Request")(tournament_id=tournament_id, reason=reason)
        async with open_operator(room) as staff:
            _report((await getattr(staff.tournaments, method)(request)).tournament, as_json)

    command.__doc__ = summary
    return reaches_room(command)


app.command("start")(
    _admin_command("StartTournament", "Start now, with those who have registered.")
)
app.command("pause")(_admin_command("PauseTournament", "Stop the clock, and deal no further hand."))
app.command("resume")(_admin_command("ResumeTournament", "Go on after a pause or a fault."))
app.command("cancel")(
    _admin_command("CancelTournament", "Call it off, and refund all that was paid.")
)


@app.command("pay-out")
@reaches_room
async def pay_out(
    room: RoomConnection, tournament_id: TournamentId, reason: Reason, as_json: Json = False
) -> None:
    """End a stuck tournament: pay the prizes that can be paid, and give the rest back.

    It cannot be undone. If it is cut short, run it again.
    """
    request = api.PayOutTournamentRequest(tournament_id=tournament_id, reason=reason)
    async with open_operator(room) as staff:
        paid = await staff.tournaments.PayOutTournament(request)
        await print_pay_out(staff, tournament_id, paid, as_json)


@app.command()
@reaches_room
async def actions(
    room: RoomConnection,
    tournament_id: Annotated[str, slug_argument("[ID]", "Only this one.")] = "",
    last: Last = 50,
    as_json: Json = False,
) -> None:
    """List who did what to tournaments, when and why, newest first."""
    request = api.ListTournamentActionsRequest(tournament_id=tournament_id)
    async with open_operator(room) as staff:
        found = await collect(staff.tournaments.ListTournamentActions, request, "actions", last)
    print_actions(found, as_json)


def _report(info: TournamentInfo, as_json: bool) -> None:
    if as_json:
        print_json(info)
        return
    say(
        f"{info.id} is {plain(info)['status']}: {info.config.game_id}, {_price(info)} to enter,"
        f" {info.entries} entries, {info.players_left} left. {info.note}".strip()
    )


def _details(info: TournamentInfo) -> Iterator[str]:
    if not info.HasField("start_time"):
        yield f"Starts: {_starts(info)}"
    if info.HasField("clock"):
        yield _clock(info.clock) + (" Hand for hand." if info.hand_for_hand else "")
    prizes = " / ".join(_money(info, prize) for prize in info.prizes) or "none yet"
    yield f"Prize pool {_money(info, info.prize_pool)}: {prizes}"


def _clock(clock: LevelClock) -> str:
    minutes, seconds = divmod(round(clock.seconds_left), 60)
    by_hands = clock.level.hands and not clock.on_break
    left = f"{clock.hands_left} hands" if by_hands else f"{minutes}:{seconds:02}"
    now = "On a break" if clock.on_break else f"Level {clock.number}, {_blinds(clock.level)}"
    return f"{now}; {_blinds(clock.next_level)} in {left}."


def _blinds(level: BlindLevel) -> str:
    ante = f" ante {level.ante:,}" if level.ante else ""
    return f"{level.small_blind or level.big_blind // 2:,}/{level.big_blind:,}{ante}"


def _starts(info: TournamentInfo) -> str:
    for holder in (info, info.config):
        if holder.HasField("start_time"):
            return clock_time(holder.start_time)
    return "when full"


def _money(info: TournamentInfo, amount: int) -> str:
    return format_chips(amount, info.currency_decimals)


def _price(info: TournamentInfo) -> str:
    config = info.config
    fee = f"+{_money(info, config.fee)}" if config.fee else ""
    return f"{_money(info, config.buy_in)}{fee} {config.currency}"
