"""The check in `make lint` fails on each change that would break stored data, and on no other."""

import subprocess
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import pytest
from msgspec import UNSET, Meta, Struct, UnsetType, defstruct, field

from dealerd.runtime.errors import Refused
from dealerd.runtime.stored import Codec, Stored
from scripts import stored_schema
from scripts.stored_schema import BadDeclaration, breaks, schema_of

Status = StrEnum("Status", {"IN": "in", "OUT": "out"})
NUMBER = ("number", int)
STACK = ("stack", int, 0)
STATUS = ("status", Status, Status.IN)


def stored(name, fields, **options):
    return defstruct(name, fields, bases=(Stored,), frozen=True, **options)


def clock(seconds=20):
    timing = stored("Timing", [("seconds", float, 20)])
    return "timing", timing, timing(seconds)


def seat(*fields, name="Seat", **options):
    options = {"tag": "Seat", "omit_defaults": True} | options
    return stored(name, fields or [NUMBER, STACK, STATUS, clock()], **options)


def seat_with(*more, **options):
    return seat(NUMBER, STACK, STATUS, clock(), *more, **options)


def seat_whose_stack_is(*stack):
    return seat(NUMBER, stack, STATUS, clock())


def seat_with_statuses(**members):
    kind = StrEnum("Standing", members)
    return seat(NUMBER, STACK, ("status", kind, kind("in")), clock())


def problems(today, format=1, released=None):
    def schema(kind, format):
        return schema_of([Codec("table", dict[int, kind], format=format)], [])

    # As lint has it: from its text.
    text = stored_schema.dump(schema(released or seat(), 1))
    return list(breaks(stored_schema.parse(text), schema(today, format)))


BREAKING = {
    "[].stack: the field is gone": seat(NUMBER, STATUS, clock()),
    'with field(name="stack")': seat_whose_stack_is("chips", int, 0),
    "changed order: keep number, stack, status": seat(NUMBER, STATUS, STACK, clock()),
    "[].stack: was int and is float": seat_whose_stack_is("stack", float, 0),
    "[].stack: can no longer be int": seat_whose_stack_is("stack", str | None, 0),
    "[].stack: default was 0 and is 1": seat_whose_stack_is("stack", int, 1),
    "[].stack: ge was not set": seat_whose_stack_is("stack", Annotated[int, Meta(ge=0)], 0),
    "[].number: default was not set": seat(("number", int, 0), STACK, STATUS, clock()),
    "[].timing: default was {'seconds': 20} and": seat(NUMBER, STACK, STATUS, clock(30)),
    "and is {'seconds': 20.0}": seat(NUMBER, STACK, STATUS, clock(20.0)),
    "was <Seat> and is <Place>": seat(tag="Place"),
    "tag_field was 'type' and is 'kind'": seat(tag_field="kind"),
    "[].status: the value 'out' is gone": seat_with_statuses(IN="in", OUT="away"),
    "array_like was not set": seat(array_like=True),
    "omit_defaults was True": seat(omit_defaults=False),
    "the new field is always written": seat(NUMBER, ("bounty", int), STACK, STATUS, clock()),
    "[].tips: the new field is always": seat_with(("tips", bytes, field(default_factory=bytes))),
}
ADDITIONS = {
    "[].bounty: the field is new": seat_with(("bounty", int, 0)),
    "[].prize: the field is new": seat_with(("prize", int | UnsetType, UNSET)),
    "the value 'away' is new": seat_with_statuses(IN="in", OUT="out", AWAY="away"),
    "the alternative <Rail> is new": seat() | stored("Rail", [], tag="Rail"),
    "the alternative none is new": seat_whose_stack_is("stack", int | None, 0),
}
HARMLESS = {
    "a class renamed": seat(name="Place"),
    "an attribute renamed": seat_whose_stack_is("chips", int, field(default=0, name="stack")),
    "enum members renamed": seat_with_statuses(AWAY="out", PLAYING="in"),
}


@pytest.mark.parametrize("message", BREAKING)
def test_a_breaking_change_fails_at_any_format(message):
    for format in (1, 2):
        found = problems(BREAKING[message], format)
        assert any(each.startswith('"table" at []') and message in each for each in found), found


