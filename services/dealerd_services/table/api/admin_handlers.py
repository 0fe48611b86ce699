"""AdminService: running tables, and checking them against the ledger."""

import asyncio
from typing import Final, Protocol

from msgspec import UNSET

from dealerd.api.v1 import admin_pb2 as api
from dealerd.api.v1.admin_pb2_grpc import AdminServiceServicer
from dealerd.api.v1.tables_pb2 import TableInfo
from dealerd.runtime.amounts import Units
from dealerd.runtime.checks import check_player_id, check_reason, check_slug, check_text
from dealerd.runtime.database import Pool
from dealerd.runtime.errors import InvalidArgument
from dealerd.runtime.first_release import check_format, new_in_request
from dealerd.runtime.ledger import LedgerClient
from dealerd.runtime.paging import page_size
from dealerd.runtime.serving import Context, current_caller
from dealerd_services.table.api.pay_outs import pay_out_table
from dealerd_services.table.api.seat_audit import audit_seats
from dealerd_services.table.api.table_handlers import LARGEST_PAGE, identity
from dealerd_services.table.play import commands
from dealerd_services.table.play.config import Config
from dealerd_services.table.play.config_messages import cash_config_from, currency_of
from dealerd_services.table.play.twin_ids import check_admin_may_choose
from dealerd_services.table.refusals import TableClosed
from dealerd_services.table.replica.router import Router
from dealerd_services.table.store import history, lobby

_AUDITS_AT_ONCE: Final = 16
_MOST_PROBLEMS: Final = 1000


class _Request(Protocol):
    table_id: str
    request_id: str
    reason: str


def _signed(request: _Request, *, needs_reason: bool = False) -> tuple[str, str, str]:
    check_slug(request.table_id, "table_id")
    return *identity(request), check_reason(request.reason, required=needs_reason)


