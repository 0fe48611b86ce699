"""Keeps twins in line with their templates, and opens one when the others are full (C11).

Each round reads the lobby and says what follows from it, so whatever an outage or a
failover has cost is made up in the next. A full template and an open twin are always loaded, so a
replica looks only at its own tables, and reads nothing if none of them is either.
"""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from typing import Final, NoReturn, TypeAlias

import structlog

from dealerd.api.v1.admin_pb2 import ListInvitationsResponse
from dealerd.api.v1.tables_pb2 import TableInfo
from dealerd.runtime.errors import Refused
from dealerd.runtime.outages import is_outage
from dealerd.runtime.repeats import is_final
from dealerd_services.table import metrics
from dealerd_services.table.play import commands
from dealerd_services.table.play.answers import Answer
from dealerd_services.table.play.family import Family
from dealerd_services.table.play.loaded_table import LoadedTable
from dealerd_services.table.play.twin_ids import family_ids, number_of, twin_id
from dealerd_services.table.replica.actor import Actor
from dealerd_services.table.replica.host import Host

log = structlog.get_logger()

_PAUSE_SECONDS: Final = 1
_PATIENCE_SECONDS: Final = 3
_FAMILIES_AT_ONCE: Final = 4

Read: TypeAlias = Callable[[Collection[str]], Awaitable[Sequence[TableInfo]]]
Ask: TypeAlias = Callable[[str, commands.Command], Awaitable[Answer]]


class TwinKeeper:
    """`read` gives those of some tables that exist, all as of one moment."""

    def __init__(self, read: Read, ask: Ask) -> None:
        self._read = read
        self._ask = ask
        self._reading = asyncio.Semaphore(_FAMILIES_AT_ONCE)

    async def run(self, host: Host) -> NoReturn:
        while True:
            await asyncio.sleep(_PAUSE_SECONDS)
            metrics.FULL_TEMPLATES.set(await self.look_after(host.actors.values()))

    async def look_after(self, actors: Iterable[Actor]) -> int:
        """One round. Gives the number of templates that are full and may open no more."""
        families: defaultdict[str, list[LoadedTable]] = defaultdict(list)
        for actor in actors:
            if actor.session is None:
                continue
            loaded = actor.session.loaded
            table = loaded.table
            if table.config.opening.max_tables or (table.template_id and not table.is_ending):
                families[table.template_id or table.id].append(loaded)
        return sum(await asyncio.gather(*map(self._try, families, families.values())))

    async def _try(self, template_id: str, ours: list[LoadedTable]) -> bool:
        try:
            async with self._reading:
                tables = await self._read(family_ids(template_id))
            # A template that is being created is loaded before it is listed.
            if any(table.id == template_id for table in tables):
                async with asyncio.timeout(_PATIENCE_SECONDS):
                    return await self._keep(Family(tables), ours)
        except Exception as error:
            if not (isinstance(error, Refused | TimeoutError) or is_outage(error)):
                log.exception("the twins cannot follow their template", table=template_id)
        return False

    async def _keep(self, family: Family, ours: list[LoadedTable]) -> bool:
        for loaded in ours:
            loaded.table_with_room = family.table_with_room
        numbers = [number_of(each.table.id) for each in ours if each.table.template_id]
        template = next((each for each in ours if not each.table.template_id), None)
        if template is None:
            await self._tell(family, numbers, None)
            return False
        # A closed twin's invitations still say who may read its chat. It is told only of changes.
        news = family.template.config, frozenset(template.table.invited), family.closed_twins
        if news != template.closed_twins_know:
            numbers += family.closed_twins
        opening = family.next_twin() if family.is_full else None
        if await self._tell(family, numbers, opening):
            template.closed_twins_know = news
        return family.is_full and opening is None

    async def _tell(self, family: Family, numbers: list[int], opening: int | None) -> bool:
        """Gives whether it need not be said again."""
        if not numbers and not opening:
            return True
        template_id, invited = family.template.id, await self._invitations(family.template)
        orders: dict[int, commands.Command] = {
            n: commands.FollowTemplate(family.template_for(n, invited), family.is_spare(n))
            for n in numbers
        }
        if opening:
            orders[opening] = commands.OpenTwin(family.template_for(opening, invited))
        # One twin's trouble is not the others'.
        outcomes = await asyncio.gather(
            *(self._ask(twin_id(template_id, n), order) for n, order in orders.items()),
            return_exceptions=True,
        )
        return all(
            isinstance(each, Answer) or (isinstance(each, Refused) and is_final(each))
            for each in outcomes
        )

    async def _invitations(self, template: TableInfo) -> Sequence[str]:
        """The lobby does not tell the invited from the seated."""
        if not template.config.invitation_only:
            return ()
        answer = await self._ask(template.id, commands.ListInvitations())
        return ListInvitationsResponse.FromString(answer.invitations).player_ids
