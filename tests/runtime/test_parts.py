"""The runtime's small parts: sealing, batching and page tokens."""

import asyncio

import pytest

from dealerd.runtime.batching import Batcher
from dealerd.runtime.errors import InvalidArgument, Unavailable
from dealerd.runtime.keys import Keyring, SealBroken, new_secret
from dealerd.runtime.paging import decode_page_token, encode_page_token

OLD, NEW = f"old:{new_secret()}", f"new:{new_secret()}"


def test_a_seal_opens_after_rotation_and_only_with_its_key_and_binding():
    blob = Keyring(OLD).seal(b"hand 1", b"AsKs", b"seat 1")
    assert Keyring(f"{NEW},{OLD}").open(blob, b"seat 1") == b"AsKs"
    for keys, bound in ((NEW, b"seat 1"), (OLD, b"seat 2")):
        with pytest.raises(SealBroken):
            Keyring(keys).open(blob, bound)


def test_any_change_to_a_seal_breaks_it():
    keys = Keyring(OLD)
    blob = keys.seal(b"hand 1", b"AsKs")
    for index in range(len(blob)):
        flipped = blob[:index] + bytes([blob[index] ^ 1]) + blob[index + 1 :]
        for changed in (flipped, blob[:index]):
            with pytest.raises(SealBroken):
                keys.open(changed)


async def test_items_share_calls_in_order_and_fail_alone():
    batches = []

    async def send(items):
        batches.append(items)
        return [ValueError(item) if item == 1 else -item for item in items]

    batcher = Batcher(send, largest=3, most_waiting=5)
    futures = [batcher.submit(item) for item in range(5)]
    with pytest.raises(Unavailable):
        batcher.submit(5)
    futures[3].cancel()
    results = await asyncio.gather(*futures, return_exceptions=True)
    assert batches == [[0, 1, 2], [4]]
    assert isinstance(results[1], ValueError)
    assert results[::2] == [0, -2, -4]


def test_a_page_token_gives_back_its_key_and_nothing_unfit_for_sql():
    assert decode_page_token(encode_page_token(7, "main"), int, str) == (7, "main")
    unfit = [encode_page_token(*key) for key in ((7,), (2**63, "main"), (7, "a\0"))]
    for token in ("♠", "AAAA", *unfit):
        with pytest.raises(InvalidArgument):
            decode_page_token(token, int, str)
