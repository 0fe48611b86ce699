"""Proofs as JSON files. Reading is strict, so that nothing in a file escapes the check."""

import json
from typing import Annotated, Any, Final, Literal, TypeAlias

import msgspec
from msgspec import Meta, Struct

from dealerd.fairness import (
    BadProof,
    Commitment,
    Opening,
    Proof,
    RevealedCut,
    StatedSeat,
    Statement,
)
from dealerd.fairness.steps import (
    Dealt,
    Discarded,
    Folded,
    Given,
    OpenedCard,
    Redealt,
    RunTwice,
    SeenCards,
    Shown,
    Step,
)
from dealerd.formats.text import decode_text
from dealerd.poker.cards import RANKS, SUITS, card_name, parse_card

__all__ = ["MAX_PROOF_BYTES", "proof_from_json", "proof_to_json"]

MAX_PROOF_BYTES: Final = 1 << 20
_FORMAT: Final = "dealerd-proof"
_VERSION: Final = 1

_Hex: TypeAlias = Annotated[str, Meta(pattern=r"\A(?:[0-9a-f]{2})*\Z", max_length=52 * 64)]
_Text: TypeAlias = Annotated[str, Meta(pattern=r"\A[^\ud800-\udfff]*\Z", max_length=512)]
_Small: TypeAlias = Annotated[int, Meta(ge=0, le=65535)]


class _Strict(Struct, forbid_unknown_fields=True):
    pass


class _Seat(_Strict):
    seat: _Small
    player_id: _Text
    sealed_cut: _Hex


class _Statement(_Strict):
    table_id: _Text
    hand_number: int
    game_id: _Text
    deck_size: _Small
    dealing: _Text
    button: _Small
    seats: list[_Seat]


class _Commitment(_Strict):
    deck: _Small
    leaves: _Hex
    root: _Hex
    key_id: _Text
    public_key: _Hex
    signature: _Hex


class _Cut(_Strict):
    seat: _Small
    cut: _Hex


class _Card(_Strict):
    card: Annotated[str, Meta(pattern=rf"\A[{RANKS}][{SUITS}]\Z")]
    deck: _Small
    slot: _Small
    salt: _Hex


class _Tagged(_Strict, tag_field="step"):
    pass


class _WithCards(_Tagged):
    seat: _Small
    cards: list[_Card | None]


class _Deal(_WithCards, tag="deal"):
    pass


class _Discard(_WithCards, tag="discard"):
    pass


class _Give(_WithCards, tag="give"):
    to: _Small


class _Show(_WithCards, tag="show"):
    pass


class _Fold(_Tagged, tag="fold"):
    seat: _Small


class _Redeal(_Tagged, tag="redeal"):
    pass


class _Twice(_Tagged, tag="twice"):
    pass


_Step: TypeAlias = _Deal | _Discard | _Give | _Show | _Fold | _Redeal | _Twice


class _ProofFile(_Strict):
    format: Literal["dealerd-proof"]
    version: int
    statement: _Statement
    seat: _Small
    commitments: list[_Commitment]
    cuts: list[_Cut]
    steps: list[_Step]


def proof_to_json(proof: Proof) -> str:
    """The proof as a self-contained JSON document."""
    statement = proof.statement
    file = _ProofFile(
        _FORMAT,
        _VERSION,
        _Statement(
            statement.table_id,
            statement.hand_number,
            statement.game_id,
            statement.deck_size,
            statement.dealing,
            statement.button,
            [_Seat(seat.seat, seat.player_id, seat.sealed_cut.hex()) for seat in statement.seats],
        ),
        proof.seat,
        [
            _Commitment(
                commitment.deck,
                commitment.leaves.hex(),
                commitment.root.hex(),
                commitment.key_id,
                commitment.public_key.hex(),
                commitment.signature.hex(),
            )
            for commitment in proof.commitments
        ],
        [_Cut(revealed.seat, revealed.cut.hex()) for revealed in proof.cuts],
        [_write_step(step) for step in proof.steps],
    )
    return msgspec.json.format(msgspec.json.encode(file)).decode() + "\n"


