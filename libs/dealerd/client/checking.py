"""One player's cuts, and the check of each deal as its hand ends."""

import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from dealerd.api.v1.events_pb2 import HandStarted, HandSummary
from dealerd.api.v1.updates_pb2 import TableUpdate
from dealerd.fairness import CUT_BYTES, BadProof, Proof, seal_cut, verify
from dealerd.formats.proofs import build_proof

_SEALS_KEPT = 4


@dataclass(frozen=True, slots=True)
class FinishedHand:
    """A hand as one player or spectator saw it."""

    summary: HandSummary
    updates: Sequence[TableUpdate]
    """From its start to its end, with the private parts of all this stream's players."""
    proof: Proof | None = None
    """None if checking is off, or if the updates make no proof."""
    problem: str = ""
    """Why the deal did not check out."""
    own_cut: bool = False
    """Whether the check showed that this player's cut took part in the deal."""

    @property
    def verified(self) -> bool:
        return self.proof is not None and not self.problem


@dataclass(frozen=True, slots=True)
class ExpectedDeal:
    """What a viewer notes when a hand starts, to hold the room to it at the end."""

    table_id: str
    number: int
    root: bytes
    cut: bytes | None = None
    cut_owed: bool = False


class Cuts:
    """The secrets behind one player's sealed cuts at one table."""

    def __init__(self, table_id: str, player_id: str) -> None:
        self.table_id = table_id
        self._player_id = player_id
        self._secrets: dict[bytes, bytes] = {}
        self.owed = False
        """Whether the room has had our seal in good time, so that the next hand must use it."""

    @property
    def sealed(self) -> bool:
        return bool(self._secrets)

    def seal(self) -> bytes:
        cut = secrets.token_bytes(CUT_BYTES)
        sealed = seal_cut(self.table_id, self._player_id, cut)
        self._secrets[sealed] = cut
        if len(self._secrets) > _SEALS_KEPT:
            del self._secrets[next(iter(self._secrets))]
        return sealed

    def enter(self, started: HandStarted) -> ExpectedDeal | None:
        """The deal, if the player is in it. Its secret leaves the store: it serves one root."""
        for stated in started.statement.seats:
            if stated.player_id == self._player_id:
                cut = self._secrets.pop(stated.sealed_cut, None)
                deal = ExpectedDeal(
                    self.table_id, started.number, started.commitment.root, cut, self.owed
                )
                self.owed = True
                return deal
        return None


def check_hand(
    summary: HandSummary,
    updates: Sequence[TableUpdate],
    player_id: str,
    deal: ExpectedDeal,
    keys: Collection[bytes] | None,
) -> FinishedHand:
    proof = None
    try:
        proof = build_proof(updates, player_id)
        verify(proof, keys, own_cut=deal.cut)
        if proof.commitments[0].root != deal.root:
            raise BadProof("root", "the hand was dealt from another deck than it started with")
        if deal.cut is None and deal.cut_owed:
            raise BadProof("cut", f"the sealed cut of seat {proof.seat} was left out of the hand")
    except BadProof as error:
        return FinishedHand(summary, updates, proof, str(error))
    return FinishedHand(summary, updates, proof, own_cut=deal.cut is not None)