@pytest.mark.parametrize("message", ADDITIONS)
def test_an_addition_needs_a_higher_format(message):
    [problem] = problems(ADDITIONS[message])
    assert message in problem
    assert "raise the codec's format above 1" in problem
    assert problems(ADDITIONS[message], format=2) == []


@pytest.mark.parametrize("change", HARMLESS)
def test_the_codes_own_names_are_free(change):
    assert problems(HARMLESS[change]) == []


def test_without_omit_defaults_a_new_field_must_be_unset():
    def grown(*bounty, **options):
        options["omit_defaults"] = False
        return problems(seat_with(bounty, **options), 2, released=seat(**options))

    assert "always written" in grown("bounty", int, 0)[0]
    assert grown("bounty", int | UnsetType, UNSET) == []
    assert "cannot grow" in grown("bounty", int | UnsetType, UNSET, array_like=True)[0]


@pytest.mark.parametrize("tag", [None, "Seat"])
def test_a_field_that_is_left_out_changes_the_bytes_only_as_the_16th(tag):
    def having(count):
        return seat(*[(f"field{n}", int, 0) for n in range(count - bool(tag))], tag=tag)

    for count in (14, 15, 16):
        old, new = having(count), having(count + 1)
        differs = Codec("seat", old).content(old()) != Codec("seat", new).content(new())
        found = problems(new, 2, released=old)
        assert (differs, ["longer header" in each for each in found]) == (
            (True, [True]) if count == 15 else (False, [])
        )


def test_a_change_inside_a_union_or_a_tuple_is_found():
    rail = stored("Rail", [], tag="Rail")
    [problem] = problems(seat_whose_stack_is("stack", int, 1) | rail, released=seat() | rail)
    assert "[]<Seat>.stack: default" in problem
    assert "can no longer be <Rail>" in problems(seat(), released=seat() | rail)[0]
    assert "[][1]: was int" in problems(tuple[int, str], released=tuple[int, int])[0]
    assert "had 2 members" in problems(tuple[int], released=tuple[int, int])[0]


def test_a_kind_its_format_and_a_refusals_reason_must_stay():
    released = schema_of([Codec("table", int, format=2)], [Refused])
    gone, renamed = breaks(released, schema_of([], []))
    assert '"table" has no codec' in gone
    assert "REFUSED is gone" in renamed
    [lowered] = breaks(released, schema_of([Codec("table", int)], [Refused]))
    assert "never goes down" in lowered


@pytest.mark.parametrize(
    ("kind", "cure"),
    [
        (defstruct("Loose", [], bases=(Struct,)), "forbid_unknown_fields=True"),
        (seat(tag=True), 'give it tag="Seat"'),
        (seat(tag=str.lower), 'give it tag="seat"'),
        (Any, "has no schema"),
    ],
)
def test_a_type_that_cannot_keep_the_contract_is_refused_however_deep(kind, cure):
    with pytest.raises(BadDeclaration, match=cure):
        problems(stored("Outer", [("inner", list[kind])]))


def test_todays_schema_keeps_every_release_and_holds_the_ledgers_names():
    today = stored_schema.current_schema()
    for path in stored_schema.released_schemas():
        assert list(breaks(stored_schema.load(path), today)) == []
    text = stored_schema.dump(today)
    for old, new in [("prize_pool", "prizes"), ("TABLE_FULL", "NO_SEAT"), (" stack:", " chips:")]:
        renamed = stored_schema.parse(text.replace(old, new))
        found = list(breaks(today, renamed))
        assert found
        assert all(old.strip(" :") in each or new.strip(" :") in each for each in found)


def test_a_service_cannot_use_msgpack_outside_a_codec():
    ruff = Path(sys.executable).with_name("ruff")
    checked = subprocess.run(
        [ruff, "check", "--stdin-filename", "services/dealerd_services/table/new.py"],
        input="import msgspec\n\nmsgspec.msgpack.encode(1)\n",
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert checked.returncode
    assert "Codec" in checked.stdout


def test_an_enum_whose_members_have_swapped_values_is_refused():
    with pytest.raises(BadDeclaration, match="IN is stored as 'out'"):
        problems(seat_with_statuses(IN="out", OUT="in"))


def test_a_raised_format_leaves_the_bytes_of_a_digest_alone():
    kind = seat()
    released, today = Codec("seat", kind), Codec("seat", kind, format=2)
    assert today.content(kind(1)) == released.encode(kind(1)) != today.encode(kind(1))
