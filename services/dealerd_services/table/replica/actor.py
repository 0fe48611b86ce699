"""One table's life on its owner: load it, serve it, and start again whenever state is in doubt."""

import asyncio
import math
from typing import Final

import structlog

from dealerd.runtime.errors import Internal, Refused, Unavailable
from dealerd.runtime.generations import first_hand
from dealerd.runtime.outages import is_outage
from dealerd_services.table.metrics import RELOADS
from dealerd_services.table.play import commands
from dealerd_services.table.play.loaded_table import LoadedTable
from dealerd_services.table.play.pay_out import CannotClose
from dealerd_services.table.play.state import HostedTable
from dealerd_services.table.refusals import MOVING, TableFrozen, TableMoving, TableNotFound
from dealerd_services.table.replica import salvage
from dealerd_services.table.replica.context import ActorContext
from dealerd_services.table.replica.mailbox import Mailbox
from dealerd_services.table.replica.recovery import rebuild
from dealerd_services.table.replica.session import CommandFault, Session
from dealerd_services.table.store.rows import Fenced, shard_of

log = structlog.get_logger()

_RELOAD_SECONDS: Final = 0.1


class _CannotLoad(Exception):
    """The stored table cannot be opened or replayed, or cannot even be frozen."""


class Actor:
    def __init__(self, table_id: str, epoch: int, context: ActorContext) -> None:
        self.table_id = table_id
        self.epoch = epoch
        self.mailbox = Mailbox()
        self.session: Session | None = None
        self.unreadable = False
        self._context = context
        self._stopping = False
        self._faulted = False
        self._beyond_repair = False
        """Whether the table loads, but can be neither frozen nor closed."""
        self._salvaging = False
        """Whether the last load was of no more than a pay-out needs."""

    def stop(self) -> None:
        """Finish the step in hand, and then end."""
        self._stopping = True
        if self.session is not None:
            self.session.stopping = True
        self.mailbox.wake()

    async def run(self) -> None:
        """Returns when the table is idle, missing, stopped or no longer ours."""
        leases, shard = self._context.leases, shard_of(self.table_id)
        while not self._stopping and leases.epoch_of(shard) == self.epoch:
            try:
                await self._serve()
                if not self.mailbox.envelopes:
                    return
            except _CannotLoad:
                await self._wait_for_resume()
            except Exception as error:
                RELOADS.labels(self._diagnose(error)).inc()
                await asyncio.sleep(_RELOAD_SECONDS)

    async def _serve(self) -> None:
        loaded = await self._load()
        if loaded is None:
            return
        session = self.session = Session(loaded, self.epoch, self._context, self.mailbox)
        session.stopping = self._stopping
        refusal: Refused = TableMoving(MOVING)
        try:
            await session.begin(freeze=self._faulted and loaded.sequence > 0)
            self._faulted = False
            await session.serve()
        except CommandFault:
            refusal = Internal("the table failed on this command, and has logged why")
            raise
        except Exception as error:
            if isinstance(error, CannotClose) or (self._faulted and not _is_passing(error)):
                log.exception("the table cannot be frozen or closed", table=self.table_id)
                self._beyond_repair = True
                raise _CannotLoad from None
            raise
        finally:
            self.session = None
            session.end(refusal)

    async def _load(self) -> LoadedTable | None:
        context = self._context
        rows = await context.journal.load(self.table_id, self.epoch)
        self.unreadable = False
        if rows is None:
            return await self._new_table()
        paying_out = self._is_asked(commands.PayOut)
        self._salvaging, self._beyond_repair = self._beyond_repair and paying_out, False
        try:
            loaded = rebuild(self.table_id, rows, context.sealer)
        except Exception:
            log.exception("the table cannot be loaded", table=self.table_id)
            if not paying_out:
                raise _CannotLoad from None
            self._salvaging = True
            return await self._outline()
        return salvage.without_hand(loaded) if self._salvaging else loaded

    async def _outline(self) -> LoadedTable:
        try:
            return salvage.from_outline(await self._context.journal.outline(self.table_id))
        except Exception as error:
            if _is_passing(error):
                raise
            log.exception("the table's row in the lobby is damaged", table=self.table_id)
            raise _CannotLoad from None

    def _is_asked(self, *kinds: type) -> bool:
        return any(isinstance(envelope.command, kinds) for envelope in self.mailbox.envelopes)

    async def _new_table(self) -> LoadedTable | None:
        """An empty table for a command that creates one. Those before it find none."""
        envelopes = self.mailbox.envelopes
        while envelopes:
            command = envelopes[0].command
            if isinstance(command, commands.Create):
                table = HostedTable(self.table_id, command.config, "", command.currency_decimals)
            elif isinstance(command, commands.OpenForTournament):
                table = HostedTable(self.table_id, command.config, command.tournament_id)
            elif isinstance(command, commands.OpenTwin):
                template = command.template
                table = HostedTable(self.table_id, template.config, "", template.currency_decimals)
                table.template_id = template.id
            else:
                envelopes.popleft().reply(TableNotFound(f"there is no table {self.table_id}"))
                continue
            # A table of this id may have been lost, with numbers that must not come again.
            table.generation = self._context.leases.generation
            table.last_hand = first_hand(table.generation)
            await self._context.journal.reserve(self.table_id, self.epoch)
            return LoadedTable(table)
        return None

    def _diagnose(self, error: Exception) -> str:
        if _is_passing(error):
            return "fence" if isinstance(error, Fenced) else "outage"
        log.error("the table has a fault", table=self.table_id, exc_info=error)
        self._faulted = not isinstance(error, CommandFault)
        return "fault"

    async def _wait_for_resume(self) -> None:
        """Refuse all commands, until an admin's asks for another try or for a pay-out."""
        self.unreadable = True
        try:
            await self._context.journal.mark_unreadable(self.table_id)
        except Exception as error:
            log.warning("the lobby cannot show a fault", error=type(error).__name__)
        if self._is_asked(commands.PayOut) and not self._salvaging:
            return
        self.mailbox.refuse_all(self._cannot_load)
        while not self._stopping:
            await self.mailbox.sleep(0, math.inf)
            if self._is_asked(commands.Resume, commands.PayOut):
                return
            self.mailbox.refuse_all(self._cannot_load)

    def _cannot_load(self, command: commands.Command) -> Refused:
        """This refusal is not stored, and a player may have been charged for the request before."""
        message = f"{self.table_id} cannot be loaded: the table service's log says why"
        of_staff = isinstance(command, commands.AdminCommand | commands.TournamentCommand)
        if isinstance(command, commands.Identified) and not of_staff:
            return Unavailable(message)
        return TableFrozen(message)


def _is_passing(error: Exception) -> bool:
    return isinstance(error, Fenced) or is_outage(error)
