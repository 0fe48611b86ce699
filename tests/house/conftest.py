from pathlib import Path

import pytest

from tests.house.javascript_client import JavaScriptClient
from tests.house.python_client import judge_in_python
from tests.js.node import node_serving


@pytest.fixture(scope="session")
def javascript():
    with node_serving(Path(__file__).with_name("javascript-client.js")) as node:
        yield JavaScriptClient(node)


@pytest.fixture(params=["python", "javascript"])
def judge(request):
    """Gives a verifier's verdicts on a script."""
    if request.param == "python":
        return judge_in_python
    return request.getfixturevalue("javascript").judge
