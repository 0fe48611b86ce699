"""An admin's commands. Each change goes into the admin log, and answers with the table."""

from typing import Final

from dealerd.api.v1.admin_pb2 import ListInvitationsResponse
from dealerd.runtime.admin_log import AdminRecord
from dealerd_services.table.play import asking, commands, facts, hours, settlement, timeouts, upkeep
from dealerd_services.table.play.answers import Answer
from dealerd_services.table.play.commands import seats
from dealerd_services.table.play.config_messages import config_message
from dealerd_services.table.play.setting_log import describe_settings, describe_update
from dealerd_services.table.play.state import HostedTable, LeaveCause, Schedule, Status
from dealerd_services.table.play.step import Step
from dealerd_services.table.play.terms import check_may_change
from dealerd_services.table.play.views import messages
from dealerd_services.table.refusals import (
    ListFull,
    TableExists,
    TableFrozen,
    WrongHand,
    WrongKindOfTable,
)

_MOST_INVITATIONS: Final = 1000


def _done(
    step: Step, command: commands.AdminCommand, action: str, target: str = "", detail: str = ""
) -> Answer:
    if step.facts:
        step.admin_record = AdminRecord(
            command.caller, action, target or step.table.id, command.reason, detail
        )
    return Answer(table_info=messages.table_info(step.table).SerializeToString())


def check_new(step: Step) -> None:
    if step.loaded.sequence:
        raise TableExists(f"there is a table {step.table.id} already: choose another id")


def create(step: Step, command: commands.Create) -> Answer:
    check_new(step)
    step.record(facts.Configured(command.config))
    hours.follow(step)
    detail = describe_settings(config_message(command.config), step.table.units)
    return _done(step, command, "create_table", detail=detail)


def update(step: Step, command: commands.Update) -> Answer:
    table, config = step.table, command.config
    seats.check_cash_table(table)
    _check_no_twin(table)
    if not table.opens_at:
        seats.check_not_ending(table)
    before, asked = table.config, 0
    old, new = config_message(before), config_message(config)
    check_may_change(old, new)
    if new != old:
        step.record(facts.Configured(config))
        if (new.hours, new.zone) != (old.hours, old.zone):
            hours.follow(step)
        asked = asking.ask_about_change(step, before, ask_players=bool(command.ask_players))
    detail = describe_update(old, new, table.units, asked)
    return _done(step, command, "update_table", detail=detail)


def pause(step: Step, command: commands.Pause) -> Answer:
    table = step.table
    seats.check_cash_table(table)
    if table.opens_at:
        hours.set_paused(step, paused=True)
    else:
        seats.check_not_ending(table)
    if table.status is Status.OPEN:
        step.record(facts.StatusSet(Status.PAUSED, table.frozen))
    return _done(step, command, "pause_table")


def resume(step: Step, command: commands.Resume) -> Answer:
    table = step.table
    if table.frozen:
        step.record(facts.StatusSet(table.status))
        timeouts.restart_clocks(step)
    elif table.opens_at:
        hours.set_paused(step, paused=False)
    else:
        seats.check_not_ending(table)
        if table.status is Status.PAUSED:
            step.record(facts.StatusSet(Status.OPEN))
    return _done(step, command, "resume_table")


def close(step: Step, command: commands.Close) -> Answer:
    table = step.table
    seats.check_cash_table(table)
    if not command.until_next_opening:
        hours.close(step, Schedule())
        return _done(step, command, "close_table")
    _check_no_twin(table)
    if not table.opens_at:
        seats.check_not_ending(table)
        hours.close_until_next_opening(step)
    return _done(step, command, "close_table", detail="until its next opening")


def reopen(step: Step, command: commands.Reopen) -> Answer:
    table = step.table
    seats.check_cash_table(table)
    if table.frozen:
        raise TableFrozen(f"a fault has stopped {table.id}: resume it first")
    if not table.is_ending:
        return _done(step, command, "reopen_table")
    if table.template_id:
        hours.set_schedule(step, Schedule(dormant=True))
    elif command.keep_hours:
        hours.follow(step)
    else:
        hours.open_now(step)
    detail = "when it is next due" if table.is_ending else ""
    return _done(step, command, "reopen_table", detail=detail)


def _check_no_twin(table: HostedTable) -> None:
    if table.template_id:
        raise WrongKindOfTable(f"{table.id} follows {table.template_id}: do this there")


def kick(step: Step, command: commands.Kick) -> Answer:
    table = step.table
    seats.check_cash_table(table)
    seats.stop_waiting(step, command.player_id, LeaveCause.KICKED)
    if not step.facts:
        seat = seats.seat_to_give_up(table, command.player_id)
        upkeep.start_leaving(step, seat, LeaveCause.KICKED, absent=seat.absent)
    return _done(step, command, "kick_player", command.player_id, f"from {table.id}")


def void(step: Step, command: commands.Void) -> Answer:
    hand = step.loaded.hand
    if hand is None:
        raise WrongHand("no hand is in play, and a finished one cannot be voided (rule G7)")
    if hand.number != command.hand_number:
        raise WrongHand(f"the hand in play is {hand.number}", hand_number=hand.number)
    settlement.void_hand(step)
    return _done(step, command, "void_hand", f"{step.table.id}/{hand.number}")


def invite(step: Step, command: commands.Invite) -> Answer:
    table = step.table
    seats.check_cash_table(table)
    if not (command.revoke and table.is_ending):
        _check_no_twin(table)
    if (command.player_id in table.invited) == command.revoke:
        if not command.revoke and len(table.invited) >= _MOST_INVITATIONS:
            raise ListFull("the table has all the invitations it can", limit=_MOST_INVITATIONS)
        if command.revoke and table.config.invitation_only:
            seats.stop_waiting(step, command.player_id, LeaveCause.KICKED)
        step.record(facts.InvitationSet(command.player_id, not command.revoke))
    action = "revoke_invitation" if command.revoke else "invite_player"
    return _done(step, command, action, command.player_id, f"at {table.id}")


def list_invitations(step: Step, _: commands.ListInvitations) -> Answer:
    invited = ListInvitationsResponse(player_ids=sorted(step.table.invited))
    return Answer(invitations=invited.SerializeToString())
