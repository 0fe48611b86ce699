"""Which tests share a worker, and which start first."""

import pytest

# The slowest files outside the shared room. One that started last would leave a worker idle.
_START_FIRST = (
    "tests/table/test_faults.py",
    "tests/upgrade/",
    "tests/security/",
    "tests/room/",
    "tests/stored/",
    "tests/cli/",
    "tests/simulation/",
    "tests/phh/test_export.py",
)


def _uses_shared_room(item):
    return "shared_room" in item.fixturenames


def _rank(item):
    if _uses_shared_room(item):
        return -1
    for rank, prefix in enumerate(_START_FIRST):
        if item.nodeid.startswith(prefix):
            return rank
    return len(_START_FIRST)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes all tests of the shared room, so that it starts once. Others go by file."""
    items.sort(key=_rank)
    for item in items:
        if not item.get_closest_marker("long"):
            group = "room" if _uses_shared_room(item) else item.path.stem
            item.add_marker(pytest.mark.xdist_group(group))