def proof_from_json(document: str | bytes) -> Proof:
    """Read a proof without checking it. Raises `BadProof` for anything that is not one."""
    file = _read_file(document)
    statement = file.statement
    return Proof(
        Statement(
            statement.table_id,
            statement.hand_number,
            statement.game_id,
            statement.deck_size,
            statement.dealing,
            statement.button,
            tuple(
                StatedSeat(seat.seat, seat.player_id, bytes.fromhex(seat.sealed_cut))
                for seat in statement.seats
            ),
        ),
        file.seat,
        tuple(
            Commitment(
                commitment.deck,
                bytes.fromhex(commitment.leaves),
                bytes.fromhex(commitment.root),
                commitment.key_id,
                bytes.fromhex(commitment.public_key),
                bytes.fromhex(commitment.signature),
            )
            for commitment in file.commitments
        ),
        tuple(RevealedCut(revealed.seat, bytes.fromhex(revealed.cut)) for revealed in file.cuts),
        tuple(_read_step(step) for step in file.steps),
    )


def _read_file(document: str | bytes) -> _ProofFile:
    if len(document) > MAX_PROOF_BYTES:
        raise BadProof("format", f"a proof is at most {MAX_PROOF_BYTES} bytes")
    try:
        text = document if isinstance(document, str) else decode_text(document)
        data = json.loads(text.removeprefix("\ufeff"), object_pairs_hook=_without_repeats)
    except BadProof:
        raise
    except (ValueError, RecursionError) as error:
        raise BadProof("format", f"this is not JSON in UTF-8 ({error})") from None

    if not isinstance(data, dict) or data.get("format") != _FORMAT:
        raise BadProof("format", f'this is not a proof: it lacks "format": "{_FORMAT}"')
    if data.get("version") != _VERSION:
        raise BadProof("format", f"this verifier reads only version {_VERSION} of the format")
    try:
        return msgspec.convert(data, _ProofFile)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise BadProof("format", ascii(str(error))[1:-1][:300]) from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # A reader would skip one of two values, and a card named there would go unchecked.
    fields = dict(pairs)
    if len(fields) != len(pairs):
        raise BadProof("format", "an object names a field twice")
    return fields


def _write_step(step: Step) -> _Step:
    match step:
        case Dealt():
            return _Deal(step.seat, _write_cards(step.cards))
        case Discarded():
            return _Discard(step.seat, _write_cards(step.cards))
        case Given():
            return _Give(step.seat, _write_cards(step.cards), step.to)
        case Shown():
            return _Show(step.seat, _write_cards(step.cards))
        case Folded():
            return _Fold(step.seat)
        case Redealt():
            return _Redeal()
        case RunTwice():
            return _Twice()


def _read_step(step: _Step) -> Step:
    match step:
        case _Deal():
            return Dealt(step.seat, _read_cards(step.cards))
        case _Discard():
            return Discarded(step.seat, _read_cards(step.cards))
        case _Give():
            return Given(step.seat, step.to, _read_cards(step.cards))
        case _Show():
            return Shown(step.seat, _read_cards(step.cards))
        case _Fold():
            return Folded(step.seat)
        case _Redeal():
            return Redealt()
        case _Twice():
            return RunTwice()


def _write_cards(cards: SeenCards) -> list[_Card | None]:
    return [
        None
        if seen is None
        else _Card(
            card_name(seen.card), seen.opening.deck, seen.opening.slot, seen.opening.salt.hex()
        )
        for seen in cards
    ]


def _read_cards(cards: list[_Card | None]) -> SeenCards:
    return tuple(
        None
        if seen is None
        else OpenedCard(
            parse_card(seen.card), Opening(seen.deck, seen.slot, bytes.fromhex(seen.salt))
        )
        for seen in cards
    )
