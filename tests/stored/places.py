"""Stored bytes, read by a schema alone. A place is a field, an alternative or an enum value."""

import msgspec

from scripts.stored_schema import options_of
from tests.stored.recorder import plain

_PYTHON_TYPES = {
    "none": type(None),
    "bool": bool,
    "int": int,
    "float": float | int,
    "str": str,
    "bytes": bytes,
    "enum": str | int,
    "list": list,
    "set": list,
    "tuple": list,
    "map": dict,
    "struct": dict,
}


def all_places(node, place=""):
    for label, option in options_of(node).items():
        here = f"{place}:{label}"
        yield here
        yield from (f"{here}={value}" for value in option.get("values", ()))
        for name, field in option.get("fields", {}).items():
            places = set(all_places(field, f"{here}.{name}"))
            if "omit_defaults" in option and "default" in field:
                # A default of None, or of an enum, is never written.
                default = field["default"]
                unwritten = "none" if default is None else f"enum={default}"
                places.discard(f"{here}.{name}:{unwritten}")
            yield from places
        for index, member in enumerate(option.get("members", ())):
            yield from all_places(member, f"{here}[{index}]")
        for part in option.keys() & {"keys", "items"}:
            yield from all_places(option[part], f"{here}[{part}]")


def walk(node, value, place=""):
    """Yields (place, node, value) for all that a value holds. Fails where it does not fit."""
    fitting = [each for each in options_of(node).items() if _fits(each[1], value)]
    assert fitting, f"{place} cannot be {value!r}"
    label, option = fitting[0]
    here = f"{place}:{label}"
    yield here, option, value
    if "values" in option:
        yield f"{here}={value}", option, value
    elif "fields" in option:
        for name, item in _fields(option, value, here).items():
            yield from walk(option["fields"][name], item, f"{here}.{name}")
    elif "members" in option:
        for index, (member, item) in enumerate(zip(option["members"], value, strict=True)):
            yield from walk(member, item, f"{here}[{index}]")
    elif "keys" in option:
        for key, item in value.items():
            yield from walk(option["keys"], key, f"{here}[keys]")
            yield from walk(option["items"], item, f"{here}[items]")
    elif "items" in option:
        for item in value:
            yield from walk(option["items"], item, f"{here}[items]")


def _fits(node, value):
    if not isinstance(value, list if "array_like" in node else _PYTHON_TYPES[node["type"]]):
        return False
    if "tag" in node:
        return node["tag"] == (value[0] if "array_like" in node else value.get(node["tag_field"]))
    return value in node.get("values", [value])


def _fields(node, value, place):
    if "array_like" in node:
        return dict(zip(node["fields"], value["tag" in node :], strict=True))
    fields = {name: item for name, item in value.items() if name != node.get("tag_field")}
    unknown = fields.keys() - node["fields"].keys()
    assert not unknown, f"{place} has no {unknown}"
    return fields


def in_order(node, data):
    """The bytes with each set sorted, since a set's order differs from process to process."""
    value = plain(data)
    sets = [part for _, option, part in walk(node, value) if option["type"] == "set"]
    if all(len(each) < 2 for each in sets):
        return data
    for each in sets:
        each.sort()
    return msgspec.msgpack.encode(value)
