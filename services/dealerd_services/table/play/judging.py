"""Which function judges which command."""

from collections.abc import Callable
from typing import Any, Final

from dealerd_services.table.play import commands, cutting, directing, managing, seating, turns
from dealerd_services.table.play.commands import Answer, Command
from dealerd_services.table.play.step import Step
from dealerd_services.table.refusals import TableBusy, TableFrozen

_JUDGES: Final[dict[type, Callable[[Step, Any], Answer | None]]] = {
    commands.Act: turns.act,
    commands.ActInAdvance: turns.act_in_advance,
    commands.ShowCards: turns.show_cards,
    commands.Cut: cutting.cut,
    commands.Sit: seating.sit,
    commands.AddChips: seating.add_chips,
    commands.Leave: seating.leave,
    commands.SitOut: seating.sit_out,
    commands.SitIn: seating.sit_in,
    commands.SetPreferences: seating.set_preferences,
    commands.JoinWaitlist: seating.join_waitlist,
    commands.LeaveWaitlist: seating.leave_waitlist,
    commands.Create: managing.create,
    commands.Update: managing.update,
    commands.Pause: managing.pause,
    commands.Resume: managing.resume,
    commands.Close: managing.close,
    commands.Kick: managing.kick,
    commands.Void: managing.void,
    commands.Invite: managing.invite,
    commands.ListInvitations: managing.list_invitations,
    commands.OpenForTournament: directing.open_table,
    commands.SeatEntrant: directing.seat_entrant,
    commands.UnseatEntrant: directing.unseat_entrant,
    commands.GiveChips: directing.give_chips,
    commands.PermitHand: directing.permit_hand,
    commands.CloseForTournament: directing.close_table,
}

# A cut moves no chip, and one that was refused would leave its hand unverified.
_EVEN_IF_FROZEN: Final = (
    commands.Managing,
    commands.ListInvitations,
    commands.CloseForTournament,
    commands.Cut,
)

# Each update of a hand is in its snapshots, which must fit a NATS message, and in its record.
MOST_ASIDES: Final = 100
_MOST_UPDATES: Final = 2000
_RATIONED: Final = (
    *(commands.Sit, commands.AddChips, commands.Leave, commands.SitOut, commands.SitIn),
    *(commands.JoinWaitlist, commands.LeaveWaitlist, commands.SetPreferences),
    *(commands.ActInAdvance, commands.ShowCards, commands.Cut),
)


def judge(step: Step, command: Command) -> Answer | None:
    """Record the command's facts, or raise its refusal with none recorded.

    None means that the answer comes in a later step.
    """
    if step.table.frozen and not isinstance(command, _EVEN_IF_FROZEN):
        raise TableFrozen(f"a fault has stopped {step.table.id}, until an operator resumes it")
    hand = step.felt.hand
    if hand is None or not isinstance(command, _RATIONED):
        return _JUDGES[type(command)](step, command)
    if hand.asides[command.caller] >= MOST_ASIDES or len(hand.views) >= _MOST_UPDATES:
        raise TableBusy("too much besides the play has happened in this hand: repeat it after")
    answer = _JUDGES[type(command)](step, command)
    hand.asides[command.caller] += 1
    return answer
