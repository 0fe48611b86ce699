"""A forked command is a process like any other."""

import contextlib
import os
import signal
import subprocess
import sys

import pytest

from tests.support.commands import DEALERD
from tests.support.forking import ForkedProcess, ForkServer, popen
from tests.support.waiting import wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


@pytest.fixture
def streams(tmp_path):
    """Its input never ends, so `dealerd rank --batch` waits."""
    reading, writing = os.pipe()
    with open(reading) as stdin, open(writing, "w"), (tmp_path / "output").open("w") as output:
        yield {"stdin": stdin, "stdout": output, "stderr": output}


async def test_it_has_its_own_session_and_dies_of_a_signal(streams):
    process = popen([*DEALERD, "rank", "--batch"], env=dict(os.environ), **streams)
    assert isinstance(process, ForkedProcess)
    await wait_until(lambda: os.getsid(process.pid) == process.pid)
    with pytest.raises(subprocess.TimeoutExpired):
        process.wait(0)
    process.kill()
    assert process.wait() == -signal.SIGKILL


def test_it_does_not_outlive_its_server(streams):
    with contextlib.closing(ForkServer()) as server:
        process = ForkedProcess(server, ["rank", "--batch"], dict(os.environ), **streams)
        os.kill(process.pid, signal.SIGSTOP)
    assert process.wait() == -signal.SIGKILL
    with pytest.raises(ProcessLookupError):
        os.kill(process.pid, 0)
