import asyncio
from random import Random

import pytest

from dealerd.poker import actions, stakes_of_size
from dealerd_services.table.play import commands, facts
from dealerd_services.table.play.config import Config, Timing
from tests.simulation.clock import FakeTimeLoop
from tests.simulation.room import Replica, Room


async def ask(replica, command):
    reply = asyncio.get_running_loop().create_future()
    replica.host.post("t", command, reply.set_result)
    return await reply


@pytest.mark.parametrize(
    "command",
    [
        commands.Act("ann", "r", facts.prompt_id_for(9, 1), actions.Check()),
        commands.Cut("ann", 1, bytes(32), b""),
    ],
    ids=["act", "cut"],
)
def test_an_owner_that_is_behind_the_journal_refuses_nothing_for_good(command):
    async def reasons():
        room = Room(Random(0), {}, None)
        [stale] = room.replicas
        config = Config(
            "", "holdem", None, stakes_of_size("holdem", None, 10), (), 2, Timing(), "PLAY"
        )
        await ask(stale, commands.Create("admin", "create", "", config))
        owner = Replica(room, stale.epoch + 1)
        await ask(owner, commands.Pause("admin", "pause", ""))
        return [(await ask(each, command)).reason == "TABLE_MOVING" for each in (stale, owner)]

    with asyncio.Runner(loop_factory=FakeTimeLoop) as runner:
        assert runner.run(reasons()) == [True, False]
