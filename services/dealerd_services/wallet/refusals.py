"""Why the wallet turns a request down, and the JSON in which the ledger keeps a refusal."""

import json
from decimal import Decimal

from dealerd.runtime.errors import InvalidArgument, NotFound, PermissionDenied, Refused


class MalformedTransaction(InvalidArgument):
    """The transaction does not have the shape of its kind."""


class UnbalancedTransaction(InvalidArgument):
    """The entries do not add up to 0."""


class TransactionIdReused(InvalidArgument):
    """The id was used before, for a transaction with other content."""


class WrongPoster(PermissionDenied):
    """This kind of transaction, or this id, belongs to another caller."""


class UnknownCurrency(NotFound):
    """The room has no such currency."""


class UnknownTransaction(NotFound):
    """No posted transaction has this id."""


class CurrencyExists(Refused):
    """The currency exists with other decimal places, and those never change."""


class TooManyCurrencies(Refused):
    """The room has as many currencies as it may."""


class InsufficientFunds(Refused):
    """An account holds `balance`, and would have to give `needed`."""


class AmountTooLarge(Refused):
    """The room's money in this currency would pass 64 bits. `remaining` would still fit."""


class PlayerFrozen(Refused):
    """An admin has frozen the player."""


class PlayerExcluded(Refused):
    """The player has excluded themselves `until` a time."""


class DepositLimitReached(Refused):
    """The deposit would pass the player's own limit. `remaining` would still fit."""


class NotReversible(Refused):
    """Only deposits and withdrawals can be reversed."""


class AlreadyReversed(Refused):
    """The transaction was undone before, by `reversed_by`."""


class ReportTooLarge(Refused):
    """A sum of the report does not fit in 64 bits."""


# The database finds those that are worded here. The others are stored with their message.
_WORDING: dict[type[Refused], str] = {
    TransactionIdReused: "this id was used before, for a transaction with other content",
    InsufficientFunds: "the {account} account holds {balance}, and this needs {needed}",
    AmountTooLarge: "the room's money would pass 64 bits; at most {remaining} more fits",
    PlayerFrozen: "the player's money is frozen until an admin lifts the freeze",
    PlayerExcluded: "the player has excluded themselves until {until}",
    DepositLimitReached: (
        "the player has limited deposits to {limit} in {days} days; at most {remaining} more fits"
    ),
    AlreadyReversed: "the transaction was reversed before, by {reversed_by}",
    MalformedTransaction: "{message}",
    UnbalancedTransaction: "{message}",
    UnknownCurrency: "{message}",
    UnknownTransaction: "{message}",
    NotReversible: "{message}",
}
_BY_REASON = {kind.reason: kind for kind in _WORDING}
_AMOUNTS = {"balance", "needed", "limit", "remaining"}


def to_stored(refused: Refused) -> str:
    return json.dumps({"reason": refused.reason, "message": refused.message, **refused.metadata})


def from_stored(stored: str, decimal_places: int) -> Refused:
    facts = json.loads(stored)
    kind = _BY_REASON[facts.pop("reason")]
    amounts = {
        name: money(facts[name], facts["currency"], decimal_places)
        for name in _AMOUNTS & facts.keys()
    }
    message = _WORDING[kind].format_map(facts | amounts)
    facts.pop("message", None)
    return kind(message, **facts)


def money(amount: int, currency: str, decimal_places: int) -> str:
    return f"{Decimal(amount).scaleb(-decimal_places):,f} {currency}"
