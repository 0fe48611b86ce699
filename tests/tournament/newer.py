"""Stored data as a later release might write it."""

import msgspec


def with_fields(data, **fields):
    return msgspec.msgpack.encode(msgspec.msgpack.decode(data) | fields)


def in_format_two(data):
    return b"\xc1\x02" + data
