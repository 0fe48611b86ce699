"""Running the `dealerd` command."""

import asyncio
import contextlib
import io
import os
import subprocess
import sys
import tempfile
from unittest import mock

from dealerd_services.cli.main import main
from tests.support.forking import popen

DEALERD = (sys.executable, "-m", "dealerd_services.cli")


async def dealerd(*arguments, env=None, stdin="", seconds=120, fork=True):
    """Without `fork` it gets an interpreter of its own, for a test of how it starts."""
    command = [*DEALERD, *map(str, arguments)]
    start = popen if fork else subprocess.Popen
    env = {**os.environ, **(env or {})}
    return await asyncio.to_thread(_run, start, command, env, stdin, seconds)


def _run(start, command, env, text, seconds):
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        reading, writing = os.pipe()
        with open(reading) as stdin:
            process = start(command, env=env, stdin=stdin, stdout=stdout, stderr=stderr)
        try:
            with contextlib.suppress(BrokenPipeError), open(writing, "w") as pipe:
                pipe.write(text)
            status = process.wait(seconds)
        finally:
            process.kill()
            process.wait()
        stdout.seek(0)
        stderr.seek(0)
        return subprocess.CompletedProcess(command, status, stdout.read(), stderr.read())


def dealerd_in_process(*arguments):
    """The same without a process, for a command that neither reads input nor logs."""
    argv = ["dealerd", *map(str, arguments)]
    stdout, stderr, status = io.StringIO(), io.StringIO(), 0
    with mock.patch.multiple(sys, argv=argv, stdout=stdout, stderr=stderr):
        try:
            main()
        except SystemExit as ending:
            status = ending.code or 0
    if isinstance(status, str):
        print(status, file=stderr)
        status = 1
    return subprocess.CompletedProcess(argv, status, stdout.getvalue(), stderr.getvalue())
