import fcntl
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
RELEASE = "25f4b2d"


@pytest.fixture
def release():
    """Its checkout, installed from its own lock files. That is kept for the next run."""
    found = subprocess.run(["git", "cat-file", "-e", RELEASE], cwd=ROOT, capture_output=True)
    if found.returncode:
        pytest.skip(f"this copy of dealerd has no git history with the release, {RELEASE}")
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = cache / "dealerd-releases" / RELEASE
    folder.mkdir(parents=True, exist_ok=True)
    # Held to the end, since another test would unpack it again under this one.
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        subprocess.run(["make", "setup", f"PYTHON={sys.executable}"], cwd=folder, check=True)
        yield folder
