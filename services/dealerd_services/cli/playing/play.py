"""`dealerd play`: sit at a table in the terminal."""

import asyncio
import contextlib
import getpass
from dataclasses import dataclass
from typing import Annotated

import typer

from dealerd.api.v1 import tournament_service_pb2 as entries
from dealerd.api.v1.ledger_pb2 import Currency
from dealerd.api.v1.table_service_pb2 import GetTableRequest, ListTablesRequest
from dealerd.api.v1.tables_pb2 import SEAT_STATUS_SITTING_OUT, TableInfo
from dealerd.api.v1.tournaments_pb2 import TournamentInfo
from dealerd.api.v1.wallet_pb2 import DepositRequest, GetBalanceRequest
from dealerd.client import NotFound, Player, Refused, Table, pages
from dealerd.formats.story import printable
from dealerd.runtime.errors import CannotStart
from dealerd_services.cli.common.amounts import PLAY, BadAmount, format_amount, parse_amount
from dealerd_services.cli.common.clients import open_client, open_operator
from dealerd_services.cli.common.connection import RoomConnection, reaches_room
from dealerd_services.cli.playing.keyboard import Keyboard
from dealerd_services.cli.playing.screen import Screen, draw_lobby
from dealerd_services.cli.playing.table_loop import TableLoop

_GIFT = 100_000
_LOBBY_ROWS = 40
_LOBBY_SECONDS = 2
_PATIENCE_SECONDS = 20
_LEAVING_SECONDS = 30

app = typer.Typer()


@app.command()
@reaches_room
async def play(
    room: RoomConnection,
    place: Annotated[
        str | None,
        typer.Argument(metavar="[ID]", help="A table or a tournament. By default, choose one."),
    ] = None,
    game: Annotated[
        str | None, typer.Option(metavar="ID", help="Take a table that deals this game.")
    ] = None,
    tournament: Annotated[
        bool, typer.Option("--tournament", help="Enter a tournament rather than a cash game.")
    ] = False,
    name: Annotated[
        str | None, typer.Option(help="Who you are in a local room. By default your login name.")
    ] = None,
    buy_in: Annotated[
        str | None, typer.Option(metavar="AMOUNT", help="By default the most that you may bring.")
    ] = None,
    hands: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Leave after N hands.")
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Look on without sitting.")] = False,
) -> None:
    """Sit at a table or enter a tournament, and play any game by typing.

    A local room gives you play money. Piped input is read a line at each turn, where `c` always
    stays in the hand, and you leave when it ends.
    """
    token = room.token(name or _login_name())
    async with open_client(room, token, _PATIENCE_SECONDS) as player:
        visit = _Visit(room, player, Screen(), Keyboard(), hands)
        if place:
            chosen = await _find(player, place.strip().lower(), tournament)
        else:
            chosen = await visit.choose(game and game.strip().lower(), tournament)
        if isinstance(chosen, TournamentInfo):
            if watch:
                raise CannotStart("--watch needs a table: `dealerd tournament show` lists them")
            await visit.compete(chosen)
        elif watch:
            await visit.stay(await player.watch(chosen.id))
        else:
            await visit.play_cash(chosen, buy_in)


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "guest"


async def _find(player: Player, place: str, tournament: bool) -> TableInfo | TournamentInfo:
    if not tournament:
        with contextlib.suppress(NotFound):
            return (await player.tables.GetTable(GetTableRequest(table_id=place))).snapshot.table
    request = entries.GetTournamentRequest(tournament_id=place, max_standings=1)
    try:
        return (await player.tournaments.GetTournament(request)).view.tournament
    except NotFound:
        raise NotFound(f"the room has no {place!r}: `dealerd play` alone shows the lobby") from None


