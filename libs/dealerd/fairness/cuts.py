"""The players' cuts, and the order of dealing that follows from them."""

from collections.abc import Iterable
from hashlib import sha256
from itertools import chain, count
from typing import Final

from msgspec import Struct

from dealerd.fairness.decks import Commitment
from dealerd.fairness.encoding import label, text, u32
from dealerd.fairness.shuffle import shuffled
from dealerd.fairness.statements import Statement, statement_hash

CUT_BYTES: Final = 32

_SEALED_CUT, _CUT_KEY, _CUT_STREAM = map(label, ("sealed-cut", "cut-key", "cut-stream"))


class RevealedCut(Struct, frozen=True, order=True, forbid_unknown_fields=True):
    """A seat's cut, made public once the deck is committed."""

    seat: int
    cut: bytes


def seal_cut(table_id: str, player_id: str, cut: bytes) -> bytes:
    """The hash that a player puts on file. The cut is 32 random bytes, used for one hand."""
    if len(cut) != CUT_BYTES:
        raise ValueError(f"a cut is {CUT_BYTES} bytes, not {len(cut)}")
    return sha256(_SEALED_CUT + text(table_id) + text(player_id) + cut).digest()


def cut_matches(statement: Statement, revealed: RevealedCut) -> bool:
    """Whether this is the cut that the seat had sealed when the hand was stated."""
    for stated in statement.seats:
        if stated.seat == revealed.seat and len(revealed.cut) == CUT_BYTES:
            return stated.sealed_cut == seal_cut(statement.table_id, stated.player_id, revealed.cut)
    return False


def cut_key(statement: Statement, commitment: Commitment, cuts: Iterable[RevealedCut]) -> bytes:
    # The signature is left out: a signer can make many valid ones, and so could choose a deal.
    parts = [_CUT_KEY, statement_hash(statement), u32(commitment.deck), commitment.root]
    parts += [u32(revealed.seat) + revealed.cut for revealed in sorted(cuts)]
    return sha256(b"".join(parts)).digest()


def cut_order(
    statement: Statement, commitment: Commitment, cuts: Iterable[RevealedCut]
) -> tuple[int, ...]:
    """The deck's slots from the top down: the first card dealt is the one in slot `order[0]`."""
    start = _CUT_STREAM + cut_key(statement, commitment, cuts)
    blocks = (sha256(start + u32(block)).digest() for block in count())
    return shuffled(range(commitment.size), chain.from_iterable(blocks))
