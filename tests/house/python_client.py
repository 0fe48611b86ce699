"""Plays a script to the real Python client, with nothing but its connection replaced."""

import asyncio
from functools import partial
from types import SimpleNamespace
from typing import NamedTuple
from unittest.mock import patch

from dealerd.api.v1.hands_pb2 import GetHandResponse
from dealerd.api.v1.prompts_pb2 import Prompt
from dealerd.api.v1.table_service_pb2 import ActRequest
from dealerd.api.v1.updates_pb2 import TableMessage, TableSnapshot, TableUpdate
from dealerd.client import NotFound, Table
from dealerd.client.calls import Connection
from dealerd.client.checking.keys import DealerKeys
from dealerd.client.checking.witness import Witness
from dealerd.client.feeds import TableFeeds


class Judged(NamedTuple):
    number: int
    verdict: str
    problem: str


class _Channel:
    def __init__(self, script):
        self._hands = script.hands

    def unary_unary(self, path, **codecs):
        async def get_hand(request, **options):
            if request.number not in self._hands:
                raise NotFound("there is no such hand")
            return GetHandResponse(updates=self._hands[request.number])

        return get_hand


class _Stream:
    def __init__(self, *_):
        pass

    async def attach(self, token):
        pass

    def send(self, command, outcome, **options):
        pass

    def call(self, command):
        answer = asyncio.get_running_loop().create_future()
        answer.set_result(0)
        return answer


class _Token(SimpleNamespace):
    async def metadata(self):
        return ()


def judge_in_python(script, fetches_last=False):
    """The verdicts, in the order in which the client gives them."""
    return asyncio.run(_judge(script, fetches_last))


async def _judge(script, fetches_last):
    now = 0
    connection = Connection("", _Channel(script), 0, True, True, DealerKeys(script.pinned_keys))
    memory = connection.memory_of(script.table_id, script.player_id)
    token = _Token(subject=script.player_id)
    judged = []
    with (
        patch("dealerd.client.feeds.ReconnectingStream", _Stream),
        patch("dealerd.client.viewer.Witness", partial(Witness, clock=lambda: now)),
    ):
        feeds = TableFeeds(connection, token)
        viewer = await feeds.new_viewer(token)
        table = Table(viewer)
        table.on_hand(lambda h: judged.append(Judged(h.summary.number, h.verdict, h.problem)))
        watching = asyncio.create_task(feeds.watch(viewer, script.table_id))
        await asyncio.sleep(0)
        for step in script.steps:
            if isinstance(step, TableUpdate | TableSnapshot):
                now = step.time.seconds + step.time.nanos / 1e9
                _receive(feeds, step)
            elif isinstance(step, bytes):
                with patch("secrets.token_bytes", return_value=step):
                    memory.cuts.seal()
            elif isinstance(step, ActRequest):
                table.act(step.action, Prompt(id=step.prompt_id))
            else:
                memory.note_sent(step)
            if connection._tasks and (step is script.steps[-1] or not fetches_last):
                await asyncio.gather(*connection._tasks)
        await asyncio.gather(watching, return_exceptions=True)
    return judged


def _receive(feeds, step):
    kind = "update" if isinstance(step, TableUpdate) else "snapshot"
    try:
        feeds.receive(TableMessage(**{kind: step}))
    except (KeyError, ValueError) as error:  # What cannot be shown. The stream ends its watches so.
        feeds.fail(error)
