"""Outside programs that some tests need. `.ci/run` installs them."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def need(program):
    return shutil.which(program) or pytest.skip(f"needs {program} on the PATH")


def run(program, *arguments, **options):
    """Its standard output. It must succeed."""
    done = subprocess.run(
        [need(program), *map(str, arguments)], capture_output=True, text=True, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
