"""Why a table turns a command down. A class's name is its reason on the wire."""

from typing import Final

import grpc

from dealerd.poker import refusals as rules
from dealerd.runtime.amounts import CHIPS, Units
from dealerd.runtime.errors import (
    AlreadyExists,
    InvalidArgument,
    NotFound,
    PermissionDenied,
    Refused,
    ResourceExhausted,
    Unavailable,
)

MOVING: Final = "the table is being reloaded or handed over: repeat the call in a moment"


class TableNotFound(NotFound):
    """No table has this id."""


class HandNotFound(NotFound):
    """The table has finished no hand with this number."""


class HandArchived(Refused):
    """The hand's record is in the room's archive, and cannot be read until an operator acts."""


class TableExists(AlreadyExists):
    """A table has this id already."""


class BadConfig(InvalidArgument):
    """The table's settings cannot be played."""


class NotInvited(PermissionDenied):
    """The table is by invitation only."""


class NotAttached(PermissionDenied):
    """The command names a player whose token is not attached to the stream."""


class TableClosed(Refused):
    """The table is closed or closing. If its hours will open it, `opens_at` says when."""


class TableFrozen(Refused):
    """A fault has stopped the table until an operator resumes it."""


class TermsChanged(Refused):
    """The table's terms changed after the last update that the player had seen."""


class TableHealthy(Refused):
    """The table is not frozen and agrees with the ledger, so it needs no pay-out."""


class TableFull(Refused):
    """Every seat is taken or held. `table_id` may name a table of the same template with room."""


class SeatTaken(Refused):
    """That seat is taken or held."""


class SeatIsFree(Refused):
    """There is no need to wait: the table has a free seat."""


class AlreadySeated(Refused):
    """A player has one seat at a table."""


class NotSeated(Refused):
    """The player has no seat at this table."""


class AlreadyLeaving(Refused):
    """The player has given the seat up."""


class SitWithdrawn(Refused):
    """The player left or was kicked while the `Sit` waited for the wallet. The buy-in returns."""


class BadBuyIn(InvalidArgument):
    """The `amount` is outside `smallest` to `largest` (rule C1). With no room, `largest` is 0."""


class WrongKindOfTable(Refused):
    """The command is for cash tables only, for tournament tables only, or for a twin's template."""


class NotDealersChoice(Refused):
    """The players do not choose the game at this table."""


class WrongHand(Refused):
    """The hand or round that the command names is not the one in play."""


class HandWithheld(Refused):
    """The hand began before the caller's session did, which can neither see nor play it."""


class StillInHand(Refused):
    """The player is in a hand. Ask again when it has ended."""


class PromptEnded(Refused):
    """The prompt is not open: it was answered, timed out, or never issued."""


class OutOfTurn(Refused):
    """The prompt is another player's."""


class IllegalAction(InvalidArgument):
    """The prompt does not offer this action."""


class WrongAmount(InvalidArgument):
    """The prompt offers a bet or raise, but not to this amount."""


class WrongCards(InvalidArgument):
    """The prompt does not allow this choice of cards."""


class WrongCut(InvalidArgument):
    """The cut is not the one that the player sealed for this hand."""


class ListFull(ResourceExhausted):
    """A waiting list, a list of invitations or a stream holds `limit` items already."""


class TooSlow(ResourceExhausted):
    """The stream was not read, and fell too far behind. Connect again and resume."""


class TableBusy(Unavailable):
    """The table has too much waiting. Repeat the command in a moment."""


class TableMoving(Unavailable):
    """The table is being reloaded or handed over. Repeat the command in a moment."""


class NoPlayerService(Refused):
    """The room does not run the player service, which is optional."""

    code = grpc.StatusCode.UNIMPLEMENTED


_BY_RULE_REFUSAL: dict[type[rules.RuleRefusal], type[Refused]] = {
    rules.BadConfiguration: BadConfig,
    rules.OutOfTurn: OutOfTurn,
    rules.IllegalAction: IllegalAction,
    rules.WrongAmount: WrongAmount,
    rules.WrongCards: WrongCards,
}


def refused_by_rule(refusal: rules.RuleRefusal, units: Units = CHIPS, **asked: int) -> Refused:
    """`asked` is the amount that the caller named, if that is what is wrong."""
    amounts = {**refusal.amounts, **asked, **units.metadata} if refusal.amounts else {}
    kind = _BY_RULE_REFUSAL[type(refusal)]
    return kind(refusal.worded(units.number), rule=refusal.rule, **amounts)
