"""One test's controls in `dealerd sandbox`. `docs/sandbox.md` is their manual."""

import asyncio
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from functools import partial
from itertools import product
from typing import Any, Self

from dealerd.api.v1 import sandbox_pb2 as api
from dealerd.api.v1 import sandbox_pb2_grpc
from dealerd.api.v1.tables_pb2 import TableConfig
from dealerd.api.v1.tournaments_pb2 import TournamentConfig
from dealerd.client.player import Client, Player
from dealerd.client.table import Table


class _Scope:
    """An open scope. Its players share one stream, and so have each update at the same moment."""

    def __init__(self, address: str, opened: api.OpenScopeResponse) -> None:
        self.id = opened.scope_id
        self.client = _Staff(address, opened.staff_token, tls=False)
        self.controls = self.client.controls()
        self.player_ids: set[str] = set()


class _Staff(Client):
    def controls(self) -> "sandbox_pb2_grpc.SandboxServiceAsyncStub":
        return sandbox_pb2_grpc.SandboxServiceStub(self._channel)

    async def reach(self, sequences: Mapping[str, int], player_ids: Iterable[str]) -> None:
        """Wait until those of these players who have a seat have seen these updates."""
        for (table_id, sequence), player_id in product(sequences.items(), player_ids):
            if viewer := self._feeds.viewer_at(table_id, player_id):
                await viewer.until(partial(_has_reached, Table(viewer), table_id, sequence))


def _has_reached(table: Table, table_id: str, sequence: int) -> bool:
    return table.id != table_id or not table.seat or table.state.sequence >= sequence


class Sandbox:
    """A scope of the sandbox at `address`: fresh players and tables, and a clock that stands still.

    It is opened by its first call. `close`, or the end of `async with`, closes its tables.
    Players are known by names of your choice, and are made when they are first named.
    """

    def __init__(self, address: str, *, web: str = "") -> None:
        self.address = address
        self.web = web
        """The URL of the sandbox's `web`, if it was given."""
        self._scope: _Scope | None = None
        self._opening = asyncio.Lock()

    async def add_table(self, game_id: str = "holdem", **config: Any) -> str:
        """Gives its id. `config` has fields of `TableConfig`. The big blind is by default 10."""
        scope = await self._open()
        table = TableConfig(game_id=game_id, **config)
        if table.games and game_id == "holdem":
            table.ClearField("game_id")
        request = api.AddTableRequest(scope_id=scope.id, config=table)
        return (await scope.controls.AddTable(request)).table_id

    async def add_tournament(self, game_id: str = "holdem", **config: Any) -> str:
        """Gives its id. `config` has fields of `TournamentConfig`."""
        scope = await self._open()
        tournament = TournamentConfig(game_id=game_id, **config)
        request = api.AddTournamentRequest(scope_id=scope.id, config=tournament)
        return (await scope.controls.AddTournament(request)).tournament_id

    async def token(self, name: str, *, balance: int | None = None) -> str:
        """A player's token. A new player gets `balance` in play money, by default 1,000,000."""
        scope = await self._open()
        request = api.AddPlayerRequest(scope_id=scope.id, name=name, balance=balance)
        added = await scope.controls.AddPlayer(request)
        scope.player_ids.add(added.player_id)
        return added.token

    async def player(self, name: str, *, balance: int | None = None) -> Player:
        """The same player, connected."""
        return (await self._open()).client.attach(await self.token(name, balance=balance))

    async def staff(self) -> Player:
        """An admin and auditor."""
        return (await self._open()).client

    async def sit(self, table_id: str, name: str, buy_in: int, *, seat: int = 0) -> Table:
        return await (await self.player(name)).sit(table_id, buy_in, seat=seat)

    async def set_button(self, table_id: str, name: str) -> None:
        """This seated player has the button in the next hand."""
        scope = await self._open()
        await scope.controls.SetButton(api.SetButtonRequest(table_id=table_id, player=name))

    async def stack_deck(
        self, table_id: str, hands: Mapping[str, str] | None = None, board: str = ""
    ) -> None:
        """Name cards of the next hand: by seated player, in the order in which they get them."""
        named = [board, *(text for pair in (hands or {}).items() for text in pair)]
        if not all(isinstance(text, str) for text in named):
            raise TypeError('give names and cards as text, such as {"ann": "As Ah"}')
        request = api.StackDeckRequest(table_id=table_id, hands=hands, board=board)
        await (await self._open()).controls.StackDeck(request)

    async def start_hand(self, table_id: str) -> None:
        """End the table's pause. On return, this sandbox's players have their cards."""
        scope = await self._open()
        started = await scope.controls.StartHand(api.StartHandRequest(table_id=table_id))
        await scope.client.reach(started.sequences, scope.player_ids)

    async def advance_clock(self, seconds: float) -> datetime:
        """Gives the new time, once this sandbox's players have seen all that became due."""
        scope = await self._open()
        request = api.AdvanceClockRequest(scope_id=scope.id, seconds=seconds)
        advanced = await scope.controls.AdvanceClock(request)
        await scope.client.reach(advanced.sequences, scope.player_ids)
        return advanced.time.ToDatetime(UTC)

    async def close(self) -> None:
        scope, self._scope = self._scope, None
        if scope is not None:
            await scope.client.close()
            async with _Staff(self.address, tls=False, retry_seconds=5) as client:
                await client.controls().CloseScope(api.CloseScopeRequest(scope_id=scope.id))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _open(self) -> _Scope:
        async with self._opening:
            if self._scope is None:
                async with _Staff(self.address, tls=False, retry_seconds=5) as client:
                    opened = await client.controls().OpenScope(api.OpenScopeRequest())
                self._scope = _Scope(self.address, opened)
            return self._scope
