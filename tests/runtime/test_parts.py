"""The runtime's small parts: sealing, batching, rate limits and page tokens."""

import asyncio

import pytest

from dealerd.runtime.batching import Batcher
from dealerd.runtime.errors import InvalidArgument, RateLimited, Unavailable
from dealerd.runtime.keys import Keyring, SealBroken, new_secret
from dealerd.runtime.limits import RateLimiter
from dealerd.runtime.paging import decode_page_token, encode_page_token

OLD, NEW = f"old:{new_secret()}", f"new:{new_secret()}"


def test_a_seal_opens_after_rotation_and_only_with_its_key_and_binding():
    blob = Keyring(OLD).seal(b"hand 1", b"AsKs", b"seat 1")
    assert Keyring(f"{NEW},{OLD}").open(blob, b"seat 1") == b"AsKs"
    for keys, bound in ((NEW, b"seat 1"), (OLD, b"seat 2")):
        with pytest.raises(SealBroken):
            Keyring(keys).open(blob, bound)


def test_keys_are_derived_as_version_0_1_0_derived_them():
    keys = Keyring(f"b:{'é' * 32},a:{'0123456789abcdef' * 8}")
    assert keys.derive("signing").hex() == (
        "752d2ac5344fac0e41fd1b9f4064503bb9804e9850c4d675460cb43b4f185aef"
    )
    assert keys.derive("", "a").hex() == (
        "af6988e00dec78e8f7f82c8790ae2db2b85b047a3faf0e62b97cfe34730d8af3"
    )
    sealed = bytes.fromhex(
        "010162000668616e6420319e843fe1e2b2f3904b2dc34e3cb458abeb346a0d2ba9ba7c0ee6f1191af24877"
    )
    assert keys.open(sealed, b"seat 1") == b"AsKs"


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


def test_a_full_limiter_forgets_the_key_that_was_quiet_longest():
    limiter = RateLimiter(1, burst=1, most_keys=2, clock=lambda: 0)
    limiter.charge("ann")
    limiter.charge("bob")
    with pytest.raises(RateLimited):
        limiter.charge("ann")
    limiter.charge("cy")
    with pytest.raises(RateLimited):
        limiter.charge("ann")
    limiter.charge("bob")


def test_a_page_token_gives_back_its_key_and_nothing_unfit_for_sql():
    assert decode_page_token(encode_page_token(7, "main"), int, str) == (7, "main")
    unfit = [encode_page_token(*key) for key in ((7,), (2**63, "main"), (7, "a\0"))]
    for token in ("♠", "AAAA", *unfit):
        with pytest.raises(InvalidArgument):
            decode_page_token(token, int, str)
