"""Prints the schema of all that the services store, by stored names only.

With --check, fails if today's code would misread, or write otherwise, what a release stored.
"""

import functools
import importlib
import pkgutil
import sys
from pathlib import Path

import msgspec
import yaml
from msgspec import inspect

from dealerd.runtime.errors import Refused
from dealerd.runtime.stored import Codec

RELEASES = Path(__file__).parent.parent / "tests/stored"
PACKAGES = ("dealerd.runtime", "dealerd_services")

_SCALARS = {
    inspect.NoneType: "none",
    inspect.BoolType: "bool",
    inspect.IntType: "int",
    inspect.FloatType: "float",
    inspect.StrType: "str",
    inspect.BytesType: "bytes",
}
_COLLECTIONS = {
    inspect.ListType: "list",
    inspect.VarTupleType: "list",
    inspect.SetType: "set",
    inspect.FrozenSetType: "set",
}
_LIMITS = ("gt", "ge", "lt", "le", "multiple_of", "min_length", "max_length", "pattern")
# Each of these decides which bytes are written, or how they are read.
_TYPE_SETTINGS = ("tag_field", "array_like", "omit_defaults", *_LIMITS)
_FIELD_SETTINGS = ("default", "unset", "factory")
# msgspec picks a map's header by the fields that a struct has, and not by those that it writes.
_MOST_UNDER_SHORT_HEADER = 15


class BadDeclaration(Exception):
    """A stored type whose bytes the schema cannot vouch for."""


def _declared():
    """Every module-level value of the packages that store."""
    for package in map(importlib.import_module, PACKAGES):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not module.name.endswith("__main__"):
                yield from list(vars(importlib.import_module(module.name)).values())


def find_codecs():
    codecs = {}
    for value in _declared():
        if isinstance(value, Codec) and codecs.setdefault(value.name, value) is not value:
            raise BadDeclaration(f'two codecs are called "{value.name}": give each its own name')
    return dict(sorted(codecs.items()))


def find_refusals():
    return {
        value for value in _declared() if isinstance(value, type) and issubclass(value, Refused)
    }


def schema_of(codecs, refusals):
    kinds = {
        codec.name: {"format": codec.format, "value": describe(inspect.type_info(codec.type))}
        for codec in codecs
    }
    return {"kinds": kinds, "refusal reasons": sorted({each.reason for each in refusals})}


def describe(info):
    """The stored form of a type, given as `msgspec.inspect` sees it."""
    kind = type(info)
    if kind in _SCALARS:
        return {"type": _SCALARS[kind], **_limits(info)}
    if kind in _COLLECTIONS:
        return {"type": _COLLECTIONS[kind], **_limits(info), "items": describe(info.item_type)}
    if kind is inspect.TupleType:
        return {"type": "tuple", "members": [describe(each) for each in info.item_types]}
    if kind is inspect.DictType:
        parts = {"keys": describe(info.key_type), "items": describe(info.value_type)}
        return {"type": "map", **_limits(info), **parts}
    if kind is inspect.EnumType:
        _check_members(info.cls)
        return {"type": "enum", "values": sorted(member.value for member in info.cls)}
    if kind is inspect.LiteralType:
        return {"type": "enum", "values": sorted(info.values)}
    if kind is inspect.UnionType:
        return {"type": "union", "options": sorted(map(describe, info.types), key=label)}
    if kind is inspect.StructType:
        return _describe_struct(info)
    raise BadDeclaration(f"{info} is stored, and has no schema: use a plain type or a struct")


def _limits(info):
    return {name: limit for name in _LIMITS if (limit := getattr(info, name, None)) is not None}


def _check_declaration(info):
    name = f"{info.cls.__module__}.{info.cls.__qualname__}"
    if not info.forbid_unknown_fields:
        raise BadDeclaration(
            f"{name} is stored, and would drop a newer version's fields: derive it from Stored,"
            " or give it forbid_unknown_fields=True"
        )
    # Under another name, a struct keeps its tag only if that is a literal.
    if msgspec.defstruct("Renamed", [], bases=(info.cls,)).__struct_config__.tag != info.tag:
        raise BadDeclaration(f'{name} is stored under its class name: give it tag="{info.tag}"')


def _check_members(enum):
    """Only values are stored, so two members that swap theirs would otherwise pass."""
    for member in enum:
        namesake = enum.__members__.get(str(member.value).upper().replace("-", "_"), member)
        if namesake is not member:
            raise BadDeclaration(
                f"{enum.__qualname__}.{member.name} is stored as {member.value!r}, which is another"
                " member's name: give each its released value"
            )


def _describe_struct(info):
    _check_declaration(info)
    node = {"type": "struct"}
    if info.tag is not None:
        node |= {"tag": info.tag, "tag_field": info.tag_field}
    if info.array_like:
        node["array_like"] = True
    if info.cls.__struct_config__.omit_defaults:
        node["omit_defaults"] = True
    node["fields"] = {field.encode_name: _describe_field(field) for field in info.fields}
    return node


def _describe_field(field):
    node = describe(field.type)
    if field.default is not msgspec.NODEFAULT:
        node["default"] = _plain(field.default)
    elif field.default_factory is not msgspec.NODEFAULT:
        node["default"] = _plain(field.default_factory())
        # omit_defaults knows the results of these three, and writes those of any other.
        if field.default_factory not in (list, set, dict):
            node["factory"] = True
    elif not field.required:
        node["unset"] = True
    return node


def _plain(value):
    return msgspec.msgpack.decode(msgspec.msgpack.encode(value))


