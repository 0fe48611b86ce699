"""What a table in memory sends its viewers, and what the Python client makes of it."""

import dataclasses
import functools
from datetime import datetime
from types import SimpleNamespace

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message
from pydantic.alias_generators import to_camel

from dealerd.api.v1.tables_pb2 import SeatStatus
from dealerd.api.v1.updates_pb2 import TableMessage, TableSnapshot, TableUpdate
from dealerd.client.checking.memory import TableMemory
from dealerd.client.feeds import TableFeeds
from dealerd.client.viewer import Viewer
from dealerd_services.table.play import commands
from tests.support.memory_table import MemoryTable

PLAYER, SPECTATOR = VIEWERS = ("p1", "spectator")


class RecordingTable(MemoryTable):
    """Asks for each viewer's snapshot whenever it has sent an update."""

    def __init__(self, *game, **options):
        self.snapshots = {viewer: {} for viewer in VIEWERS}
        """By viewer and sequence number."""
        super().__init__(*game, **options)

    def receive(self, view):
        for viewer in VIEWERS:
            keep = functools.partial(self._keep, viewer)
            self.post(commands.Look((viewer,)), keep)
        super().receive(view)

    def _keep(self, viewer, answer):
        snapshot = TableSnapshot.FromString(answer.snapshot)
        self.snapshots[viewer][snapshot.sequence] = snapshot

    def stream(self, viewer, snapshot_every=None):
        """The first snapshot and each update after it. A snapshot may stand in for some."""
        snapshots = self.snapshots[viewer]
        first = min(snapshots)
        messages = [TableMessage(snapshot=snapshots[first])]
        for update in self.updates(viewer, after=first):
            due = snapshot_every and update.sequence % snapshot_every == 0
            if due and update.sequence in snapshots:
                messages.append(TableMessage(snapshot=snapshots[update.sequence]))
            else:
                messages.append(TableMessage(update=update))
        return messages

    def stream_event_by_event(self):
        """A spectator's stream with one event an update, so that a hand's end hides no mistake."""
        first, *rest = self.stream(SPECTATOR)
        events = (event for message in rest for event in message.update.events)
        updates = (
            TableUpdate(table_id=self.id, sequence=sequence, events=[event])
            for sequence, event in enumerate(events, first.snapshot.sequence + 1)
        )
        return [first, *(TableMessage(update=update) for update in updates)]


def reduce_in_python(player_id, messages):
    """Sends the client's own reducer these messages, and gives what it has after each."""
    connection = SimpleNamespace(cut=False, verify=False, memory_of=TableMemory)
    token = SimpleNamespace(subject=player_id)
    feeds = TableFeeds(connection, token)
    viewer = Viewer(connection, None, token, release=lambda _: None)
    feed = feeds._place(viewer, MemoryTable.id)
    states = []
    for message in messages:
        feeds.receive(message)
        open_prompts = {turn.prompt_id for turn in feed.state.turns}
        prompt = viewer.last_prompt
        own = {
            "cards": viewer.holding,
            "prompt": prompt if prompt and prompt.id in open_prompts else None,
            "preferences": viewer.preferences,
            "advance_action": viewer.advance_action,
            "hand_updates": [update.sequence for update in feed.hand],
        }
        states.append(_fields_as_json(vars(feed.state) | own))
    return states


def message_as_json(message):
    """As `MessageToDict`, which is slow, so the updates in a snapshot come from the cache too."""
    if message.HasField("update"):
        return {"update": as_json(message.update)}
    snapshot = TableSnapshot()
    snapshot.CopyFrom(message.snapshot)
    if not snapshot.HasField("hand"):
        return {"snapshot": as_json(snapshot)}
    snapshot.hand.ClearField("updates")
    converted = MessageToDict(snapshot)
    converted["hand"]["updates"] = as_json(message.snapshot.hand.updates)
    return {"snapshot": converted}


def as_json(value):
    """A copy as plain JSON, in the form that reducers.js gives."""
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, Message):
        return _convert(type(value), value.SerializeToString())
    if isinstance(value, datetime):
        return int(value.timestamp())
    if isinstance(value, dict):
        return {str(key): as_json(item) for key, item in value.items()}
    if dataclasses.is_dataclass(value):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return _fields_as_json(fields | {"status": SeatStatus.Name(value.status)})
    return [as_json(item) for item in value]


def _fields_as_json(fields):
    return {_camel(name): as_json(value) for name, value in fields.items()}


_camel = functools.cache(to_camel)


@functools.lru_cache(maxsize=1024)
def _convert(kind, serialized):
    return MessageToDict(kind.FromString(serialized))
