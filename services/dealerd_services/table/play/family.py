"""A template and its twins as the lobby shows them, and what follows from that (C11)."""

from collections.abc import Iterable
from functools import cached_property
from typing import Final

from msgspec.structs import replace

from dealerd.api.v1 import tables_pb2
from dealerd.api.v1.tables_pb2 import TABLE_STATUS_FROZEN, TABLE_STATUS_OPEN, TableInfo
from dealerd_services.table.play.commands import Template
from dealerd_services.table.play.config import Config
from dealerd_services.table.play.config_messages import LONGEST_NAME, cash_config_from
from dealerd_services.table.play.twin_ids import number_of

_ENDING: Final = (tables_pb2.TABLE_STATUS_CLOSING, tables_pb2.TABLE_STATUS_CLOSED)


class Family:
    """Tables go by their numbers, and the template is 1."""

    def __init__(self, tables: Iterable[TableInfo]) -> None:
        self._tables = {number_of(table.id): table for table in tables}
        self.template = self._tables[1]
        self._with_room = sorted(
            number
            for number, table in self._tables.items()
            if table.status == TABLE_STATUS_OPEN and table.seats_taken < table.config.seats
        )

    @property
    def is_full(self) -> bool:
        return self.template.status == TABLE_STATUS_OPEN and not self._with_room

    @property
    def table_with_room(self) -> str:
        """The id of the first, if there is one."""
        return self._tables[self._with_room[0]].id if self._with_room else ""

    @property
    def closed_twins(self) -> list[int]:
        return [n for n, table in self._tables.items() if n > 1 and table.status in _ENDING]

    def next_twin(self) -> int | None:
        """The lowest that may open. Whoever reads the same lobby picks the same, so one opens."""
        for number in range(2, self.template.config.max_tables + 1):
            twin = self._tables.get(number)
            if twin is None or (twin.dormant and twin.status != TABLE_STATUS_FROZEN):
                return number
        return None

    def is_spare(self, number: int) -> bool:
        """Whether the others would do without this twin. Of two empty tables, the first stays."""
        return number > self.template.config.max_tables or any(
            other < number or self._tables[other].seats_taken
            for other in self._with_room
            if other != number
        )

    def template_for(self, number: int, invited: Iterable[str]) -> Template:
        template, suffix = self.template, f" {number}"
        name = template.config.name[: LONGEST_NAME - len(suffix)] + suffix
        opening = replace(self._config.opening, max_tables=0)
        return Template(
            template.id,
            replace(self._config, name=name, opening=opening),
            template.currency_decimals,
            tuple(invited),
            template.closes_at.seconds,
            template.status in _ENDING,
        )

    @cached_property
    def _config(self) -> Config:
        return cash_config_from(self.template.id, self.template.config)
