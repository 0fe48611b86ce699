"""Running the `dealerd` command."""

import asyncio
import io
import os
import subprocess
import sys
from unittest import mock

from dealerd_services.cli.main import main

DEALERD = (sys.executable, "-m", "dealerd_services.cli")


async def dealerd(*arguments, env=None, stdin="", seconds=120):
    return await asyncio.to_thread(
        subprocess.run,
        [*DEALERD, *map(str, arguments)],
        env={**os.environ, **(env or {})},
        input=stdin,
        capture_output=True,
        text=True,
        timeout=seconds,
    )


def dealerd_in_process(*arguments):
    """The same without the imports' second, for a command that neither reads input nor logs."""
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
