"""Made-up values of a stored type, for the fields and alternatives that play seldom reaches."""

import itertools

from msgspec import inspect

_SEQUENCES = {
    inspect.ListType: list,
    inspect.VarTupleType: tuple,
    inspect.SetType: set,
    inspect.FrozenSetType: frozenset,
}


def filled_values(kind):
    """Between them they set every field, and take every alternative and enum value."""
    return _values(inspect.type_info(kind), itertools.count(5))


def _values(info, numbers):
    match info:
        case inspect.NoneType():
            return [None]
        case inspect.BoolType():
            return [True, False]
        case inspect.IntType():
            return [next(numbers)]
        case inspect.FloatType():
            return [next(numbers) + 0.5]
        case inspect.StrType():
            return [f"text {next(numbers)}"]
        case inspect.BytesType():
            return [f"bytes {next(numbers)}".encode()]
        case inspect.EnumType():
            return list(info.cls)
        case inspect.LiteralType():
            return list(info.values)
        case inspect.UnionType():
            return [value for option in info.types for value in _values(option, numbers)]
        case inspect.TupleType():
            return _rows([_values(member, numbers) for member in info.item_types])
        case inspect.DictType():
            columns = [_values(info.key_type, numbers), _values(info.value_type, numbers)]
            return [{key: value} for key, value in _rows(columns)]
        case inspect.StructType():
            return _structs(info, numbers)
        case _:
            return [_SEQUENCES[type(info)]([item]) for item in _values(info.item_type, numbers)]


def _rows(columns):
    """The fewest rows in which every value of every column occurs."""
    count = max(map(len, columns), default=1)
    return [tuple(column[row % len(column)] for column in columns) for row in range(count)]


def _structs(info, numbers):
    names = [field.name for field in info.fields]
    required = [field.name for field in info.fields if field.required]
    structs = []
    for row in _rows([_values(field.type, numbers) for field in info.fields]):
        fields = dict(zip(names, row, strict=True))
        plain = info.cls(**{name: fields[name] for name in required})
        try:
            structs.append(info.cls(**fields))
        except ValueError:
            # It checks its fields, as a ranking does. Real play has to supply those.
            structs.append(plain)
    return structs if required == names else [*structs, plain]
