"""Pledges and receipts, to and from the contracts' messages."""

from msgspec.structs import asdict

from dealerd.api.v1 import deal_pb2
from dealerd.fairness.pledges import Endorsement, Pledge
from dealerd.fairness.receipts import Receipt, ReceiptKey


def pledge_to_proto(pledge: Pledge) -> deal_pb2.Pledge:
    return deal_pb2.Pledge(
        card_leaves=pledge.card_leaves,
        redeals=pledge.redeals,
        signature=pledge.signature,
        endorsements=[deal_pb2.Endorsement(**asdict(each)) for each in pledge.endorsements],
    )


def pledge_from_proto(message: deal_pb2.Pledge) -> Pledge | None:
    """None for an empty one, as an absent field reads."""
    if not message.ListFields():
        return None
    endorsements = tuple(Endorsement(each.signer, each.signature) for each in message.endorsements)
    return Pledge(message.card_leaves, tuple(message.redeals), message.signature, endorsements)


def receipt_key_to_proto(key: ReceiptKey) -> deal_pb2.ReceiptKey:
    return deal_pb2.ReceiptKey(**asdict(key))


def receipt_key_from_proto(message: deal_pb2.ReceiptKey) -> ReceiptKey:
    return ReceiptKey(message.public_key, message.dealer_key, message.signature)


def receipt_to_proto(receipt: Receipt) -> deal_pb2.Receipt:
    fields = asdict(receipt)
    fields["key"] = receipt_key_to_proto(receipt.key)
    return deal_pb2.Receipt(**fields)


def receipt_from_proto(message: deal_pb2.Receipt) -> Receipt:
    return Receipt(
        message.table_id,
        message.generation,
        message.hand_number,
        message.previous,
        message.transcript,
        receipt_key_from_proto(message.key),
        message.signature,
    )
