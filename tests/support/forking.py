"""Starts `dealerd` commands and services by forking, which spares each a second of imports.

Each is a real process, with its own pid, session, environment, streams and exit status. Unlike
fresh interpreters, they share one hash seed. `tests/room/test_up.py` starts a room without this.
"""

import contextlib
import json
import os
import select
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

from dealerd_services.local_room.supervisor import Child

_MODULE = "dealerd_services.cli"
# The interpreter or a preloaded library has read these before the fork.
_READ_AT_START = ("PYTHON", "GRPC_", "LC_", "LANG", "TZ")


class ForkServer:
    """The test's end of `fork_server.py`, which starts on first use."""

    def __init__(self):
        self.env = dict(os.environ)
        self._process = None
        self._lock = threading.Lock()

    def send(self, descriptors):
        with self._lock:
            if self._process is None:
                self._start()
            socket.send_fds(self._requests, [b"."], descriptors)

    def close(self):
        if self._process is not None:
            self._requests.close()
            self._process.wait()
            self._process = None

    def _start(self):
        self._requests, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", Path(__file__).with_name("fork_server.py")],
                env={"GRPC_VERBOSITY": "NONE", **self.env},  # as the command would set it
                stdin=theirs,
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )


class ForkedProcess:
    """As much of a `Popen` as the supervisor and the tests use."""

    def __init__(self, server, arguments, env, stdin, stdout, stderr):
        self.args = arguments
        self.returncode = None
        ours, theirs = socket.socketpair()
        with ours, theirs, open(os.devnull) as nothing:
            streams = (nothing if stdin == subprocess.DEVNULL else stdin, stdout, stderr)
            server.send([each.fileno() for each in (theirs, *streams)])
            theirs.close()
            ours.sendall(json.dumps([arguments, env, os.getcwd()]).encode() + b"\n")
            self._answers = ours.makefile("rb", buffering=0)
        self.pid = int(self._answers.readline())

    def wait(self, timeout=None):
        if self.returncode is None:
            answered = select.poll()
            answered.register(self._answers, select.POLLIN)
            if not answered.poll(None if timeout is None else timeout * 1000):
                raise subprocess.TimeoutExpired(self.args, timeout)
            with self._answers:
                # A server that exits kills its children, and reports no more.
                self.returncode = int(self._answers.readline() or -signal.SIGKILL)
        return self.returncode

    def kill(self):
        if self.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)


_server = ForkServer()


def popen(command, *, env, stdin, stdout, stderr, **options):
    """A `Popen`, or a fork where that runs the same. Only on Linux is it safe without an exec."""
    is_ours = command[0] == sys.executable and _MODULE in command
    if sys.platform == "linux" and is_ours and _at_start(env) == _at_start(_server.env):
        arguments = command[command.index(_MODULE) + 1 :]
        return ForkedProcess(_server, arguments, env, stdin, stdout, stderr)
    return subprocess.Popen(command, env=env, stdin=stdin, stdout=stdout, stderr=stderr, **options)


def _at_start(env):
    # A command that runs in the test's own process leaves GRPC_VERBOSITY behind.
    env = {"GRPC_VERBOSITY": "NONE", **env}
    return {name: value for name, value in env.items() if name.startswith(_READ_AT_START)}


def pytest_configure():
    Child.popen = popen


def pytest_unconfigure():
    _server.close()
