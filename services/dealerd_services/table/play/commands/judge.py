"""Which function judges which command."""

from collections.abc import Callable
from typing import Any, Final

from dealerd_services.table.play import commands
from dealerd_services.table.play.answers import Answer
from dealerd_services.table.play.commands import (
    Command,
    actions,
    admin,
    cuts,
    seats,
    tournament,
    twins,
)
from dealerd_services.table.play.commands.choose_game import choose_game
from dealerd_services.table.play.ports import PresencePort
from dealerd_services.table.play.step import Step
from dealerd_services.table.refusals import TableBusy, TableFrozen

_JUDGES: Final[dict[type, Callable[[Step, Any], Answer | None]]] = {
    commands.ActInAdvance: actions.act_in_advance,
    commands.ShowCards: actions.show_cards,
    commands.Cut: cuts.cut,
    commands.Sit: seats.sit,
    commands.AddChips: seats.add_chips,
    commands.Leave: seats.leave,
    commands.SitOut: seats.sit_out,
    commands.SitIn: seats.sit_in,
    commands.SetPreferences: seats.set_preferences,
    commands.ChooseGame: choose_game,
    commands.JoinWaitlist: seats.join_waitlist,
    commands.LeaveWaitlist: seats.leave_waitlist,
    commands.Create: admin.create,
    commands.Update: admin.update,
    commands.Pause: admin.pause,
    commands.Resume: admin.resume,
    commands.Close: admin.close,
    commands.Reopen: admin.reopen,
    commands.OpenTwin: twins.open_twin,
    commands.FollowTemplate: twins.follow_template,
    commands.Kick: admin.kick,
    commands.Void: admin.void,
    commands.Invite: admin.invite,
    commands.ListInvitations: admin.list_invitations,
    commands.OpenForTournament: tournament.open_table,
    commands.SeatEntrant: tournament.seat_entrant,
    commands.UnseatEntrant: tournament.unseat_entrant,
    commands.GiveChips: tournament.give_chips,
    commands.PermitHand: tournament.permit_hand,
    commands.CloseForTournament: tournament.close_table,
}

# A cut moves no chip, and one that was refused would leave its hand unverified.
_EVEN_IF_FROZEN: Final = (
    commands.AdminCommand,
    commands.ListInvitations,
    commands.FollowTemplate,
    commands.CloseForTournament,
    commands.Cut,
)

# Each update of a hand is in its snapshots, which must fit a NATS message, and in its record.
MOST_OTHER_COMMANDS: Final = 100
_MOST_UPDATES: Final = 2000
_RATIONED: Final = (
    commands.Sit,
    commands.AddChips,
    commands.Leave,
    commands.SitOut,
    commands.SitIn,
    commands.JoinWaitlist,
    commands.LeaveWaitlist,
    commands.SetPreferences,
    commands.ChooseGame,
    commands.ActInAdvance,
    commands.ShowCards,
    commands.Cut,
)


def judge(step: Step, command: Command, presence: PresencePort) -> Answer | None:
    """Record the command's facts, or raise its refusal with none recorded.

    None means that the answer comes in a later step.
    """
    if step.table.frozen and not isinstance(command, _EVEN_IF_FROZEN):
        raise TableFrozen(f"a fault has stopped {step.table.id}, until an operator resumes it")
    if type(command) is commands.Act:
        return actions.act(step, command, presence)
    hand = step.loaded.hand
    if hand is None or not isinstance(command, _RATIONED):
        return _JUDGES[type(command)](step, command)
    if (
        hand.other_commands[command.caller] >= MOST_OTHER_COMMANDS
        or len(hand.views) >= _MOST_UPDATES
    ):
        raise TableBusy("too much besides the play has happened in this hand: repeat it after")
    answer = _JUDGES[type(command)](step, command)
    hand.other_commands[command.caller] += 1
    return answer
