"""A cash table closes and opens again: on an admin's word (C9), and by its hours (C10)."""

import math
from datetime import UTC, datetime
from typing import Final

from msgspec.structs import replace

from dealerd.runtime.admin_log import AdminRecord
from dealerd_services.table.play import facts
from dealerd_services.table.play.config import hours_of
from dealerd_services.table.play.state import HostedTable, Schedule, Status
from dealerd_services.table.play.step import Step
from dealerd_services.table.refusals import BadConfig, TableClosed

ROOM: Final = "(room)"
"""Who the admin log names for what a table does by itself."""

# Timers do not follow the wall clock when that is set.
_LONGEST_SLEEP_SECONDS: Final = 60


def is_due(table: HostedTable, now: float) -> bool:
    return 0 < table.schedule.due <= now and not table.frozen


def next_look(table: HostedTable, now: float) -> float:
    """A table that has such a deadline is never idle, and so stays loaded."""
    if not table.changes_by_itself:
        return math.inf
    return min(table.schedule.due or math.inf, now + _LONGEST_SLEEP_SECONDS)


def keep(step: Step) -> None:
    """Open or close, if it is time. After an outage, only what the hours say of now counts."""
    table = step.table
    if not is_due(table, step.now):
        return
    was_ending = table.is_ending
    if table.template_id:
        close(step, Schedule(dormant=True))
    else:
        follow(step)
    if table.is_ending != was_ending:
        log(step, "close_table" if table.is_ending else "reopen_table", "its opening hours")


def follow(step: Step) -> None:
    """Be open or closed as the hours say of this moment."""
    table = step.table
    start, end = _next_opening(step)
    paused = table.status is Status.PAUSED or table.schedule.paused
    if start > step.now:
        close(step, Schedule(start, dormant=True, paused=paused))
    else:
        open_until(step, end, paused=paused)


def open_now(step: Step) -> None:
    """Outside its hours too, and then until they next close it."""
    open_until(step, _next_opening(step)[1])


def open_until(step: Step, end: float, *, paused: bool = False) -> None:
    set_schedule(step, Schedule(0 if end == math.inf else end))
    if step.table.is_ending:
        step.record(facts.StatusSet(Status.PAUSED if paused else Status.OPEN, step.table.frozen))


def close(step: Step, schedule: Schedule) -> None:
    """The hand in play finishes, and `upkeep` cashes everyone out."""
    table = step.table
    set_schedule(step, schedule)
    if not table.is_ending:
        empty = not table.seats and not table.intents
        step.record(facts.StatusSet(Status.CLOSED if empty else Status.CLOSING, table.frozen))


def close_until_next_opening(step: Step) -> None:
    table, hours = step.table, hours_of(step.table.config)
    if hours is None or not table.closes_at:
        raise BadConfig(f"{table.id} has no hours that would open it again", field="hours")
    start, end = hours.next_opening(step.now)
    if start <= step.now:
        start, _ = hours.next_opening(end)
    close(step, Schedule(start, dormant=True, paused=table.status is Status.PAUSED))


def set_paused(step: Step, *, paused: bool) -> None:
    """Say how a table that its hours have closed is to open."""
    set_schedule(step, replace(step.table.schedule, paused=paused))


def set_schedule(step: Step, schedule: Schedule) -> None:
    if schedule != step.table.schedule:
        step.record(facts.ScheduleSet(schedule))


def log(step: Step, action: str, reason: str) -> None:
    """A step has one entry. What an admin's command sets off is under that command's."""
    step.admin_record = step.admin_record or AdminRecord(ROOM, action, step.table.id, reason, "")


def closed(table: HostedTable) -> TableClosed:
    """The refusal of a table that is closed or closing."""
    message = f"the table {table.id} is {table.status}"
    hours = hours_of(table.config)
    if hours is None or not table.opens_at:
        return TableClosed(message)
    local = datetime.fromtimestamp(table.opens_at, hours.zone)
    return TableClosed(
        f"{message}: it opens on {local:%a %Y-%m-%d at %H:%M} {hours.zone}",
        opens_at=f"{local.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}",
    )


def _next_opening(step: Step) -> tuple[float, float]:
    hours = hours_of(step.table.config)
    return (step.now, math.inf) if hours is None else hours.next_opening(step.now)
