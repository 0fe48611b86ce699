"""Rate limits."""

import math
import time
from collections.abc import Callable

from cachetools import LRUCache

from dealerd.runtime.errors import RateLimited

_MOST_KEYS = 100_000
_CALLS_A_REFUSAL = 500
_USUAL_CALLS_PER_SECOND = 50
_REFUSAL_BURST_SECONDS = 200


class TokenBucket:
    """Allows `rate` a second on average, and up to `burst` at once."""

    __slots__ = ("_burst", "_clock", "_filled_at", "_level", "_rate")

    def __init__(
        self, rate: float, burst: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._rate = rate
        self._burst = burst
        self._clock = clock
        self._level = burst
        self._filled_at = clock()

    def take(self, cost: float = 1) -> bool:
        now = self._clock()
        self._level = min(self._burst, self._level + (now - self._filled_at) * self._rate)
        self._filled_at = now
        if self._level < cost:
            return False
        self._level -= cost
        return True

    def owe(self, cost: float = 1) -> None:
        """Take it whether or not there is room. Nothing fits until the debt is paid off."""
        self.take(0)
        self._level -= cost

    def seconds_until(self, cost: float = 1) -> float:
        """How long after the last `take` there is room for `cost`."""
        return max(0.0, (cost - self._level) / self._rate)


class RateLimiter:
    """A bucket for each key. Past `most_keys`, the key that was quiet longest is forgotten."""

    def __init__(
        self,
        rate: float,
        burst: float,
        *,
        most_keys: int = _MOST_KEYS,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._rate = rate
        self._burst = burst
        self._clock = clock
        self._buckets: LRUCache[str, TokenBucket] = LRUCache(most_keys)

    def charge(self, key: str, cost: float = 1) -> None:
        bucket = self._buckets.get(key)
        if bucket is None:
            bucket = self._buckets[key] = TokenBucket(self._rate, self._burst, self._clock)
        if not bucket.take(cost):
            raise RateLimited(
                f"too many requests: the limit is {self._rate:g} a second",
                limit=f"{self._rate:g}",
                retry_after_ms=math.ceil(bucket.seconds_until(cost) * 1000),
            )


class RefusedPurchases:
    """Slows down a player whose purchases the wallet refuses, since each refusal is kept for good.

    Only refusals count. They are known late, so those that were under way together make a debt.
    """

    def __init__(
        self, player_calls_per_second: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        # Any stricter, and one buy-in that is too large would bar its player for minutes.
        self._rate = max(player_calls_per_second, _USUAL_CALLS_PER_SECOND) / _CALLS_A_REFUSAL
        self._clock = clock
        self._buckets: LRUCache[str, TokenBucket] = LRUCache(_MOST_KEYS)

    def check(self, player_id: str) -> None:
        bucket = self._buckets.get(player_id)
        if bucket is None:
            return
        bucket.take(0)
        if seconds := bucket.seconds_until():
            raise RateLimited(
                f"the wallet has refused too many of your purchases: wait {math.ceil(seconds)} s",
                limit=f"{self._rate:g}",
                retry_after_ms=math.ceil(seconds * 1000),
            )

    def count(self, player_id: str) -> None:
        """Once the refusal is stored. Until then the wallet may be asked for it many times."""
        if player_id not in self._buckets:
            burst = self._rate * _REFUSAL_BURST_SECONDS
            self._buckets[player_id] = TokenBucket(self._rate, burst, self._clock)
        self._buckets[player_id].owe()
