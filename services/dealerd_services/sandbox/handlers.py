"""SandboxService."""

import contextlib
import hashlib
import re
from collections.abc import Awaitable, Callable
from typing import Final

from cachetools import LRUCache
from google.protobuf.message import Message

from dealerd.api.v1 import admin_pb2, tournament_service_pb2
from dealerd.api.v1 import sandbox_pb2 as api
from dealerd.api.v1.sandbox_pb2_grpc import SandboxServiceServicer
from dealerd.api.v1.tables_pb2 import TableConfig
from dealerd.api.v1.wallet_pb2 import DepositRequest
from dealerd.client import Player
from dealerd.formats.game_messages import LIMITS, stakes_message
from dealerd.poker import BadConfiguration, stakes_of_size
from dealerd.runtime.checks import check_amount, check_request_id, check_slug
from dealerd.runtime.errors import InvalidArgument, Refused, RequestIdReused
from dealerd.runtime.serving import Context
from dealerd.runtime.tokens import Role, mint_token
from dealerd_services.sandbox.controls import Controls
from dealerd_services.sandbox.scopes import Scope, Scopes

_USUAL_BALANCE: Final = 1_000_000
_USUAL_STAKE: Final = 10
_YEAR: Final = 366 * 24 * 3600
_REQUESTS_KEPT: Final = 100_000
_NAME: Final = re.compile(r"[a-z0-9_-]{1,32}")
_REASON: Final = "a test in the sandbox"


