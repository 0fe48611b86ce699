"""Receipts as JSON files, which `dealerd verify` reads."""

from collections.abc import Iterable
from typing import Annotated, Final, TypeAlias

import msgspec
from msgspec import Meta, Struct

from dealerd.api.v1 import deal_pb2
from dealerd.fairness import BadProof
from dealerd.fairness.receipts import Receipt, ReceiptKey
from dealerd.fairness.statements import MAX_HAND_NUMBER, MAX_TEXT
from dealerd.formats.text import decode_text

__all__ = ["receipts_to_json"]

MAX_RECEIPTS: Final = 50_000
MAX_RECEIPTS_BYTES: Final = 128 << 20
_FORMAT: Final = "dealerd-receipts"
_VERSION: Final = 1

_Hex: TypeAlias = Annotated[str, Meta(pattern=r"\A(?:[0-9a-fA-F]{2}){0,64}\Z")]
_Number: TypeAlias = Annotated[int, Meta(ge=0, le=MAX_HAND_NUMBER)]


class _Receipt(Struct, forbid_unknown_fields=True):
    table_id: Annotated[str, Meta(max_length=MAX_TEXT)]
    generation: _Number
    hand_number: _Number
    previous: _Hex
    transcript: _Hex
    receipt_key: _Hex
    dealer_key: _Hex
    key_signature: _Hex
    signature: _Hex


class _Heading(Struct):
    format: str
    version: int = 0


class _ReceiptFile(Struct, forbid_unknown_fields=True):
    format: str
    version: int
    receipts: Annotated[list[_Receipt], Meta(min_length=1, max_length=MAX_RECEIPTS)]


def receipts_to_json(receipts: Iterable[deal_pb2.Receipt]) -> str:
    """A file for `dealerd verify`, of receipts such as a finished hand's `summary.receipt`."""
    written = [
        _Receipt(
            each.table_id,
            each.generation,
            each.hand_number,
            each.previous.hex(),
            each.transcript.hex(),
            each.key.public_key.hex(),
            each.key.dealer_key.hex(),
            each.key.signature.hex(),
            each.signature.hex(),
        )
        for each in receipts
    ]
    file = _ReceiptFile(_FORMAT, _VERSION, written)
    return msgspec.json.format(msgspec.json.encode(file)).decode() + "\n"


def receipts_from_json(document: bytes) -> list[Receipt] | None:
    """None if the file does not say that it holds receipts. Raises `BadProof`."""
    if len(document) > MAX_RECEIPTS_BYTES:
        raise BadProof("format", f"a file is at most {MAX_RECEIPTS_BYTES} bytes")
    try:
        text = decode_text(document)
        heading = msgspec.json.decode(text, type=_Heading)
    except (ValueError, RecursionError):
        return None
    if heading.format != _FORMAT:
        return None
    if heading.version != _VERSION:
        raise BadProof("format", f"this verifier reads only version {_VERSION} of receipts")
    try:
        return list(map(_read, msgspec.json.decode(text, type=_ReceiptFile).receipts))
    except msgspec.DecodeError as error:
        raise BadProof("format", ascii(str(error))[1:-1][:300]) from None


def _read(each: _Receipt) -> Receipt:
    key = ReceiptKey(*map(bytes.fromhex, (each.receipt_key, each.dealer_key, each.key_signature)))
    return Receipt(
        each.table_id,
        each.generation,
        each.hand_number,
        bytes.fromhex(each.previous),
        bytes.fromhex(each.transcript),
        key,
        bytes.fromhex(each.signature),
    )
