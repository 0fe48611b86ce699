"""An admin's commands. Each change leaves a deed on the record, and answers with the table."""

from typing import Final

from google.protobuf import text_format
from msgspec.structs import asdict

from dealerd.api.v1.admin_pb2 import ListInvitationsResponse
from dealerd_services.table.play import advance, commands, facts, timeouts
from dealerd_services.table.play.apply import record
from dealerd_services.table.play.commands import Answer, seats
from dealerd_services.table.play.config import Config, Timing
from dealerd_services.table.play.state import LeaveCause, Status
from dealerd_services.table.play.step import Deed, Step
from dealerd_services.table.play.views import messages
from dealerd_services.table.refusals import BadConfig, ListFull, TableExists, WrongHand

_MOST_INVITATIONS: Final = 1000


def _done(
    step: Step, command: commands.AdminCommand, action: str, target: str = "", detail: str = ""
) -> Answer:
    if step.facts:
        step.deed = Deed(command.caller, action, target or step.table.id, command.reason, detail)
    return Answer(message=messages.table_info(step.table).SerializeToString())


def _describe(config: Config) -> str:
    """The settings, without the clocks that are as usual."""
    message = messages.config_message(config)
    for name, usual in asdict(Timing()).items():
        if getattr(config.timing, name) == usual:
            message.timing.ClearField(f"{name}_seconds")  # type: ignore[arg-type]
    return text_format.MessageToString(message, as_one_line=True, as_utf8=True)


def check_new(step: Step) -> None:
    if step.loaded.sequence:
        raise TableExists(f"there is a table {step.table.id} already: choose another id")


def create(step: Step, command: commands.Create) -> Answer:
    check_new(step)
    record(step, facts.Configured(command.config))
    return _done(step, command, "create_table", detail=_describe(command.config))


def update(step: Step, command: commands.Update) -> Answer:
    table, config = step.table, command.config
    seats.check_cash_table(table)
    seats.check_not_ending(table)
    for field in ("seats", "currency"):
        if getattr(config, field) != (fixed := getattr(table.config, field)):
            raise BadConfig(f"{field} cannot change from {fixed}: open a new table", field=field)
    if messages.config_message(config) != messages.config_message(table.config):
        record(step, facts.Configured(config))
    return _done(step, command, "update_table", detail=_describe(config))


def pause(step: Step, command: commands.Pause) -> Answer:
    table = step.table
    seats.check_cash_table(table)
    seats.check_not_ending(table)
    if table.status is Status.OPEN:
        record(step, facts.StatusSet(Status.PAUSED, table.frozen))
    return _done(step, command, "pause_table")


def resume(step: Step, command: commands.Resume) -> Answer:
    table = step.table
    if table.frozen:
        record(step, facts.StatusSet(table.status))
        timeouts.restart_clocks(step)
    else:
        seats.check_not_ending(table)
        if table.status is Status.PAUSED:
            record(step, facts.StatusSet(Status.OPEN))
    return _done(step, command, "resume_table")


def close(step: Step, command: commands.Close) -> Answer:
    table = step.table
    seats.check_cash_table(table)
    if not table.is_ending:
        empty = not table.seats and not table.intents
        record(step, facts.StatusSet(Status.CLOSED if empty else Status.CLOSING, table.frozen))
    return _done(step, command, "close_table")


def kick(step: Step, command: commands.Kick) -> Answer:
    table = step.table
    seats.check_cash_table(table)
    seats.stop_waiting(step, command.player_id, LeaveCause.KICKED)
    if not step.facts:
        seat = seats.seat_of(table, command.player_id)
        seats.start_leaving(step, seat, LeaveCause.KICKED, absent=seat.absent)
    return _done(step, command, "kick_player", command.player_id, f"from {table.id}")


def void(step: Step, command: commands.Void) -> Answer:
    hand = step.loaded.hand
    if hand is None:
        raise WrongHand("no hand is in play, and a finished one cannot be voided (rule G7)")
    if hand.number != command.hand_number:
        raise WrongHand(f"the hand in play is {hand.number}", hand_number=hand.number)
    advance.void_hand(step)
    return _done(step, command, "void_hand", f"{step.table.id}/{hand.number}")


def invite(step: Step, command: commands.Invite) -> Answer:
    table = step.table
    seats.check_cash_table(table)
    if (command.player_id in table.invited) == command.revoke:
        if not command.revoke and len(table.invited) >= _MOST_INVITATIONS:
            raise ListFull("the table has all the invitations it can", limit=_MOST_INVITATIONS)
        if command.revoke and table.config.invitation_only:
            seats.stop_waiting(step, command.player_id, LeaveCause.KICKED)
        record(step, facts.InvitationSet(command.player_id, not command.revoke))
    action = "revoke_invitation" if command.revoke else "invite_player"
    return _done(step, command, action, command.player_id, f"at {table.id}")


def list_invitations(step: Step, _: commands.ListInvitations) -> Answer:
    invited = ListInvitationsResponse(player_ids=sorted(step.table.invited))
    return Answer(message=invited.SerializeToString())
