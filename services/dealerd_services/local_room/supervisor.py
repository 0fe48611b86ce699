"""Keeps child processes running, and leaves none behind.

Each child is watched by a thread, so a busy or changing event loop does not delay a restart.
"""

import asyncio
import contextlib
import os
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from dealerd.runtime.errors import CannotStart

_READY_SECONDS = 90
_STOP_SECONDS = 15
_POLL_SECONDS = 0.05
_STEADY_SECONDS = 3
_FIRST_PAUSE_SECONDS = 0.05
_LONGEST_PAUSE_SECONDS = 1
_LARGEST_LOG_BYTES = 32 * 1024 * 1024

# Each line names the living children as SIGNAL:PID. The pipe closes however the supervisor ends,
# SIGKILL included, and then those of the last line are ended.
_LAST_RESORT = """
while read -r line; do children=$line; done
for child in $children; do
    kill -s "${child%:*}" "${child#*:}"
    kill -s CONT "${child#*:}"
done
"""


@dataclass(eq=False)
class Child:
    """One supervised process. A change to `command` or `env` counts from its next start."""

    popen: ClassVar[type[subprocess.Popen[bytes]]] = subprocess.Popen

    name: str
    command: list[str]
    env: dict[str, str] = field(repr=False)
    log: Path
    address: str
    probe: Callable[[], Awaitable[bool]]
    metrics: str | None = None
    stop_signal: signal.Signals = signal.SIGTERM
    kill_signal: signal.Signals = signal.SIGKILL
    # How often it may exit with an error before `ready` gives up.
    attempts: int = 2
    popen_options: dict[str, Any] = field(default_factory=dict)
    on_change: Callable[[], object] = field(default=lambda: None, init=False)
    deaths: int = field(default=0, init=False)

    def __post_init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._keeper: threading.Thread | None = None
        self._failures = 0
        self._unwanted = threading.Event()
        self._spawning = threading.Lock()

    @property
    def pid(self) -> int | None:
        """None while it is down."""
        process = self._process
        return process.pid if process is not None and process.returncode is None else None

    def send_signal(self, number: signal.Signals) -> None:
        if (pid := self.pid) is not None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)

    def launch(self) -> None:
        """Start it, and start it again whenever it dies."""
        if self._keeper is not None:
            return
        self._unwanted.clear()
        try:
            self._spawn()
        except OSError as error:
            raise CannotStart(f"cannot run {self.command[0]} ({error.strerror})") from None
        self._keeper = threading.Thread(target=self._keep, name=self.name, daemon=True)
        self._keeper.start()

    async def start(self) -> None:
        self.launch()
        await self.ready()

    async def ready(self) -> None:
        failures_before = self._failures
        deadline = time.monotonic() + _READY_SECONDS
        while not await self.probe():
            if self._failures - failures_before >= self.attempts:
                raise CannotStart(f"the {self.name} does not start: {self._last_log_line()}")
            if time.monotonic() > deadline:
                raise CannotStart(f"the {self.name} is still not ready: {self._last_log_line()}")
            await asyncio.sleep(_POLL_SECONDS)

    async def stop(self, *, kill: bool = False) -> int | None:
        """End it and keep it down until `start`. Gives its exit status."""
        await asyncio.to_thread(halt, [self], kill=kill)
        return self._process.returncode if self._process else None

    async def restart(self, *, kill: bool = False) -> None:
        await self.stop(kill=kill)
        await self.start()

    def trim_log(self) -> None:
        """Move a big log's text to NAME.old. The child appends, so it goes on at the start."""
        with contextlib.suppress(OSError):
            if self.log.stat().st_size > _LARGEST_LOG_BYTES:
                shutil.copyfile(self.log, self.log.with_suffix(".old"))
                os.truncate(self.log, 0)

    def _spawn(self) -> None:
        with self.log.open("ab") as log:
            # In a session of its own, so that Ctrl-C reaches the supervisor alone.
            self._process = Child.popen(
                self.command,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self.popen_options,
            )
        self.on_change()

    def _keep(self) -> None:
        pause = _FIRST_PAUSE_SECONDS
        while self._process is not None:
            started = time.monotonic()
            status = self._process.wait()
            if not self._unwanted.is_set():
                self.deaths += 1
            if status > 0:
                self._failures += 1
            self.on_change()
            if time.monotonic() - started > _STEADY_SECONDS:
                pause = _FIRST_PAUSE_SECONDS
            self._unwanted.wait(pause)
            pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)
            with self._spawning, contextlib.suppress(OSError):
                if self._unwanted.is_set():
                    return
                self._spawn()

    def _ask_to_stop(self, kill: bool) -> None:
        with self._spawning:
            self._unwanted.set()
        self.send_signal(self.kill_signal if kill else self.stop_signal)
        self.send_signal(signal.SIGCONT)

    def _wait_until_stopped(self, deadline: float) -> None:
        keeper = self._keeper
        if keeper is None:
            return
        keeper.join(max(0, deadline - time.monotonic()))
        if keeper.is_alive():
            self.send_signal(signal.SIGKILL)
            keeper.join()
        self._keeper = None

    def _last_log_line(self) -> str:
        lines = self.log.read_text(errors="replace").strip().splitlines() or ["it says nothing"]
        return f"{lines[-1].removeprefix('dealerd: ')[:400]} (see {self.log})"


def halt(children: Sequence[Child], *, kill: bool = False) -> None:
    """Stop them together, and kill any that takes too long."""
    deadline = time.monotonic() + _STOP_SECONDS
    for child in children:
        child._ask_to_stop(kill)
    for child in children:
        child._wait_until_stopped(deadline)


class Supervisor:
    def __init__(self, on_change: Callable[[], object] = lambda: None) -> None:
        self.children: list[Child] = []
        self._on_change = on_change
        self._telling = threading.Lock()
        self._last_resort = subprocess.Popen(
            ["/bin/sh", "-c", _LAST_RESORT],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )

    def adopt(self, child: Child) -> Child:
        child.on_change = self._changed
        self.children.append(child)
        child.launch()
        return child

    def close(self) -> None:
        halt(self.children)
        self._last_resort.communicate()

    def _changed(self) -> None:
        # A full disk or a lost pipe must not stop the thread that restarts the child.
        with self._telling, contextlib.suppress(OSError):
            living = [
                f"{child.kill_signal.name.removeprefix('SIG')}:{pid}"
                for child in self.children
                if (pid := child.pid) is not None
            ]
            assert self._last_resort.stdin is not None
            self._last_resort.stdin.write(f"{' '.join(living)}\n".encode())
            self._on_change()
