"""Signs a hand that has ended, from the very events that its viewers are sent."""

from itertools import chain

from msgspec.structs import replace

from dealerd.api.v1.updates_pb2 import TableUpdate
from dealerd.fairness.receipts import NO_RECEIPT, Receipt
from dealerd.formats.transcript import transcript_hash
from dealerd_services.table.play import facts
from dealerd_services.table.play.live_hand import LiveHand
from dealerd_services.table.play.step import Step
from dealerd_services.table.signer import ReceiptSigner


def sign_receipt(step: Step, hand: LiveHand, signer: ReceiptSigner) -> None:
    key = hand.began.receipt_key
    if key is None:
        return
    # Joined updates merge into one that has all their events.
    earlier = TableUpdate.FromString(b"".join([view.public for view in hand.views]))
    unsigned = Receipt(
        step.table.id,
        generation=step.table.generation,
        hand_number=hand.number,
        previous=step.table.last_receipt or NO_RECEIPT,
        transcript=transcript_hash(chain(earlier.events, step.update.public.events)),
        key=key,
        signature=b"",
    )
    signature = signer.sign(key.public_key, unsigned.message)
    step.record(facts.ReceiptSigned(replace(unsigned, signature=signature)))
