import os
import subprocess
import sys

import pytest

from tests.support.tools import ROOT, need

FAULTS = ("failover", "lose seconds", "cut off table", "renew certificates")


@pytest.mark.long
def test_a_production_room_survives_a_few_faults():
    need("nft")
    if os.geteuid() != 0:
        pytest.skip("needs root, to make network namespaces")
    command = [sys.executable, "-m", "tests.chaos", "--profile=production"]
    command += [f"--faults={len(FAULTS)}", *(f"--only={name}" for name in FAULTS)]

    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
    assert "1 failovers with loss" in done.stdout