class AdminHandlers(AdminServiceServicer):
    def __init__(self, pool: Pool, router: Router, ledger: LedgerClient) -> None:
        self._pool = pool
        self._router = router
        self._ledger = ledger
        self._log = history.admin_log(pool)

    async def _config_from(
        self, request: api.CreateTableRequest | api.UpdateTableRequest
    ) -> Config:
        config = await self._playable(request)
        check_format(new_in_request(request), self._router.format)
        return config

    async def _playable(self, request: api.CreateTableRequest | api.UpdateTableRequest) -> Config:
        """The wallet is asked for the currency's decimals only if a refusal needs them."""
        try:
            return cash_config_from(request.table_id, request.config)
        except InvalidArgument as refused:
            if "smallest" not in refused.metadata:
                raise
        currency = currency_of(request.config)
        units = Units(currency, await self._ledger.decimal_places(currency))
        return cash_config_from(request.table_id, request.config, units)

    async def _manage(self, request: _Request, command: commands.Command) -> TableInfo:
        return TableInfo.FromString((await self._router.ask(request.table_id, command)).table_info)

    async def CreateTable(
        self, request: api.CreateTableRequest, context: Context
    ) -> api.CreateTableResponse:
        signed = _signed(request)
        check_admin_may_choose(request.table_id)
        config = await self._config_from(request)
        decimals = await self._ledger.decimal_places(config.currency)
        table = await self._manage(request, commands.Create(*signed, config, decimals))
        return api.CreateTableResponse(table=table)

    async def UpdateTable(
        self, request: api.UpdateTableRequest, context: Context
    ) -> api.UpdateTableResponse:
        signed, config = _signed(request), await self._config_from(request)
        command = commands.Update(*signed, config, ask_players=request.ask_players or UNSET)
        return api.UpdateTableResponse(table=await self._manage(request, command))

    async def PauseTable(
        self, request: api.PauseTableRequest, context: Context
    ) -> api.PauseTableResponse:
        command = commands.Pause(*_signed(request))
        return api.PauseTableResponse(table=await self._manage(request, command))

    async def ResumeTable(
        self, request: api.ResumeTableRequest, context: Context
    ) -> api.ResumeTableResponse:
        command = commands.Resume(*_signed(request))
        return api.ResumeTableResponse(table=await self._manage(request, command))

    async def CloseTable(
        self, request: api.CloseTableRequest, context: Context
    ) -> api.CloseTableResponse:
        command = commands.Close(*_signed(request), request.until_next_opening or UNSET)
        if request.until_next_opening:
            check_format(["until_next_opening"], self._router.format)
        return api.CloseTableResponse(table=await self._manage(request, command))

    async def ReopenTable(
        self, request: api.ReopenTableRequest, context: Context
    ) -> api.ReopenTableResponse:
        command = commands.Reopen(*_signed(request), request.keep_hours)
        check_format(["reopening a table"], self._router.format)
        # Should a pay-out come just after this, the ledger refuses every buy-in.
        if await self._ledger.is_paid_out(request.table_id):
            raise TableClosed(
                f"{request.table_id} was paid out, and its id takes no money again: open a table"
                " under another id"
            )
        return api.ReopenTableResponse(table=await self._manage(request, command))

    async def PayOutTable(
        self, request: api.PayOutTableRequest, context: Context
    ) -> api.PayOutTableResponse:
        table_id = check_slug(request.table_id, "table_id")
        command = commands.PayOut(current_caller().id, check_reason(request.reason))
        paid = await pay_out_table(self._pool, self._router, self._ledger, table_id, command)
        return api.PayOutTableResponse(shares=paid.shares)

    async def KickPlayer(
        self, request: api.KickPlayerRequest, context: Context
    ) -> api.KickPlayerResponse:
        player_id = check_player_id(request.player_id)
        command = commands.Kick(*_signed(request, needs_reason=True), player_id)
        return api.KickPlayerResponse(table=await self._manage(request, command))

    async def VoidHand(
        self, request: api.VoidHandRequest, context: Context
    ) -> api.VoidHandResponse:
        command = commands.Void(*_signed(request, needs_reason=True), request.hand_number)
        return api.VoidHandResponse(table=await self._manage(request, command))

    async def InvitePlayer(
        self, request: api.InvitePlayerRequest, context: Context
    ) -> api.InvitePlayerResponse:
        player_id = check_player_id(request.player_id)
        command = commands.Invite(*_signed(request), player_id, request.revoke)
        return api.InvitePlayerResponse(table=await self._manage(request, command))

    async def ListInvitations(
        self, request: api.ListInvitationsRequest, context: Context
    ) -> api.ListInvitationsResponse:
        table_id = check_slug(request.table_id, "table_id")
        answer = await self._router.ask(table_id, commands.ListInvitations())
        return api.ListInvitationsResponse.FromString(answer.invitations)

    async def ListAdminActions(
        self, request: api.ListAdminActionsRequest, context: Context
    ) -> api.ListAdminActionsResponse:
        actions, token = await self._log.page(
            page_size(request.page_size, largest=LARGEST_PAGE),
            request.page_token,
            table_id=request.table_id and check_slug(request.table_id, "table_id"),
            action=check_text(request.action, "action", longest=63, required=False),
        )
        return api.ListAdminActionsResponse(actions=actions, next_page_token=token)

    async def AuditRoom(
        self, request: api.AuditRoomRequest, context: Context
    ) -> api.AuditRoomResponse:
        named = {check_slug(table_id, "table_ids") for table_id in request.table_ids}
        waiting = sorted(named.union(await lobby.occupied_cash_tables(self._pool)))
        response = api.AuditRoomResponse(tables=len(waiting))

        async def audit_some() -> None:
            while waiting:
                answer = await audit_seats(self._router, self._ledger, waiting.pop())
                response.seats += answer.seats_checked
                response.problems.extend(answer.problems)
                del response.problems[_MOST_PROBLEMS:]

        async with asyncio.TaskGroup() as auditors:
            for _ in range(_AUDITS_AT_ONCE):
                auditors.create_task(audit_some())
        return response

    async def GetRoomStatus(
        self, request: api.GetRoomStatusRequest, context: Context
    ) -> api.GetRoomStatusResponse:
        status = await lobby.room_status(self._pool)
        status.table_format = self._router.format
        return status