def label(node):
    """What tells a type from the others in a union."""
    return f"<{node['tag']}>" if "tag" in node else node["type"]


def options_of(node):
    """A type's alternatives, by label. One that is no union has one."""
    return {label(option): option for option in node.get("options", [node])}


def breaks(released, today):
    """A message for each way in which today's schema breaks a released one."""
    for name, old in released["kinds"].items():
        new = today["kinds"].get(name)
        if new is None:
            yield f'"{name}" has no codec any more: keep one, so that what was stored can be read'
        elif new["format"] < old["format"]:
            yield f'"{name}" was released at format {old["format"]}: a format never goes down'
        else:
            comparison = _Comparison(old["format"], new["format"])
            for place, problem in comparison.of(old["value"], new["value"], ""):
                yield f'"{name}" at {place or "its top"}: {problem}'
    for reason in released["refusal reasons"]:
        if reason not in today["refusal reasons"]:
            yield (
                f"the refusal reason {reason} is gone, and stored answers hold it: a reason comes"
                " from its class's name, so keep that"
            )


class _Comparison:
    """Of one kind. Each method yields pairs of a place and what is wrong there."""

    def __init__(self, old_format, new_format):
        self._old_format = old_format
        self._may_add = new_format > old_format

    def of(self, old, new, place):
        yield from self._settings(old, new, place, _FIELD_SETTINGS)
        if "options" in old or "options" in new:
            yield from self._options(options_of(old), options_of(new), place)
        elif label(old) != label(new):
            yield place, f"was {label(old)} and is {label(new)}: keep the released type and tag"
        else:
            yield from self._parts(old, new, place)

    def _settings(self, old, new, place, names):
        for name in names:
            # By their text, since 20 and 20.0 are equal and have different bytes.
            was, now = (repr(node[name]) if name in node else "not set" for node in (old, new))
            if was != now:
                yield place, f"{name} was {was} and is {now}: change it back, as bytes rest on it"

    def _options(self, old, new, place):
        for name, option in old.items():
            here = place + name if "tag" in option else place
            if name in new:
                yield from self._parts(option, new[name], here)
            else:
                yield place, f"can no longer be {name}: keep the released type and tag"
        for name in sorted(new.keys() - old.keys()):
            yield from self._addition(place, f"the alternative {name}")

    def _parts(self, old, new, place):
        yield from self._settings(old, new, place, _TYPE_SETTINGS)
        if "keys" in old:
            yield from self.of(old["keys"], new["keys"], f"{place}[key]")
        if "items" in old:
            yield from self.of(old["items"], new["items"], f"{place}[]")
        if "members" in old:
            yield from self._members(old["members"], new["members"], place)
        if "values" in old:
            yield from self._values(old["values"], new["values"], place)
        if "fields" in old:
            yield from self._fields(old, new, place)

    def _members(self, old, new, place):
        if len(old) != len(new):
            yield place, f"had {len(old)} members and has {len(new)}: keep the released tuple"
        for index, (was, now) in enumerate(zip(old, new, strict=False)):
            yield from self.of(was, now, f"{place}[{index}]")

    def _values(self, old, new, place):
        for value in old:
            if value not in new:
                yield place, f"the value {value!r} is gone: keep it, under any member's name"
        for value in new:
            if value not in old:
                yield from self._addition(place, f"the value {value!r}")

    def _fields(self, old_struct, new_struct, place):
        old, new = old_struct["fields"], new_struct["fields"]
        for name, field in old.items():
            if name in new:
                yield from self.of(field, new[name], f"{place}.{name}")
            else:
                cure = f'keep it, or rename only the attribute, with field(name="{name}")'
                yield f"{place}.{name}", f"the field is gone: {cure}"
        order = [name for name in old if name in new]
        if order != [name for name in new if name in old]:
            yield place, f"the fields have changed order: keep {', '.join(order)}"
        for name, field in new.items():
            if name not in old:
                yield from self._new_field(new_struct, field, f"{place}.{name}")
        if len(old) <= _MOST_UNDER_SHORT_HEADER - ("tag" in old_struct) < len(new):
            cure = "nest the new fields in one"
            yield place, f"a 16th field gives a longer header, which changes digests: {cure}"

    def _new_field(self, struct, field, place):
        yield from self._addition(place, "the field")
        omitted = "omit_defaults" in struct and "default" in field and "factory" not in field
        if "array_like" in struct:
            yield place, "an array_like struct cannot grow: put the new field elsewhere"
        elif not (omitted or "unset" in field):
            cure = "give it the default UNSET, or any constant default under omit_defaults"
            yield place, f"the new field is always written, which changes bytes and digests: {cure}"

    def _addition(self, place, what):
        if not self._may_add:
            cure = f"raise the codec's format above {self._old_format}"
            yield place, f"{what} is new, and a released reader does not know it: {cure}"


def dump(schema):
    return yaml.dump(schema, Dumper=yaml.CSafeDumper, sort_keys=False, default_flow_style=None)


def parse(text):
    return yaml.load(text, Loader=yaml.CSafeLoader)


@functools.cache
def load(path):
    return parse(path.read_text())


def released_schemas():
    return sorted(RELEASES.glob("schema-*.yaml"))


def current_schema():
    return schema_of(find_codecs().values(), find_refusals())


def main():
    try:
        today = current_schema()
    except BadDeclaration as error:
        sys.exit(str(error))
    if "--check" not in sys.argv:
        print(dump(today), end="")
        return
    problems = [
        f"{path.name}: {problem}"
        for path in released_schemas()
        for problem in breaks(load(path), today)
    ]
    if problems:
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()
