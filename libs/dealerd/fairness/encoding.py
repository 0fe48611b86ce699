"""The bytes that are hashed and signed. `docs/fairness.md` promises them for good."""

from typing import Final

HASH_BYTES: Final = 32


def label(name: str) -> bytes:
    """Every hash starts with its own label, so that one kind can never pass for another."""
    return f"dealerd/v1/{name}\0".encode()


def u32(number: int) -> bytes:
    return number.to_bytes(4, "big")


def u64(number: int) -> bytes:
    return number.to_bytes(8, "big")


def sized(data: bytes) -> bytes:
    return u32(len(data)) + data


def text(value: str) -> bytes:
    return sized(value.encode())
