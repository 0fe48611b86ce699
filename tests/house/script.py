"""What one player sends and is sent, written down so that a house can alter it."""

import contextlib
import copy
from dataclasses import dataclass, field

from msgspec.structs import replace

from dealerd.api.v1.updates_pb2 import TableSnapshot, TableUpdate
from dealerd.fairness.receipts import NO_RECEIPT
from dealerd.formats.pledge_messages import receipt_from_proto, receipt_to_proto
from dealerd.formats.transcript import transcript_hash
from tests.simulation.fakes import SIGNER
from tests.support.club import told


@dataclass
class Script:
    """A step is a snapshot or an update that comes, a request that the player sends, or the bytes
    of a cut that they seal. The player's clock is the time in the last message.
    """

    table_id: str
    player_id: str
    steps: list
    hands: dict = field(default_factory=dict)
    """What `GetHand` gives, as updates by the hand's number."""
    pinned_keys: list | None = None

    @property
    def updates(self):
        return [step for step in self.steps if isinstance(step, TableUpdate)]

    def told(self, kind):
        return told(self.updates, kind)

    def place_of(self, kind, nth=0):
        """Which step has the nth event of this kind."""
        steps = enumerate(self.steps)
        return [
            n for n, step in steps if isinstance(step, TableUpdate) for _ in told([step], kind)
        ][nth]

    def copy(self):
        return copy.deepcopy(self)

    def renumbered(self):
        """Leaves no gap in the sequence numbers, which would only make a client ask again."""
        sequence = 0
        for step in self.steps:
            if isinstance(step, TableSnapshot):
                sequence = step.sequence
            elif isinstance(step, TableUpdate):
                step.sequence = sequence = sequence + 1
        return self

    def signed_again(self, first_previous=NO_RECEIPT):
        """The house has the keys, so its receipts fit whatever it sends."""
        events, previous = [], first_previous
        for event in (event for update in self.updates for event in update.events):
            events = [event] if event.HasField("hand_started") else [*events, event]
            message = event.hand_ended.summary.receipt
            # Nothing can be signed for a statement without bytes, or with a key that is not its.
            with contextlib.suppress(OverflowError, KeyError):
                if event.hand_ended.summary.HasField("receipt"):
                    receipt = receipt_from_proto(message)
                    receipt = replace(
                        receipt, previous=previous, transcript=transcript_hash(events)
                    )
                    signature = SIGNER.sign(receipt.key.public_key, receipt.message)
                    message.CopyFrom(receipt_to_proto(replace(receipt, signature=signature)))
                    previous = receipt.hash
        return self


def script_of(table, player="p1"):
    """All that has happened at a `MemoryTable`, for a player who has watched from its opening."""
    opening, *updates = table.updates(player)
    [info] = told([opening], "table_changed")
    steps = [TableSnapshot(table=info, sequence=opening.sequence, time=opening.time)]
    sent = {}
    for views, sender, request in table.sent:
        if sender == player:
            sent.setdefault(views, []).append(request)
    for views, update in enumerate(updates, 1):
        steps += [*sent.get(views, ()), update]
    return Script(table.id, player, steps)
