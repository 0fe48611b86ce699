"""The schema and the samples that each release left."""

import functools
import lzma

import msgspec

from scripts.stored_schema import RELEASES, load, released_schemas

VERSIONS = [path.stem.removeprefix("schema-") for path in released_schemas()]


def schema_at(version):
    return load(RELEASES / f"schema-{version}.yaml")


@functools.cache
def samples_of(version):
    packed = (RELEASES / f"samples-{version}.msgpack.xz").read_bytes()
    return msgspec.msgpack.decode(lzma.decompress(packed))
