"""Transactions to and from their protobuf form."""

from dealerd.api.v1 import ledger_pb2
from dealerd_services.wallet.refusals import MalformedTransaction
from dealerd_services.wallet.transactions import Account, Entry, Kind, LedgerRecord, Transaction

KINDS = {kind: f"TRANSACTION_KIND_{kind.name}" for kind in Kind}
ACCOUNTS = {account: f"ACCOUNT_KIND_{account.name}" for account in Account}

_KIND_NUMBERS = {ledger_pb2.TransactionKind.Value(name): kind for kind, name in KINDS.items()}
_ACCOUNT_NUMBERS = {ledger_pb2.AccountKind.Value(name): kind for kind, name in ACCOUNTS.items()}


def transaction_from(message: ledger_pb2.LedgerTransaction) -> Transaction:
    try:
        kind = _KIND_NUMBERS[message.kind]
        entries = [
            Entry(_ACCOUNT_NUMBERS[entry.account], entry.amount, entry.player_id, entry.sitting_id)
            for entry in message.entries
        ]
    except KeyError:
        raise MalformedTransaction(
            "a transaction needs a kind, and each entry an account"
        ) from None
    return Transaction(
        message.id, kind, message.currency, tuple(entries), message.table_id, message.tournament_id
    )


def unstamped(
    transaction: Transaction, rake_shares: dict[str, int] | None = None
) -> ledger_pb2.PostedTransaction:
    """The transaction as it is posted, but for its sequence and time."""
    message = ledger_pb2.PostedTransaction(reverses=transaction.reverses)
    body = message.transaction
    body.id = transaction.id
    body.kind = ledger_pb2.TransactionKind.Value(KINDS[transaction.kind])
    body.currency = transaction.currency
    body.table_id = transaction.table_id
    body.tournament_id = transaction.tournament_id
    if rake_shares:
        body.rake_shares.update(rake_shares)
    add = body.entries.add
    for entry in transaction.entries:
        if entry.amount:
            add(
                account=ACCOUNTS[entry.account],
                player_id=entry.player_id,
                sitting_id=entry.sitting_id,
                amount=entry.amount,
            )
    return message


def posted_message(posted: LedgerRecord) -> ledger_pb2.PostedTransaction:
    message = unstamped(posted.transaction, posted.rake_shares)
    message.sequence = posted.sequence
    message.time.FromDatetime(posted.time)
    return message
