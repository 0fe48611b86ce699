"""Sums in messages. A balance fits in 64 bits, but the turnover of a period need not.

A message of sums has a map `exact`. A sum that its field cannot hold is there in decimal, under the
field's name, and the field holds the nearest value that it can.
"""

from collections.abc import Mapping
from typing import Any

from google.protobuf.descriptor import FieldDescriptor

from dealerd.runtime.checks import MAX_AMOUNT


def figures_of(message: Any) -> dict[str, int]:
    """Each 64-bit field's exact value, by name."""
    return {
        field.name: int(message.exact.get(field.name) or getattr(message, field.name))
        for field in message.DESCRIPTOR.fields
        if field.type == FieldDescriptor.TYPE_INT64
    }


def as_fields(values: Mapping[str, Any]) -> dict[str, Any]:
    """The same values as a message can hold them."""
    large = {
        name: value
        for name, value in values.items()
        if isinstance(value, int) and abs(value) > MAX_AMOUNT
    }
    nearest = {name: MAX_AMOUNT if value > 0 else -MAX_AMOUNT for name, value in large.items()}
    return {**values, **nearest, "exact": {name: str(value) for name, value in large.items()}}
