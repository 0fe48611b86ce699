"""What admins and cashiers post: deposits, withdrawals, adjustments and their reversal."""

from typing import Final

import msgspec

from dealerd.runtime.admin_log import AdminRecord
from dealerd.runtime.amounts import check_money
from dealerd.runtime.checks import MAX_AMOUNT, check_player_id, check_reason, check_request_id
from dealerd.runtime.database import Pool
from dealerd.runtime.errors import InvalidArgument, PermissionDenied, Refused, Unavailable
from dealerd.runtime.repeats import id_reused
from dealerd_services.wallet import store
from dealerd_services.wallet.earnings import earnings_in, take_turn
from dealerd_services.wallet.ledger import Ledger, Posting, arguments, post_call, refused_posting
from dealerd_services.wallet.refusals import (
    EarningsTooLow,
    HeldOutside,
    NotReversible,
    TransactionIdReused,
    UnknownTransaction,
    money,
)
from dealerd_services.wallet.transactions import Account, Entry, Kind, LedgerRecord, Transaction

_ACTIONS: Final = {
    Kind.DEPOSIT: "deposit",
    Kind.WITHDRAWAL: "withdraw",
    Kind.REVERSAL: "reverse",
    Kind.ADJUSTMENT: "adjust",
    Kind.HOUSE_WITHDRAWAL: "withdraw_earnings",
}
_REVERSIBLE: Final = (Kind.DEPOSIT, Kind.WITHDRAWAL, Kind.ADJUSTMENT, Kind.HOUSE_WITHDRAWAL)
_ATTEMPTS: Final = 10

_POST_IN_TURN: Final = f"""
    WITH turn AS ({take_turn("$25", "$26")}),
    posted AS MATERIALIZED (SELECT {post_call(1)} AS answer FROM turn),
    recorded AS (
        INSERT INTO wallet.actions (actor, action, target, reason, detail)
        SELECT $20, $21, $22, $23, $24 FROM posted
        WHERE (answer).sequences[1] IS NOT NULL AND (answer).refusals[1] IS NULL
    )
    SELECT (answer).refusals, (answer).sequences FROM posted
"""


