"""Plays a script to the real JavaScript client, with nothing but `fetch` and the clock replaced."""

import base64

from dealerd.api.v1.updates_pb2 import TableMessage, TableSnapshot, TableUpdate
from tests.house.python_client import Judged
from tests.js.recording import as_json, message_as_json


class JavaScriptClient:
    def __init__(self, node):
        self._node = node

    def play(self, played):
        """All that came of a script in JSON. javascript-client.js says what both have."""
        return self._node("play", played)

    def judge(self, script):
        """The verdicts, in the order in which the client gives them."""
        return verdicts_in(self.play(script_as_json(script)))


def verdicts_in(outcome):
    return [Judged(int(h["number"]), h["status"], h["problem"]) for h in outcome["verdicts"]]


def script_as_json(script):
    """Its messages are shared with other scripts: copy it before changing one."""
    pinned = script.pinned_keys
    return {
        "watched": {"tableId": script.table_id},
        "playerId": script.player_id,
        "steps": [_step_as_json(step, script.table_id) for step in script.steps],
        "hands": {number: as_json(updates) for number, updates in script.hands.items()},
        **({} if pinned is None else {"dealerKeys": [key.hex() for key in pinned]}),
    }


def _step_as_json(step, table_id):
    if isinstance(step, TableUpdate | TableSnapshot):
        kind = "update" if isinstance(step, TableUpdate) else "snapshot"
        message = message_as_json(TableMessage(**{kind: step}))
        return {"message": message, "atMs": step.time.seconds * 1000 + step.time.nanos / 1e6}
    if isinstance(step, bytes):
        return {"cut": base64.b64encode(step).decode(), "tableId": table_id}
    method = f"TableService/{type(step).__name__.removesuffix('Request')}"
    return {"method": method, "request": as_json(step) | {"tableId": table_id}}
