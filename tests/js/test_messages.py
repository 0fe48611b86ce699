"""The reader of the room's JSON knows the protos, and takes only what they would write."""

import pytest
from google.protobuf.descriptor import FieldDescriptor

from dealerd.api.v1.hands_pb2 import GetHandResponse
from dealerd.api.v1.table_service_pb2 import WatchResponse

SCALARS = {
    getattr(FieldDescriptor, f"TYPE_{name.upper()}"): name
    for name in ("bool", "bytes", "double", "int32", "int64", "string", "uint32", "uint64")
}
# Stakes are read as a map, so that one of a later release is noticed.
SPECIAL = {"Timestamp": "timestamp", "Stakes": "int64{}?"}


def schema_of_protos():
    messages, enums, one_ofs = {}, {}, []

    def type_of(field):
        if field.enum_type:
            assert [v.number for v in field.enum_type.values] == [
                *range(len(field.enum_type.values))
            ]
            enums[field.enum_type.name] = [value.name for value in field.enum_type.values]
            return field.enum_type.name
        if field.message_type:
            return SPECIAL.get(field.message_type.name) or reach(field.message_type)
        return SCALARS[field.type] + ("?" if field.has_presence else "")

    def describe(field):
        if field.message_type and field.message_type.GetOptions().map_entry:
            return type_of(field.message_type.fields_by_name["value"]) + "{}"
        return type_of(field) + ("[]" if field.is_repeated else "")

    def reach(message):
        if message.name not in messages:
            messages[message.name] = {field.json_name: describe(field) for field in message.fields}
            if any(len(one_of.fields) > 1 for one_of in message.oneofs):
                assert len(message.oneofs[0].fields) == len(message.fields)
                one_ofs.append(message.name)
        return message.name

    reach(WatchResponse.DESCRIPTOR)
    reach(GetHandResponse.DESCRIPTOR)
    return {"MESSAGES": messages, "ENUMS": enums, "ONE_OFS": sorted(one_ofs)}


def test_the_schema_is_that_of_the_protos(node):
    assert node("schema") == schema_of_protos(), "bring libs/js/src/messages/schema.js up to date"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Event", '{"handMucked": {"seat": 1}, "handShown": {"seat": 1}}'),
        ("Event", '{"handMucked": {"seat": 1}, "ofALaterRelease": {}}'),
        ("Event", '{"__proto__": {"handMucked": {"seat": 1}}}'),
        ("Event", '{"handMucked": null}'),
        ("Event", '{"handMucked": []}'),
        ("Acted", '{"seat": "1"}'),
        ("Acted", '{"seat": 1.5}'),
        ("Acted", '{"seat": -1}'),
        ("Acted", '{"seat": 4294967297}'),
        ("Acted", '{"seat": 0}'),
        ("Acted", '{"seat": -0}'),
        ("Acted", '{"amount": 1.0}'),
        ("Acted", '{"amount": "01"}'),
        ("Acted", '{"amount": "0x1"}'),
        ("Acted", '{"amount": "1\\n"}'),
        ("Acted", '{"amount": "0"}'),
        ("Acted", '{"amount": "18446744073709551617"}'),
        ("Acted", '{"kind": 1}'),
        ("Acted", '{"kind": "constructor"}'),
        ("Acted", '{"kind": "ACTION_KIND_UNSPECIFIED"}'),
        ("PotAwarded", '{"low": false}'),
        ("PotAwarded", '{"low": "false"}'),
        ("Opening", '{"salt": "AA"}'),
        ("Opening", '{"salt": "AB=="}'),
        ("Opening", '{"salt": "-_-_"}'),
        ("Opening", '{"salt": "AA ="}'),
        ("Card", '{"name": ["As"]}'),
        ("Card", '{"name": "\\ud800"}'),
        ("CardNames", '{"names": "As"}'),
        ("CardNames", '{"names": []}'),
        ("HandStarted", '{"options": {"__proto__": "on"}}'),
        ("HandStarted", '{"cutDeadline": "soon"}'),
    ],
)
def test_what_the_protos_would_not_write_is_refused(node, name, text):
    assert node("read", name, text).startswith("Refused data_loss: the room sent a malformed")


@pytest.mark.parametrize(
    ("name", "text", "read"),
    [
        ("Acted", '{"wager": "1", "later": [0], "seat": 1.0}', '{"seat":1,"wager":"1"}'),
        ("Event", '{"toString": {}}', "{}"),
        ("PlayerLeft", '{"cause": "LEAVE_CAUSE_LATER"}', '{"cause":"LEAVE_CAUSE_LATER"}'),
        ("PlayerLeft", '{"cause": 99}', '{"cause":"99"}'),
        ("Rake", '{"noFlopNoDrop": false}', '{"noFlopNoDrop":false}'),
        ("HandStarted", '{"options": {"b": "", "a": "1"}}', '{"options":{"a":"1","b":""}}'),
    ],
)
def test_a_message_has_one_form_and_may_be_of_a_later_release(node, name, text, read):
    assert node("read", name, text) == read