class Cashier:
    def __init__(self, pool: Pool, ledger: Ledger) -> None:
        self._pool = pool
        self._ledger = ledger

    async def move(
        self,
        kind: Kind,
        actor: str,
        *,
        request_id: str,
        player_id: str,
        currency: str,
        amount: int,
        reason: str,
    ) -> tuple[str, int]:
        """Deposits or withdraws. Gives the transaction's id and the balance just after it."""
        check_player_id(player_id)
        check_money(amount, "amount")
        gain = amount if kind is Kind.DEPOSIT else -amount
        entries = (Entry(Account.PLAYER, gain, player_id), Entry(Account.OUTSIDE, -gain))
        transaction = Transaction(_id(kind, request_id), kind, currency, entries)
        await self._post(await self._ledger.prepare(transaction), actor, request_id, reason)
        return transaction.id, await store.balance_after(self._pool, transaction.id)

    async def adjust(
        self,
        actor: str,
        *,
        request_id: str,
        player_id: str,
        currency: str,
        amount: int,
        reason: str,
    ) -> tuple[str, int]:
        """Rule K7. Gives the transaction's id and the balance just after it."""
        check_player_id(player_id)
        if not 0 < abs(amount) <= MAX_AMOUNT:
            raise InvalidArgument("amount must fit in 64 bits, and may not be 0", field="amount")
        entries = (Entry(Account.PLAYER, amount, player_id), Entry(Account.RAKE, -amount))
        name = _id(Kind.ADJUSTMENT, request_id)
        transaction = Transaction(name, Kind.ADJUSTMENT, currency, entries)
        await self._post(await self._ledger.prepare(transaction), actor, request_id, reason)
        return name, await store.balance_after(self._pool, name)

    async def withdraw_earnings(
        self, actor: str, *, request_id: str, currency: str, amount: int, reason: str
    ) -> str:
        """Rule K8. Gives the transaction's id."""
        check_money(amount, "amount")
        entries = (Entry(Account.RAKE, -amount), Entry(Account.OUTSIDE, amount))
        name = _id(Kind.HOUSE_WITHDRAWAL, request_id)
        posting = await self._ledger.prepare(
            Transaction(name, Kind.HOUSE_WITHDRAWAL, currency, entries)
        )
        # What a rewind has lost has left the room all the same.
        if posting.fault or posting.was_allowed:
            await self._post(posting, actor, request_id, reason)
        else:
            action = _record(posting, actor, reason)
            with self._ledger.this_incarnation() as incarnation:
                refused = await self._post_if_covered(posting, amount, action, incarnation)
            _raise_if_refused(refused, request_id)
        return name

    async def reverse(
        self, actor: str, *, request_id: str, transaction_id: str, reason: str, is_admin: bool
    ) -> LedgerRecord:
        reversal = Transaction(
            _id(Kind.REVERSAL, request_id), Kind.REVERSAL, "", (), reverses=transaction_id
        )
        try:
            posting = await self._ledger.prepare(await self._opposite(reversal))
        except (UnknownTransaction, NotReversible) as refused:
            posting = refused_posting(reversal, refused)
        if posting.transaction.is_with_house and not is_admin:
            raise PermissionDenied("a cashier reverses only deposits and withdrawals")
        await self._post(posting, actor, request_id, reason)
        return await store.posted(self._pool, reversal.id)

    async def _opposite(self, reversal: Transaction) -> Transaction:
        original = (await store.posted(self._pool, reversal.reverses)).transaction
        if original.kind not in _REVERSIBLE:
            raise NotReversible(
                "only deposits, withdrawals and adjustments can be reversed, and this is a"
                f" {original.kind}: correct it with an adjustment"
            )
        entries = tuple(Entry(e.account, -e.amount, e.player_id) for e in original.entries)
        return msgspec.structs.replace(reversal, currency=original.currency, entries=entries)

    async def _post(self, posting: Posting, actor: str, request_id: str, reason: str) -> None:
        if posting.held_outside and not _needs_no_debit(posting.transaction):
            refusal = HeldOutside(
                f"{posting.transaction.currency} is held in the outside wallet: move it there"
            )
            posting = refused_posting(posting.transaction, refusal)
        refused = await self._ledger.post_for_admin(posting, _record(posting, actor, reason))
        _raise_if_refused(refused, request_id)

    async def _post_if_covered(
        self, posting: Posting, amount: int, action: AdminRecord, incarnation: int
    ) -> Refused | None:
        currency = posting.transaction.currency
        for _ in range(_ATTEMPTS):
            earnings = await earnings_in(self._pool, currency)
            judged = posting
            if amount > earnings.available:
                has = money(earnings.available, currency, posting.decimal_places)
                refusal = EarningsTooLow(
                    f"the house has only {has} of earnings to take out",
                    available=earnings.available,
                )
                judged = refused_posting(posting.transaction, refusal)
            values = [*arguments([judged]), *action, currency, earnings.turn]
            answers = await self._ledger.commit(_POST_IN_TURN, values, incarnation)
            for refusals, sequences in answers:
                return self._ledger.take_answers([judged], refusals, sequences)[0]
        raise Unavailable("others are spending the house's earnings: repeat the call")


def _needs_no_debit(transaction: Transaction) -> bool:
    """Whether it is the house's own business, or a credit that the outside wallet can be sent."""
    players = (entry for entry in transaction.entries if entry.account is Account.PLAYER)
    return transaction.is_with_house and all(entry.amount > 0 for entry in players)


def _record(posting: Posting, actor: str, reason: str) -> AdminRecord:
    transaction = posting.transaction
    amount = max((entry.amount for entry in transaction.entries), default=0)
    moved = money(amount, transaction.currency, posting.decimal_places)
    if transaction.is_with_house and transaction.player_id:
        moved += " from the house" if _needs_no_debit(transaction) else " to the house"
    detail = f"{transaction.id}: {moved}"
    if transaction.reverses:
        detail += f", undoing {transaction.reverses}"
    target = transaction.player_id or transaction.currency
    return AdminRecord(actor, _ACTIONS[transaction.kind], target, check_reason(reason), detail)


def _raise_if_refused(refused: Refused | None, request_id: str) -> None:
    if isinstance(refused, TransactionIdReused):
        raise id_reused(request_id)
    if refused:
        raise refused


def _id(kind: Kind, request_id: str) -> str:
    """It is the same for every admin, so that one may safely repeat another's request."""
    return f"{kind}/{check_request_id(request_id)}"
