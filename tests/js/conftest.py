import json
import subprocess
from pathlib import Path

import pytest

from tests.support.tools import need


@pytest.fixture(scope="module")
def node(request):
    """`node("name", *arguments)` calls a function of `x.js` from `test_x.py`, in one process."""
    script = request.path.with_name(f"{request.path.stem.removeprefix('test_')}.js")
    command = [need("node"), Path(__file__).with_name("serve.js"), script]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, encoding="utf-8", **pipes) as process:

        def call(name, *arguments):
            print(json.dumps([name, *arguments]), file=process.stdin, flush=True)
            answer = json.loads(process.stdout.readline())
            assert "thrown" not in answer, answer["thrown"]
            return answer["result"]

        yield call
        process.kill()
