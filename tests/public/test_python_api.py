"""The public Python API is what the docs list, and still holds all that each release had."""

import importlib.util
import json
import re
import sys
from pathlib import Path

import pytest

from tests.public.describe import MODULES, describe, exports

HERE = Path(__file__).parent
DOCS = HERE.parents[1] / "docs/integrating.md"
POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")


def breaks(released, today):
    for name, old in released.items():
        new = today.get(name)
        if new is None:
            yield f"{name} is gone"
            continue
        if not old and "parameters" in new:
            yield f"{name} must now be called"
        for fact in ("value", "async"):
            if fact in old and old[fact] != new.get(fact):
                yield f"{name} has another {fact}"
        for base in set(old.get("bases", ())) - set(new.get("bases", ())):
            yield f"{name} is no longer a {base}"
        if "parameters" in old:
            for fault in parameter_breaks(old["parameters"], new.get("parameters", ())):
                yield f"{name}: {fault}"


def parameter_breaks(old, new):
    now = {name: (place, kind, default) for place, (name, kind, default) in enumerate(new)}
    for place, (name, kind, default) in enumerate(old):
        if name not in now:
            yield f"{name} is gone"
            continue
        new_place, new_kind, new_default = now.pop(name)
        if new_kind not in (kind, "POSITIONAL_OR_KEYWORD") or (
            kind in POSITIONAL and new_place != place
        ):
            yield f"{name} has moved"
        if default not in (None, new_default):
            yield f"{name} has another default"
    for name, (_, kind, default) in now.items():
        if default is None and not kind.startswith("VAR_"):
            yield f"{name} is new and required"


def test_all_that_a_release_had_is_still_there():
    today = describe([importlib.import_module(name) for name in MODULES])
    releases = sorted(HERE.glob("api-*.json"))
    assert releases
    for release in releases:
        assert list(breaks(json.loads(release.read_text()), today)) == [], release.name


def test_the_docs_list_exactly_what_is_exported():
    rows = re.findall(r"^\| `(dealerd\.[\w.]+)` \| (`.*) \|$", DOCS.read_text(), re.MULTILINE)
    listed = {module: sorted(re.findall(r"`(\w+)`", names)) for module, names in rows}
    assert listed == {name: sorted(exports(importlib.import_module(name))) for name in MODULES}


def test_formats_exports_its_public_modules():
    exported = importlib.import_module("dealerd.formats").__all__
    public = [name for name in MODULES if name.startswith("dealerd.formats.")]
    assert sorted(f"dealerd.formats.{name}" for name in exported) == sorted(public)


SAMPLE = """
class _Seat:
    stack: int

class Refusal(ValueError): ...

class Hand:
    def __init__(self):
        self.pot = 0
    async def act(self, seat, chips=0, *, show=False): ...
    def seats(self) -> list[_Seat]: ...
"""


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        ("_Seat", "_Place", []),
        ("*, show", "note='', show", []),
        ("def act", "def play", ["Hand.act is gone"]),
        ("self.pot", "self.middle", ["Hand.pot is gone"]),
        ("stack", "chips", ["Hand.seats->stack is gone"]),
        ("async def", "def", ["Hand.act has another async"]),
        ("chips=0", "chips=1", ["Hand.act: chips has another default"]),
        ("chips=0", "note='', chips=0", ["Hand.act: chips has moved"]),
        ("chips=0, *", "*, chips=0", ["Hand.act: chips has moved"]),
        (", *, show=False", "", ["Hand.act: show is gone"]),
        ("__init__(self)", "__init__(self, rules)", ["Hand: rules is new and required"]),
        ("ValueError", "Exception", ["Refusal is no longer a ValueError"]),
    ],
)
def test_the_check_tells_a_break_from_a_harmless_change(old, new, found, tmp_path, monkeypatch):
    def described(source, file):
        file.write_text(source)
        spec = importlib.util.spec_from_file_location("dealerd.sample", file)
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, spec.name, module)
        spec.loader.exec_module(module)
        return describe([module])

    before = described(SAMPLE, tmp_path / "before.py")
    after = described(SAMPLE.replace(old, new), tmp_path / "after.py")
    assert list(breaks(before, after)) == [f"dealerd.sample.{each}" for each in found]
