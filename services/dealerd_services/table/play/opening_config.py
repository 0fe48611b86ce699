"""A table's opening hours and its number of twins, from the contracts' `TableConfig`."""

from typing import Final

from dealerd.api.v1.tables_pb2 import TableConfig
from dealerd.runtime.checks import check_text
from dealerd.runtime.weekly import find_zone, parse_period
from dealerd_services.table.play.config import NO_OPENING, Opening
from dealerd_services.table.play.twin_ids import LONGEST_TEMPLATE_ID, MOST_TABLES
from dealerd_services.table.refusals import BadConfig

_MOST_PERIODS: Final = 28
_LONGEST_PERIOD: Final = 100


def opening_from(table_id: str, message: TableConfig) -> Opening:
    opening = Opening(_hours_from(message), message.zone, _max_tables_from(table_id, message))
    return NO_OPENING if opening == NO_OPENING else opening


def _hours_from(message: TableConfig) -> tuple[str, ...]:
    """Each period is kept in one spelling, so that another spelling changes nothing."""
    if not message.hours and not message.zone:
        return ()
    if not message.hours:
        raise BadConfig("zone is that of the hours, and there are none", field="zone")
    if not message.zone:
        raise BadConfig("hours need a zone, such as Europe/Berlin", field="zone")
    if len(message.hours) > _MOST_PERIODS:
        raise BadConfig(f"hours may have at most {_MOST_PERIODS} periods", field="hours")
    texts = [check_text(text, "hours", longest=_LONGEST_PERIOD) for text in message.hours]
    find_zone(message.zone, "zone")
    return tuple(dict.fromkeys(str(parse_period(text, "hours")) for text in texts))


def _max_tables_from(table_id: str, message: TableConfig) -> int:
    """0 for a table that is no template."""
    if message.max_tables <= 1:
        return 0
    if message.max_tables > MOST_TABLES:
        raise BadConfig(f"max_tables may be at most {MOST_TABLES}", field="max_tables")
    if len(table_id) > LONGEST_TEMPLATE_ID:
        raise BadConfig(
            f"with max_tables, the id may have at most {LONGEST_TEMPLATE_ID} characters",
            field="max_tables",
        )
    return message.max_tables
