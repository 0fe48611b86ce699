"""The rooms of real processes that test files share, and the order that starts each only once."""

import contextlib

import pytest

from dealerd_services.bot_host import NO_RATE_LIMITS
from dealerd_services.local_room.room import LocalRoom
from tests.support.in_process_room import PATIENT_SECONDS
from tests.support.servers import never_sync, run_apart

_ROOMS = ("shared_room", "replicated_room")
# Its pages show the lobby, and are slower in a room that the other tests have filled.
_WHILE_EMPTY = "tests/web/test_browser.py"
# The slowest of the other files. One that started last would leave a worker idle.
_START_EARLY = (
    "tests/security/",
    "tests/room/",
    "tests/stored/",
    "tests/cli/",
    "tests/simulation/",
    "tests/phh/",
)

_running = {}
_closing = contextlib.ExitStack()


@pytest.fixture(scope="module")
def shared_room():
    """Every service. Tests ask for it as `room`."""
    return _opened("shared_room", guests=True, env=NO_RATE_LIMITS)


@pytest.fixture(scope="module")
def replicated_room():
    """Cash games on two table replicas, with debug logs. Break it, but mend it again."""
    return _opened(
        "replicated_room",
        services=("table", "dealer", "evaluator", "wallet"),
        replicas={"table": 2},
        env={**NO_RATE_LIMITS, "DEALERD_LOG_LEVEL": "debug"},
    )


def _opened(name, env, **options):
    if name not in _running:
        env = {**env, "DEALERD_SILENCE_SECONDS": str(PATIENT_SECONDS)}
        room = run_apart(LocalRoom(fast=True, env=env, **options).__aenter__())
        _closing.callback(lambda: run_apart(room.__aexit__()))
        run_apart(never_sync(room.database_url))
        _running[name] = room
    return _running[name]


def _close_all():
    _running.clear()
    _closing.close()


def _room_of(item):
    return next((name for name in _ROOMS if name in item.fixturenames), None)


def _rank(item):
    if room := _room_of(item):
        return _ROOMS.index(room), not item.nodeid.startswith(_WHILE_EMPTY)
    early = [item.nodeid.startswith(prefix) for prefix in _START_EARLY]
    return len(_ROOMS) + [*early, True].index(True), False


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes all the tests of a room, one after another. The others go by file."""
    items.sort(key=_rank)
    for item in items:
        if not item.get_closest_marker("long"):
            item.add_marker(pytest.mark.xdist_group(_room_of(item) or item.path.stem))


@pytest.hookimpl(trylast=True)
def pytest_runtest_teardown(item, nextitem):
    """A room stops after its last file, since even an idle one keeps a core a little busy."""
    if nextitem and nextitem.path != item.path and _room_of(nextitem) not in _running:
        _close_all()


def pytest_sessionfinish():
    _close_all()
