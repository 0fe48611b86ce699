"""gRPC health, for the process and for each of its dependencies by name.

`liveness` says that the process runs; `readiness` and `""` that it can work.
"""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from typing import Any

import grpc
import structlog
from grpc_health.v1 import health, health_pb2, health_pb2_grpc

from dealerd.runtime.metrics import DEPENDENCY_UP

log = structlog.get_logger()

LIVENESS = "liveness"
READINESS = "readiness"

Check = Callable[[], Awaitable[object] | bool]

_CHECK_SECONDS = 2
_INTERVAL_SECONDS = 1
_INTERVAL_WHILE_DOWN_SECONDS = 0.1


class Health:
    def __init__(self) -> None:
        self._servicer: Any = health.aio.HealthServicer()
        self._checks: dict[str, tuple[Check, bool]] = {}
        self._up: dict[str, bool] = {}
        self._open = False

    def add_to(self, server: grpc.aio.Server) -> None:
        health_pb2_grpc.add_HealthServicer_to_server(self._servicer, server)

    def depends_on(self, name: str, check: Check, *, required: bool = True) -> None:
        """A check fails by raising, hanging or giving False. An optional one is only reported."""
        self._checks[name] = (check, required)

    async def begin(self) -> None:
        await self._publish()

    async def set_open(self, is_open: bool) -> None:
        """A server is ready only while it is open: after its wiring, and before its drain."""
        self._open = is_open
        await self._publish()

    async def watch(self) -> None:
        await asyncio.gather(*map(self._watch, self._checks))

    async def _watch(self, name: str) -> None:
        check, required = self._checks[name]
        while True:
            up = await _passes(check)
            if up != self._up.get(name):
                (log.info if up else log.warning)("dependency checked", dependency=name, up=up)
                self._up[name] = up
                DEPENDENCY_UP.labels(name).set(up)
                await self._publish()
            hurry = required and not up
            await asyncio.sleep(_INTERVAL_WHILE_DOWN_SECONDS if hurry else _INTERVAL_SECONDS)

    async def _publish(self) -> None:
        needed = [name for name, (_, required) in self._checks.items() if required]
        ready = self._open and all(map(self._up.get, needed))
        serving = {name: self._up.get(name, False) for name in self._checks}
        serving |= {LIVENESS: True, READINESS: ready, "": ready}
        statuses = health_pb2.HealthCheckResponse
        for name, up in serving.items():
            await self._servicer.set(name, statuses.SERVING if up else statuses.NOT_SERVING)


async def _passes(check: Check) -> bool:
    try:
        async with asyncio.timeout(_CHECK_SECONDS):
            result = check()
            return (await result if inspect.isawaitable(result) else result) is not False
    except Exception:
        return False
