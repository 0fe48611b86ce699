"""An event loop whose clock jumps to the next timer, so that a minute takes a moment."""

import asyncio
import selectors

START = 1_800_000_000


class _Jumping(selectors.SelectSelector):
    now = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "everything waits, and no timer is set"
        # A little more, as a real clock moves on too.
        self.now += timeout + 1e-6
        return []


class FakeTimeLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self._jumping = _Jumping()
        super().__init__(self._jumping)

    def time(self):
        return self._jumping.now


def clock():
    return START + asyncio.get_running_loop().time()
