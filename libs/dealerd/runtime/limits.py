"""Rate limits."""

import math
import time
from collections.abc import Callable

from cachetools import LRUCache

from dealerd.runtime.errors import RateLimited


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
        most_keys: int = 100_000,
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