class SandboxHandlers(SandboxServiceServicer):
    """`house` is an admin of the room. Tokens are signed with `signing_key`."""

    def __init__(self, scopes: Scopes, controls: Controls, house: Player, signing_key: str) -> None:
        self._scopes = scopes
        self._controls = controls
        self._house = house
        self._signing_key = signing_key
        self._done: LRUCache[tuple[str, str], Message] = LRUCache(_REQUESTS_KEPT)

    async def OpenScope(
        self, request: api.OpenScopeRequest, context: Context
    ) -> api.OpenScopeResponse:
        scope = self._scopes.open()
        token = mint_token(self._signing_key, f"staff-{scope.id}", [Role.ADMIN, Role.AUDITOR])
        return api.OpenScopeResponse(scope_id=scope.id, staff_token=token)

    async def CloseScope(
        self, request: api.CloseScopeRequest, context: Context
    ) -> api.CloseScopeResponse:
        if scope := self._scopes.find(request.scope_id):
            try:
                await self._clear(scope)
            finally:
                self._scopes.close(scope)
        return api.CloseScopeResponse()

    async def AddPlayer(
        self, request: api.AddPlayerRequest, context: Context
    ) -> api.AddPlayerResponse:
        if not _NAME.fullmatch(request.name):
            raise InvalidArgument("name must be 1 to 32 of a-z, 0-9, '_' and '-'", field="name")
        scope = self._scopes.get(request.scope_id)
        player_id = scope.id_of(request.name)
        balance = request.balance if request.HasField("balance") else _USUAL_BALANCE
        check_amount(balance, "balance", smallest=0)
        deposit = DepositRequest(
            request_id=f"balance/{player_id}",
            player_id=player_id,
            currency="PLAY",
            amount=balance,
            reason=_REASON,
        )
        async with scope.lock:
            if balance and player_id not in scope.player_ids:
                await self._house.wallet.Deposit(deposit)
            scope.player_ids.add(player_id)
        token = mint_token(self._signing_key, player_id, name=request.name)
        return api.AddPlayerResponse(player_id=player_id, token=token)

    async def AddTable(
        self, request: api.AddTableRequest, context: Context
    ) -> api.AddTableResponse:
        table_id = _new_id(self._scopes.get(request.scope_id), request.request_id)
        await self._house.admin.CreateTable(
            admin_pb2.CreateTableRequest(
                table_id=table_id, request_id=table_id, config=_with_stakes(request.config)
            )
        )
        return api.AddTableResponse(table_id=table_id)

    async def AddTournament(
        self, request: api.AddTournamentRequest, context: Context
    ) -> api.AddTournamentResponse:
        tournament_id = _new_id(self._scopes.get(request.scope_id), request.request_id)
        await self._house.tournaments.CreateTournament(
            tournament_service_pb2.CreateTournamentRequest(
                tournament_id=tournament_id, request_id=tournament_id, config=request.config
            )
        )
        return api.AddTournamentResponse(tournament_id=tournament_id)

    async def SetButton(
        self, request: api.SetButtonRequest, context: Context
    ) -> api.SetButtonResponse:
        scope = self._scopes.get(check_slug(request.table_id, "table_id"))
        await self._controls.set_button(scope, request.table_id, request.player)
        return api.SetButtonResponse()

    async def StackDeck(
        self, request: api.StackDeckRequest, context: Context
    ) -> api.StackDeckResponse:
        scope = self._scopes.get(check_slug(request.table_id, "table_id"))
        await self._controls.stack_deck(scope, request.table_id, request.hands, request.board)
        return api.StackDeckResponse()

    async def StartHand(
        self, request: api.StartHandRequest, context: Context
    ) -> api.StartHandResponse:
        scope = self._scopes.get(check_slug(request.table_id, "table_id"))
        await self._once(scope, request, lambda: self._controls.start_hand(scope, request.table_id))
        return api.StartHandResponse(sequences=self._controls.sequences(scope))

    async def AdvanceClock(
        self, request: api.AdvanceClockRequest, context: Context
    ) -> api.AdvanceClockResponse:
        scope = self._scopes.get(request.scope_id)
        if not 0 <= request.seconds <= _YEAR:
            raise InvalidArgument(f"seconds must be from 0 to {_YEAR}", field="seconds")
        await self._once(
            scope, request, lambda: self._controls.advance_clock(scope, request.seconds)
        )
        response = api.AdvanceClockResponse(sequences=self._controls.sequences(scope))
        response.time.FromMilliseconds(round(scope.now() * 1000))
        return response

    async def _once(
        self,
        scope: Scope,
        request: api.StartHandRequest | api.AdvanceClockRequest,
        control: Callable[[], Awaitable[None]],
    ) -> None:
        """The scope is at rest before and after. No control waits once it has had its effect."""
        key = scope.id, check_request_id(request.request_id)
        async with scope.lock:
            await self._controls.come_to_rest(scope)
            if key not in self._done:
                await control()
                self._done[key] = request
                await self._controls.come_to_rest(scope)
            elif self._done[key] != request:
                raise RequestIdReused("this request id was used for another request")

    async def _clear(self, scope: Scope) -> None:
        """What has ended already is refused, as is the voiding of no hand."""
        admin, tournaments = self._house.admin, self._house.tournaments
        for tournament_id in list(scope.tournament_ids):
            with contextlib.suppress(Refused):
                await tournaments.CancelTournament(
                    tournament_service_pb2.CancelTournamentRequest(
                        tournament_id=tournament_id, reason=_REASON
                    )
                )
        for table_id in list(scope.table_ids):
            with contextlib.suppress(Refused):
                await admin.CloseTable(
                    admin_pb2.CloseTableRequest(table_id=table_id, reason=_REASON)
                )
            if number := self._controls.hand_in_play(table_id):
                with contextlib.suppress(Refused):
                    await admin.VoidHand(
                        admin_pb2.VoidHandRequest(
                            table_id=table_id, hand_number=number, reason=_REASON
                        )
                    )


def _with_stakes(config: TableConfig) -> TableConfig:
    """A game that cannot be set up is left for `CreateTable` to refuse."""
    if config.games:
        if not any(each.HasField("stakes") for each in (config, *config.games)):
            config.stakes.big_blind = _USUAL_STAKE
    elif not config.HasField("stakes"):
        with contextlib.suppress(BadConfiguration):
            limit = LIMITS.get(config.limit)
            stakes = stakes_of_size(config.game_id, limit, _USUAL_STAKE, options=config.options)
            config.stakes.CopyFrom(stakes_message(stakes))
    return config


def _new_id(scope: Scope, request_id: str) -> str:
    """A repeat gets the same one."""
    return scope.id_of(hashlib.sha256(check_request_id(request_id).encode()).hexdigest()[:10])
