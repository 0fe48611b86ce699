import pytest

from tests.js.node import node_serving


@pytest.fixture(scope="module")
def node(request):
    """`node("name", *arguments)` calls a function of `x.js` from `test_x.py`, in one process."""
    script = request.path.with_name(f"{request.path.stem.removeprefix('test_')}.js")
    with node_serving(script) as call:
        yield call