@dataclass(frozen=True)
class _Visit:
    room: RoomConnection
    player: Player
    screen: Screen
    keyboard: Keyboard
    hands: int | None

    async def choose(self, game: str | None, tournament: bool) -> TableInfo | TournamentInfo:
        asking = self.keyboard.is_terminal and not game and not tournament
        tables = [] if tournament else await self._tables(game)
        events = await self._tournaments(game) if tournament else []
        if asking:
            # The lobby does not wait for a tournament service that the room may not have.
            with contextlib.suppress(Refused, TimeoutError):
                events = await asyncio.wait_for(self._tournaments(game), _LOBBY_SECONDS)
        choices: list[TableInfo | TournamentInfo] = [*tables, *events]
        if not choices:
            what = f"{game or 'open'} {'tournament' if tournament else 'table'}"
            raise NotFound(f"the room has no {what}: `dealerd up --demo` comes with some")
        if not asking or len(choices) == 1:
            return choices[0]
        self.screen.tell(draw_lobby(tables, events))
        by_answer = {choice.id: choice for choice in reversed(choices)} | {"": choices[0]}
        by_answer |= {str(number): choice for number, choice in enumerate(choices, 1)}
        while True:
            self.screen.tell(["Which one? Type its number, or Enter for the first."], "bold")
            self.screen.ask()
            line = await self.keyboard.line()
            self.screen.answered()
            if line is None or line in ("q", "quit"):
                raise typer.Exit
            if line in by_answer:
                return by_answer[line]

    async def play_cash(self, info: TableInfo, buy_in: str | None) -> None:
        currency = Currency(code=info.config.currency, decimal_places=info.currency_decimals)
        table = await self._sit(info, buy_in, currency)
        try:
            await self.stay(table)
        finally:
            if table.seat and not table.closed:
                self.screen.tell(["Leaving. Your chips go back to your wallet after this hand."])
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(table.leave(), _LEAVING_SECONDS)
        if table.closed:
            balance = format_amount(await self._balance(currency.code), currency)
            self.screen.tell([printable(f"Your wallet holds {balance} {currency.code}.")])

    async def compete(self, info: TournamentInfo) -> None:
        service = self.player.tournaments
        request = entries.GetTournamentRequest(tournament_id=info.id, max_standings=1)
        view = (await service.GetTournament(request)).view
        table = await self.player.follow(info.id)
        if not view.HasField("own_entry") or view.own_entry.place:
            await self._funds(info.config.currency)
            await service.Register(entries.RegisterRequest(tournament_id=info.id))
        try:
            await self.stay(table, info.id)
        finally:
            view = (await service.GetTournament(request)).view
            if not (view.tournament.HasField("start_time") or view.tournament.HasField("end_time")):
                await service.Unregister(entries.UnregisterRequest(tournament_id=info.id))
                self.screen.tell(["You have withdrawn, and your money is back."])
            elif table.seat and not view.own_entry.place:
                await table.sit_out()
                self.screen.tell([f"Your stack is blinded away until `dealerd play {info.id}`."])

    async def stay(self, table: Table, tournament_id: str = "") -> None:
        if table.seat and table.seat.stack and table.seat.status == SEAT_STATUS_SITTING_OUT:
            await table.sit_in()
        sitting = TableLoop(
            self.player,
            table,
            self.screen,
            self.keyboard,
            hands=self.hands,
            tournament_id=tournament_id,
        )
        await sitting.run()

    async def _tables(self, game: str | None) -> list[TableInfo]:
        """Those where play can start at once come first, and among them hold'em."""
        request = ListTablesRequest(game_id=game or "", page_size=200)
        tables = list((await self.player.tables.ListTables(request)).tables)
        tables.sort(
            key=lambda table: (
                not 0 < table.seats_taken < table.config.seats,
                table.config.currency != PLAY.code,
                table.config.game_id != "holdem",
            )
        )
        return tables[:_LOBBY_ROWS]

    async def _tournaments(self, game: str | None) -> list[TournamentInfo]:
        """The player's own, and then those that take entries."""
        found: dict[str, TournamentInfo] = {}
        for mine in (True, False):
            request = entries.ListTournamentsRequest(mine=mine)
            async for page in pages(self.player.tournaments.ListTournaments, request):
                for event in page.tournaments:
                    if (mine or event.registration_open) and game in (None, event.config.game_id):
                        found.setdefault(event.id, event)
        return list(found.values())[:_LOBBY_ROWS]

    async def _sit(self, info: TableInfo, buy_in: str | None, currency: Currency) -> Table:
        config = info.config
        snapshot = (await self.player.tables.GetTable(GetTableRequest(table_id=info.id))).snapshot
        if any(seat.player_id == self.player.id for seat in snapshot.seats):
            return await self.player.watch(info.id)
        funds = await self._funds(currency.code)
        amount = max(config.min_buy_in, min(funds, config.max_buy_in or 5 * config.min_buy_in))
        if buy_in is not None:
            try:
                amount = parse_amount(buy_in, currency, "--buy-in")
            except BadAmount as error:
                raise CannotStart(str(error)) from None
        try:
            return await self.player.sit(info.id, amount)
        except Refused as refused:
            if refused.reason != "TABLE_FULL":
                raise
        self.screen.tell(["The table is full, and you are on its waiting list. Ctrl-C gives up."])
        return await self.player.wait_for_seat(info.id, amount)

    async def _funds(self, currency: str) -> int:
        """What the player has, once a local room has topped up their play money."""
        balance = await self._balance(currency)
        local = self.room.folder is not None and self.room.given_token is None
        if not local or currency != PLAY.code or balance >= _GIFT // 10:
            return balance
        gift = DepositRequest(
            player_id=self.player.id, currency=currency, amount=_GIFT, reason="play money"
        )
        async with open_operator(self.room) as operator:
            balance = (await operator.wallet.Deposit(gift)).balance
        self.screen.tell([f"The house gives you {format_amount(_GIFT, PLAY)} in play money."])
        return balance

    async def _balance(self, currency: str) -> int:
        answer = await self.player.wallet.GetBalance(GetBalanceRequest())
        return sum(held.available for held in answer.balances if held.currency == currency)
