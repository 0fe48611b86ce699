"""Running the `dealerd` command."""

import asyncio
import os
import subprocess
import sys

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
