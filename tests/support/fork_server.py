"""A process that imports the libraries once, and forks a `dealerd` command for each request.

A request arrives on standard input, which is a socket. It is four descriptors: a connection, and
the command's three standard streams. The connection brings the arguments, environment and folder
as one line of JSON, and takes back two lines: the pid, and later the exit status.
"""

import contextlib
import gc
import importlib
import json
import os
import pkgutil
import runpy
import select
import signal
import socket
import sys

# None of them may register a metric, start a thread, or take a setting from the environment.
_MODULES = (
    "asyncpg",
    "cachetools",
    "connectrpc.server",
    "dealerd.client",
    "dealerd.fairness",
    "dealerd.poker",
    "dealerd.runtime.settings",
    "dealerd.runtime.tokens",
    "dealerd_services.cli.main",
    "grpc_health.v1.health",
    "grpc_reflection.v1alpha.reflection",
    "nats",
    "structlog",
    "uvicorn",
    "wsgiref.simple_server",
)
_REAP_SECONDS = 0.02


def _preload():
    gc.disable()
    api = importlib.import_module("dealerd.api")
    generated = [found.name for found in pkgutil.walk_packages(api.__path__, "dealerd.api.")]
    for name in (*_MODULES, *generated):
        importlib.import_module(name)
    gc.freeze()
    gc.enable()


def _serve(requests):
    """Returns in each child. The server kills its children and exits when the socket closes."""
    connections = {}
    while True:
        _report_exits(connections)
        if not select.select([requests], [], [], _REAP_SECONDS)[0]:
            continue
        _, descriptors, _, _ = socket.recv_fds(requests, 1, 4)
        if not descriptors:
            break
        connection, *streams = descriptors
        with open(connection, closefd=False) as lines:
            request = json.loads(lines.readline())
        pid = os.fork()
        if pid == 0:
            for other in (connection, *connections.values()):
                os.close(other)
            _become_command(streams, *request)
            return
        connections[pid] = connection
        _tell(connection, pid)
        for stream in streams:
            os.close(stream)
    for pid in connections:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
    sys.exit()


def _report_exits(connections):
    for pid in list(connections):
        ended, status = os.waitpid(pid, os.WNOHANG)
        if ended:
            _tell(connections[pid], os.waitstatus_to_exitcode(status))
            os.close(connections.pop(pid))


def _tell(connection, number):
    with contextlib.suppress(ConnectionError):
        os.write(connection, b"%d\n" % number)


def _become_command(streams, arguments, env, folder):
    os.setsid()
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.argv[1:] = arguments
    os.environ.clear()
    os.environ.update(env)
    os.chdir(folder)


if __name__ == "__main__":
    _preload()
    with socket.socket(fileno=os.dup(0)) as requests:
        _serve(requests)
    runpy.run_module("dealerd_services.cli", run_name="__main__", alter_sys=True)
