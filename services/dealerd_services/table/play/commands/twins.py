"""What a twin does on word from its template (C11). Each command is safe to repeat."""

import math

from dealerd_services.table.play import asking, commands, facts, hours
from dealerd_services.table.play.answers import Answer
from dealerd_services.table.play.commands import seats
from dealerd_services.table.play.state import LeaveCause, Schedule
from dealerd_services.table.play.step import Step


def open_twin(step: Step, command: commands.OpenTwin) -> Answer:
    """An open twin ignores it, so that one which comes late undoes no newer settings."""
    table, is_new = step.table, not step.loaded.sequence
    if is_new or table.schedule.dormant:
        if is_new:
            step.record(facts.Configured(command.template.config))
        _take_over(step, command.template)
        hours.open_until(step, command.template.closes_at)
        step.loaded.spare_since = math.inf
        reason = f"every table of {table.template_id} was full"
        hours.log(step, "create_table" if is_new else "reopen_table", reason)
    return step.done()


def follow_template(step: Step, command: commands.FollowTemplate) -> Answer:
    """A frozen twin follows too, as it would an admin. Being empty does not close it."""
    table, loaded = step.table, step.loaded
    is_spare = command.spare and not table.seats and not table.frozen
    loaded.spare_since = min(loaded.spare_since, step.now) if is_spare else math.inf
    if table.is_ending:
        _update(step, command.template)
    elif command.template.is_ending:
        _close(step, f"{table.template_id} has closed")
    elif step.now >= loaded.spare_since + table.config.timing.seat_hold:
        _close(step, "it was empty")
    else:
        hours.open_until(step, command.template.closes_at)
        _update(step, command.template)
    return step.done()


def _update(step: Step, template: commands.Template) -> None:
    _take_over(step, template)
    if step.facts:
        hours.log(step, "update_table", f"{template.id} has changed")


def _close(step: Step, reason: str) -> None:
    hours.close(step, Schedule(dormant=True))
    hours.log(step, "close_table", reason)


def _take_over(step: Step, template: commands.Template) -> None:
    """The template's settings and invitations."""
    table = step.table
    if template.config != (before := table.config):
        step.record(facts.Configured(template.config))
        # No admin has looked at who sits here, so they are asked whether or not the template's are.
        asking.ask_about_change(step, before, ask_players=True)
    for player_id in sorted(table.invited.symmetric_difference(template.invited)):
        revoked = player_id in table.invited
        if revoked and table.config.invitation_only:
            seats.stop_waiting(step, player_id, LeaveCause.KICKED)
        step.record(facts.InvitationSet(player_id, not revoked))
