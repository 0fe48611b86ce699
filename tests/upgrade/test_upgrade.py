"""A room of the release is rolled to today's code during play."""

import os
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

from dealerd.runtime.stored import Codec
from scripts import stored_schema
from tests.stored.places import walk
from tests.stored.recorder import format_of, plain
from tests.stored.releases import samples_of, schema_at

ROOT = Path(__file__).parents[2]
VERSION = "0.1.0"


def tournament_of_a_later_format():
    """One that every version could otherwise read, and would cancel if asked."""
    today = stored_schema.find_codecs()["tournament"]
    [(state, _), *_] = samples_of(VERSION)["kinds"]["tournament"]
    value = replace(today.decode(state), id="newer")
    return Codec(today.name, today.type, format=today.format + 1).encode(value)


def check_release_could_read(recorded):
    kinds = schema_at(VERSION)["kinds"]
    for name, values in msgspec.msgpack.decode(recorded.read_bytes()).items():
        assert values or name == "presence query", f"no {name} was recorded"
        for data in values:
            assert format_of(data) <= kinds[name]["format"], name
            assert list(walk(kinds[name]["value"], plain(data)))


@pytest.mark.long
def test_the_release_rolls_to_todays_code_during_play(release, tmp_path):
    (tmp_path / "newer").write_bytes(tournament_of_a_later_format())
    # `tests` is a namespace package, so the release's helpers come first and ours fill in.
    env = {**os.environ, "PYTHONPATH": f"{release}:{ROOT}"}
    command = [release / ".venv/bin/python", "-m", "tests.upgrade.roll", sys.executable, tmp_path]
    subprocess.run(command, cwd=release, env=env, check=True)
    check_release_could_read(tmp_path / "overlap")
