"""Waiting on a condition."""

import asyncio
import contextlib
import inspect
import time

# Most conditions come true within a few milliseconds.
_FIRST_PAUSE_SECONDS = 0.004
_LONGEST_PAUSE_SECONDS = 0.02


async def wait_until(condition, what="", *, seconds=30):
    """Call `condition`, plain or async, until it gives something true, and return that."""
    deadline, pause = time.monotonic() + seconds, _FIRST_PAUSE_SECONDS
    while True:
        result = condition()
        if inspect.isawaitable(result):
            result = await result
        if result:
            return result
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {seconds} s for {what or _source(condition)}")
        await asyncio.sleep(pause)
        pause = min(1.5 * pause, _LONGEST_PAUSE_SECONDS)


def _source(condition):
    try:
        return inspect.getsource(condition).strip()
    except (OSError, TypeError):
        return repr(condition)


@contextlib.asynccontextmanager
async def in_background(work):
    """Run a coroutine for the length of the block. If it fails, so does the block."""
    async with asyncio.TaskGroup() as tasks:
        task = tasks.create_task(work)
        try:
            yield
        finally:
            # Some libraries swallow a cancellation that meets a result, so it is repeated.
            while task.cancel():
                await asyncio.wait([task], timeout=0.1)
