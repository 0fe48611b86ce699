"""A Node process whose functions a test can call."""

import contextlib
import json
import subprocess
from pathlib import Path

from tests.support.tools import need


@contextlib.contextmanager
def node_serving(script):
    """Gives `call("name", *arguments)` for the script's exports. Without Node, the test skips."""
    command = [need("node"), Path(__file__).with_name("serve.js"), script]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, encoding="utf-8", **pipes) as process:

        def call(name, *arguments):
            print(json.dumps([name, *arguments]), file=process.stdin, flush=True)
            line = process.stdout.readline()
            assert line, "Node has stopped, as it does at an unhandled rejection"
            answer = json.loads(line)
            assert "thrown" not in answer, answer["thrown"]
            return answer["result"]

        try:
            yield call
        finally:
            process.kill()
