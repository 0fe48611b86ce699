"""Children are restarted, and none outlives its supervisor."""

import asyncio
import signal
import socket
import sys

import pytest

from dealerd.runtime.addresses import split_address
from dealerd.runtime.errors import CannotStart
from dealerd_services.local_room import supervisor as supervising
from dealerd_services.local_room.supervisor import Child
from tests.support.servers import supervised
from tests.support.waiting import wait_until


@pytest.fixture
def run():
    """Supervises a shell script, which is ready once it has printed `ready`."""
    with supervised() as (folder, _, supervisor):

        def run(script):
            log = folder / "child.log"

            async def probe():
                return "ready" in log.read_text()

            return supervisor.adopt(Child("child", ["/bin/sh", "-c", script], {}, log, "", probe))

        yield run


async def test_a_child_that_dies_comes_back_and_one_that_is_stopped_does_not(run):
    child = run("echo ready; exec sleep 600")
    first = child.pid
    child.send_signal(signal.SIGKILL)
    await wait_until(lambda: child.pid not in (None, first))
    await child.ready()
    child.send_signal(signal.SIGSTOP)
    assert await child.stop() == -signal.SIGTERM
    assert (child.pid, child.deaths) == (None, 1)


async def test_a_child_that_ignores_the_request_is_killed(run, monkeypatch):
    monkeypatch.setattr(supervising, "_STOP_SECONDS", 0.1)
    child = run("trap '' TERM; echo ready; exec sleep 600")
    await child.ready()
    assert await child.stop() == -signal.SIGKILL


async def test_a_child_that_cannot_start_is_reported_in_its_own_words(run):
    with pytest.raises(CannotStart, match="the child does not start: no chips"):
        await run("echo 'dealerd: no chips' >&2; exit 1").ready()


async def test_a_big_log_is_set_aside(run, monkeypatch):
    monkeypatch.setattr(supervising, "_LARGEST_LOG_BYTES", 3)
    child = run("echo ready; exec sleep 600")
    await child.ready()
    child.trim_log()
    assert (child.log.read_text(), child.log.with_suffix(".old").read_text()) == ("", "ready\n")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a port be held")
async def test_a_reserved_port_is_kept_for_its_server():
    with supervised() as (_, ports, _), socket.socket() as other:
        address = split_address(ports.reserve())
        with pytest.raises(OSError, match="in use"):
            other.bind(address)
        async with await asyncio.start_server(print, *address):
            with pytest.raises(CannotStart, match="choose another port"):
                ports.reserve(address[1])
