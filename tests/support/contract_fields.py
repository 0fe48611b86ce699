"""Every field of a message, for tests that a field added later must not escape."""

from google.protobuf.descriptor import FieldDescriptor


def leaves(descriptor, above=()):
    """The path to each field that holds no message. Of a map, only its values count."""
    is_map = descriptor.GetOptions().map_entry
    for field in descriptor.fields[is_map:]:
        if field.message_type:
            yield from leaves(field.message_type, (*above, field))
        else:
            yield (*above, field)


def with_only(message, path, number):
    """The message with that field set. 1 and 2 give different values, and 1 is no default."""
    field, *below = path
    held = getattr(message, field.name)
    if not below and field.is_repeated:
        held.append(_value(field, number))
    elif not below:
        setattr(message, field.name, _value(field, number))
    elif field.message_type.GetOptions().map_entry:
        key, value = field.message_type.fields
        if value.message_type:
            with_only(held[_value(key, 2)], below[1:], number)
        else:
            held[_value(key, 2)] = _value(value, number)
    else:
        with_only(held.add() if field.is_repeated else held, below, number)
    return message


def _value(field, number):
    if field.type == FieldDescriptor.TYPE_STRING:
        return f"text{number}"
    return number == 1 if field.type == FieldDescriptor.TYPE_BOOL else number
