"""Describes the public Python API. `make release` stores that, and later versions must honour it.

A description maps each dotted name to what a program may rely on. `Hand.players->stack` is a
member of what `Hand.players` gives, for classes that are not exported themselves.
"""

import ast
import enum
import importlib
import inspect
import json
import typing
from functools import cached_property
from importlib import metadata
from pathlib import Path

MODULES = (
    "dealerd.client",
    "dealerd.poker",
    "dealerd.poker.actions",
    "dealerd.poker.events",
    "dealerd.poker.waits",
    "dealerd.poker.ranking",
    "dealerd.poker.tournament",
    "dealerd.fairness",
    "dealerd.formats.phh",
    "dealerd.formats.proofs",
    "dealerd.formats.proof_files",
    "dealerd.formats.receipt_files",
    "dealerd.formats.story",
    "dealerd.formats.deal_messages",
    "dealerd.formats.game_messages",
)
# Only the client makes these, from its private parts.
NOT_CONSTRUCTED = ("dealerd.client.Player", "dealerd.client.Table")


def exports(module):
    """The names in `__all__` that are not modules; without one, those that the module defines."""
    if hasattr(module, "__all__"):
        return [name for name in module.__all__ if not inspect.ismodule(getattr(module, name))]
    names = []
    for node in ast.parse(inspect.getsource(module)).body:
        match node:
            case ast.ClassDef(name=name) | ast.FunctionDef(name=name):
                names.append(name)
            case ast.Assign(targets=[ast.Name(name)]) | ast.AnnAssign(target=ast.Name(name)):
                names.append(name)
    return [name for name in names if not name.startswith("_")]


def describe(modules):
    exported = {
        f"{module.__name__}.{name}": getattr(module, name)
        for module in modules
        for name in exports(module)
    }
    classes = {value: path for path, value in exported.items() if inspect.isclass(value)}
    description = {}

    def add(path, value, hint, above):
        description[path] = _facts(path, value, classes)
        for given in _classes_in(hint or _result_hint(value)):
            if _is_ours(given) and given not in classes and given not in above:
                add_members(f"{path}->", given, {*above, given})

    def add_members(prefix, owner, above):
        hints = _hints(owner)
        for name, member in _members(owner).items():
            add(prefix + name, member, hints.get(name), above)

    for path, value in exported.items():
        add(path, value, None, set())
        if inspect.isclass(value):
            add_members(f"{path}.", value, set())
    return dict(sorted(description.items()))


def _facts(path, value, classes):
    if isinstance(value, enum.Enum):
        return {"value": repr(value.value)}
    if inspect.isfunction(value):
        return {"async": inspect.iscoroutinefunction(value), "parameters": _parameters(value)}
    if not inspect.isclass(value):
        return {}
    bases = [base for base in value.__mro__[1:-1] if base in classes or _is_builtin(base)]
    facts = {"bases": [base.__name__ for base in bases]}
    inherits_builtin = any(map(_is_builtin, bases)) and not inspect.isfunction(value.__init__)
    if not (path in NOT_CONSTRUCTED or inherits_builtin or issubclass(value, enum.Enum)):
        facts["parameters"] = _parameters(value)
    return facts


def _parameters(function):
    """Each as its name, its kind and its default, which is None where it is required."""
    return [
        [each.name, each.kind.name, None if each.default is each.empty else _shown(each.default)]
        for each in inspect.signature(function).parameters.values()
    ]


def _shown(default):
    """The text of anything else may change harmlessly, as when its class gains a field."""
    if isinstance(default, enum.Enum):
        return default.name
    return repr(default) if isinstance(default, int | float | str | bytes | None) else "..."


def _members(owner):
    """Methods, properties, fields, and the attributes that `__init__` sets."""
    members = {}
    for each in filter(_is_ours, reversed(owner.__mro__)):
        members |= dict.fromkeys(inspect.get_annotations(each))
        if "__init__" in vars(each):
            members |= dict.fromkeys(_set_on_self(each))
        members |= {name: getattr(value, "__func__", value) for name, value in vars(each).items()}
    if issubclass(owner, enum.Enum):
        members |= owner.__members__
    return {
        name: member
        for name, member in members.items()
        if not name.startswith("_") or name in ("__aenter__", "__aexit__")
    }


def _set_on_self(owner):
    for node in ast.walk(ast.parse(inspect.getsource(owner))):
        match node:
            case ast.Attribute(value=ast.Name("self"), attr=name, ctx=ast.Store()):
                yield name


def _result_hint(value):
    if isinstance(value, property):
        value = value.fget
    elif isinstance(value, cached_property):
        value = value.func
    return _hints(value).get("return") if inspect.isfunction(value) else None


def _hints(value):
    try:
        return typing.get_type_hints(value)
    except (NameError, AttributeError):
        return {}  # gRPC's typed stubs exist only for the type checker.


def _classes_in(hint):
    if inspect.isclass(hint):
        yield hint
    for argument in typing.get_args(hint):
        yield from _classes_in(argument)


def _is_builtin(owner):
    return owner.__module__ == "builtins"


def _is_ours(owner):
    """The generated messages are left to `buf breaking`."""
    module = owner.__module__
    return module.startswith("dealerd.") and not module.startswith("dealerd.api.")


def store():
    description = describe([importlib.import_module(name) for name in MODULES])
    lines = [f"{json.dumps(name)}: {json.dumps(facts)}" for name, facts in description.items()]
    path = Path(__file__).with_name(f"api-{metadata.version('dealerd')}.json")
    with path.open("x") as file:
        file.write("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    store()
