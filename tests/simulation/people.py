"""Players and an admin who use every command."""

import asyncio
import itertools

from msgspec.structs import replace

from dealerd.api.v1.table_service_pb2 import ActRequest
from dealerd.api.v1.tables_pb2 import SEAT_STATUS_PLAYING, TABLE_STATUS_PAUSED
from dealerd.api.v1.updates_pb2 import TableSnapshot
from dealerd.client.bots import choose_action
from dealerd.fairness import seal_cut
from dealerd.runtime.errors import Refused
from dealerd_services.table.api.requests import act_from
from dealerd_services.table.play import commands
from dealerd_services.table.play.facts import PreAction
from dealerd_services.table.play.state import Preferences
from tests.simulation.clock import clock


class Person:
    def __init__(self, room, name, table_id):
        self.room, self.rng, self.name, self.table_id = room, room.rng, name, table_id
        self._numbers = itertools.count()
        self._sent = []

    async def live(self, done):
        while not done.is_set():
            await asyncio.sleep(self.rng.uniform(*self.pauses))
            if self.room.web.cut_off_since(clock(), self.name):
                continue
            looked = await self.room.send(self.table_id, commands.Look((self.name,)))
            if command := self.decide(TableSnapshot.FromString(looked.snapshot)):
                await self.send(command)
            if self._sent and self.rng.random() < 0.05:
                await self.send(self.rng.choice(self._sent))

    async def send(self, command):
        outcome = await self.room.send(self.table_id, command)
        if isinstance(command, commands.Identified):
            self._sent.append(command)
        elif isinstance(command, commands.AuditSeats) and not isinstance(outcome, Refused):
            # A stale owner does not know that it is one, so only the present one's word counts.
            assert not self.room.has_one_owner or not outcome.problems, outcome.problems
        return outcome

    def signed(self):
        return self.name, f"{self.table_id}-{next(self._numbers)}"


class Player(Person):
    pauses = (0.02, 0.5)

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self._cuts = {}

    async def send(self, command):
        if not isinstance(command, commands.Sit) or self.rng.random() < 0.8:
            return await super().send(command)
        outcome, _ = await asyncio.gather(super().send(command), self._think_better())
        return outcome

    async def _think_better(self):
        await asyncio.sleep(self.rng.uniform(0, 0.1))
        await super().send(commands.Leave(*self.signed()))

    def decide(self, snapshot):
        rng, config = self.rng, snapshot.table.config
        seat = next((each for each in snapshot.seats if each.player_id == self.name), None)
        amount = rng.randint(config.min_buy_in - 5, config.max_buy_in)
        if seat is None or seat.HasField("held_until"):
            if seat is None and len(snapshot.seats) == config.seats:
                return rng.choice(
                    [commands.JoinWaitlist(*self.signed(), self.name)] * 3
                    + [commands.LeaveWaitlist(*self.signed())]
                )
            return commands.Sit(
                *self.signed(),
                self.name,
                amount,
                rng.choice([0, 0, 1, 2]),
                self._preferences(),
                self._seal(),
            )
        stated = next(
            (each for each in snapshot.hand.start.statement.seats if each.seat == seat.seat), None
        )
        if snapshot.hand.cutting and stated and (cut := self._cuts.pop(stated.sealed_cut, None)):
            return commands.Cut(self.name, snapshot.hand.start.number, cut, self._seal())
        prompt = snapshot.private[0].prompt
        if prompt.id and rng.random() < 0.9:
            request = ActRequest(
                request_id=self.signed()[1], prompt_id=prompt.id, action=choose_action(prompt, rng)
            )
            return act_from(request, self.name)
        if (seat.status != SEAT_STATUS_PLAYING or not seat.stack) and rng.random() < 0.3:
            return rng.choice(
                [commands.SitIn(*self.signed()), commands.AddChips(*self.signed(), amount)]
            )
        others = [
            commands.AddChips(*self.signed(), rng.randint(1, 60)),
            commands.Leave(*self.signed(), rng.random() < 0.5),
            commands.SitOut(*self.signed()),
            commands.SetPreferences(*self.signed(), self._preferences()),
            commands.ActInAdvance(
                *self.signed(),
                snapshot.sequence,
                rng.choice([None, PreAction(None), PreAction(0), PreAction(10)]),
                rng.random() < 0.8,
            ),
            commands.ShowCards(*self.signed(), snapshot.hand.start.number),
        ]
        return rng.choice(others) if rng.random() < 0.07 else None

    def _preferences(self):
        return Preferences(
            *(self.rng.random() < 0.3 for _ in range(3)), self.rng.choice([0, 0, 150])
        )

    def _seal(self):
        cut = self.rng.randbytes(32)
        sealed = seal_cut(self.table_id, self.name, cut)
        self._cuts[sealed] = cut
        return sealed


class Admin(Person):
    pauses = (1, 4)
    config = None

    def decide(self, snapshot):
        rng, signed = self.rng, (*self.signed(), "why not")
        if snapshot.table.status == TABLE_STATUS_PAUSED:
            return commands.Resume(*signed)
        return rng.choice(
            [
                *[commands.AuditSeats()] * 3,
                commands.Void(*signed, snapshot.hand.start.number),
                commands.Kick(
                    *signed, rng.choice([each.player_id for each in snapshot.seats] or ["nobody"])
                ),
                commands.Pause(*signed),
                commands.Invite(*signed, "friend", rng.random() < 0.5),
                commands.Update(*signed, replace(self.config, max_buy_in=rng.choice([200, 300]))),
            ]
        )
