"""An evening at a template with opening hours, under the faults of `scenario.py`."""

import asyncio
import contextlib
from collections import Counter
from random import Random

from msgspec.structs import replace

from dealerd.api.v1.tables_pb2 import TABLE_STATUS_OPEN, TableInfo
from dealerd.api.v1.updates_pb2 import TableUpdate
from dealerd.runtime.errors import Refused, Unavailable
from dealerd_services.table.play import commands, facts
from dealerd_services.table.play.config import Opening
from dealerd_services.table.play.state import Status
from dealerd_services.table.play.twin_ids import twin_id
from dealerd_services.table.refusals import TableNotFound
from dealerd_services.table.replica.twin_keeper import TwinKeeper
from tests.simulation import rewinds, scenario
from tests.simulation.clock import START, FakeTimeLoop, clock
from tests.simulation.people import Admin, Player
from tests.simulation.room import Room
from tests.support.club import told

TEMPLATE = "main"
TABLES = (TEMPLATE, twin_id(TEMPLATE, 2), twin_id(TEMPLATE, 3))
# The clock starts at 08:00, so the second minute is outside the hours.
OPENING = Opening(("Fri 07:00-08:01", "Fri 08:02-08:03"), "UTC", len(TABLES))
SECONDS = 150


class RoomWithTwins(Room):
    """Each replica has a keeper, also one that has lost its tables and does not know."""

    def __init__(self, *arguments):
        self._keepers = {}
        super().__init__(*arguments)

    def listed(self, table_ids=TABLES):
        rows = [self.database.tables[name].listing for name in table_ids if name in TABLES]
        return [TableInfo.FromString(row.info) for row in rows if row]

    async def send(self, table_id, command):
        outcome = await super().send(table_id, command)
        if isinstance(outcome, TableNotFound):
            raise outcome
        return outcome

    def _new_replica(self):
        replica = super()._new_replica()
        for crashed in [each for each in self._keepers if each.epoch is None]:
            self._keepers.pop(crashed).cancel()
        keeper = TwinKeeper(self.network.to(self).listed, self._ask)
        self._keepers[replica] = asyncio.create_task(keeper.run(replica.host))
        return replica

    async def _ask(self, table_id, command):
        outcome = await self._try(table_id, command) or Unavailable("no answer")
        if isinstance(outcome, Refused):
            raise outcome
        return outcome


class _Regular(Player):
    """Looks for a table with room whenever they have no seat, and stays away while none is open."""

    async def live(self, done):
        while not done.is_set():
            await asyncio.sleep(self.rng.uniform(0.5, 3))
            rows = [self.room.database.tables[name].listing for name in TABLES]
            rows = [row for row in rows if row and not row.closed]
            rows = [row for row in rows if self.name in row.seated] or [
                row for row in rows if row.seats_taken < row.seats
            ]
            if rows:
                self.table_id, self._sent = rows[0].table_id, []
                await self._stay(self.rng.uniform(2, 10))

    async def _stay(self, seconds):
        over = asyncio.Event()
        asyncio.get_running_loop().call_later(seconds, over.set)
        # A rewind may lose a twin altogether.
        with contextlib.suppress(TableNotFound):
            await super().live(over)


class _Owner(Admin):
    pauses = (4, 10)

    def decide(self, snapshot):
        signed = (*self.signed(), "why not")
        if snapshot.table.status == TABLE_STATUS_OPEN:
            is_closing = self.rng.random() < 0.1
            return commands.Close(*signed) if is_closing else super().decide(snapshot)
        return self.rng.choice(
            [commands.Reopen(*signed, keep_hours=True), commands.Resume(*signed)]
        )


def simulate_template(seed):
    """Gives some counts."""
    with asyncio.Runner(loop_factory=FakeTimeLoop) as runner:
        return runner.run(scenario._until_a_fault(_evening(Random(seed))))


async def _evening(rng):
    deposits = {f"p{number}": 5000 for number in range(5)}
    room, done = RoomWithTwins(rng, deposits, None), asyncio.Event()
    room.format = 2
    room.network.trouble = rng.choice([0, 0.02, 0.05])
    owner = _Owner(room, "admin", TEMPLATE)
    owner.config = replace(_heads_up(rng), name="Main", opening=OPENING)
    await owner.send(commands.Create(*owner.signed(), "", owner.config))
    # The standby can lose only the tables that it has heard of.
    room.listed()
    async with asyncio.TaskGroup() as tasks:
        faults = [tasks.create_task(lose()) for lose in (room.lose_owners, room.lose_databases)]
        for person in [owner, *(_Regular(room, name, TEMPLATE) for name in deposits)]:
            tasks.create_task(person.live(done))
        await asyncio.sleep(SECONDS)
        for fault in faults:
            fault.cancel()
        room.calm_down()
        done.set()
    await asyncio.sleep(START + 400 - clock())
    return _judge(room, deposits)


def _heads_up(rng):
    while (config := scenario.random_config(rng)).seats != 2:
        pass
    return config


def _judge(room, deposits):
    used = [name for name, table in room.database.tables.items() if table.listing]
    assert set(used) <= set(TABLES), "there are too many twins"
    counts, results = Counter(twins=len(used) - 1), Counter(deposits)
    rewinds.check_transaction_ids(room)
    for table_id in used:
        entries = room.database.tables[table_id].entries.items()
        journal = {n: room.sealer.open_entry(table_id, n, blob) for n, blob in entries}
        history = rewinds.whole_history(room, table_id)
        rewinds.check_nothing_comes_twice(history)
        scenario._check_answers(room, table_id, journal)
        counts += scenario._check_hands(room, table_id, _with_its_generation(journal), results)
        scenario.check_verdicts(room, table_id, history)
        kind = "template" if table_id == TEMPLATE else "twin"
        counts[f"reopened {kind}"] += _check_hours(journal)
        assert room.database.tables[table_id].listing.closed, "a table is open after its hours"
    held = {key[1]: amount for key, amount in room.ledger.balances.items() if key[0] == "player"}
    assert held == dict(results), "a balance is not its deposit plus its hands"
    return counts


def _with_its_generation(journal):
    """A twin that opens after a rewind numbers its hands as a table that went through it."""
    first = journal[min(journal)]
    [created] = told([TableUpdate.FromString(first.view.public)], "table_changed")
    return {0: replace(first, facts=[facts.GenerationBegan(created.generation)])} | journal


def _check_hours(journal):
    """Gives how often the table opened again."""
    statuses = [Status.OPEN]
    for entry in journal.values():
        seconds = entry.time - START
        for fact in entry.facts:
            if isinstance(fact, facts.StatusSet):
                assert fact.status is not statuses[-1], "a table opened or closed twice"
                statuses.append(fact.status)
            elif isinstance(fact, facts.HandBegan):
                # A hand's time is taken once the dealer has answered, which may take 3 s.
                assert not 64 < seconds < 120, "a hand began outside the hours"
                assert seconds < 184, "a hand began after the hours"
    return statuses[:-1].count(Status.CLOSED)
