"""Gets a command to its table's owner, wherever that is, and tries again while a table moves."""

import asyncio
import contextlib
from functools import partial
from typing import Final

from dealerd.runtime import tracing
from dealerd.runtime.bus import Bus
from dealerd.runtime.errors import Refused, Unavailable
from dealerd.runtime.incarnation_fence import check_incarnation
from dealerd.runtime.keys import Keyring, SealBroken
from dealerd.runtime.logs import request_id
from dealerd.runtime.stored import Codec, Stored, Unreadable
from dealerd_services.table import formats
from dealerd_services.table.play.answers import Answer, Outcome, Reply
from dealerd_services.table.play.commands import Command, SessionCommand
from dealerd_services.table.refusals import MOVING, TableBusy, TableMoving
from dealerd_services.table.replica.host import Host
from dealerd_services.table.replica.leases import Leases
from dealerd_services.table.replica.messaging import SealedChannel, replica_subject
from dealerd_services.table.store.answers import decode_outcome, encode_outcome
from dealerd_services.table.store.rows import shard_of

_PATIENCE_SECONDS: Final = 10
# Every command is safe to repeat, so an owner that may be dead is not waited for long.
_ATTEMPT_SECONDS: Final = 2
_PAUSE_SECONDS: Final = 0.05
_MOST_UNDER_WAY: Final = 20_000


class ForwardedCommand(Stored, frozen=True, gc=False):
    table_id: str
    command: Command
    request_id: str


FORWARDED_COMMAND: Final = Codec[ForwardedCommand](
    "forwarded command", ForwardedCommand, format=formats.NEWEST
)


class Router:
    def __init__(self, host: Host, leases: Leases, bus: Bus, keyring: Keyring) -> None:
        self._host = host
        self._leases = leases
        self._bus = bus
        self._channel = SealedChannel(bus, keyring)
        self._under_way: set[asyncio.Task[None]] = set()

    @property
    def format(self) -> int:
        """The room's. A command may use nothing newer, since its table's owner may be older."""
        return self._leases.format

    @property
    def incarnation(self) -> int:
        return self._leases.incarnation

    def submit(self, table_id: str, command: Command, reply: Reply) -> None:
        """`reply` is called once. For a table of our own this costs no task."""

        def first_reply(outcome: Outcome) -> None:
            if isinstance(outcome, TableMoving):
                self._pursue(table_id, command, reply)
            else:
                reply(outcome)

        self._host.post(table_id, command, first_reply)

    async def ask(self, table_id: str, command: Command, incarnation: int | None = None) -> Answer:
        """Raises the table's refusal, or `Unavailable` if the outcome is unknown.

        With an `incarnation`, the command reaches no table that was loaded in another.
        """
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                while True:
                    check_incarnation(incarnation, self._leases.incarnation)
                    with contextlib.suppress(TableMoving):
                        return await self._attempt(table_id, command)
                    await asyncio.sleep(_PAUSE_SECONDS)
        except TimeoutError:
            raise Unavailable(
                f"the table {table_id} has not answered: repeat the call in a moment"
            ) from None

    async def serve(self) -> None:
        """Take other replicas' commands, under whichever id this one has."""
        while True:
            replica_id = self._leases.id
            handler = self._channel.answering(FORWARDED_COMMAND, partial(self._answer, replica_id))
            subscription = await self._bus.subscribe(replica_subject(replica_id or "-"), handler)
            while self._leases.id == replica_id:
                await self._leases.next_tick()
            with contextlib.suppress(Exception):
                await subscription.unsubscribe()

    async def aclose(self) -> None:
        for task in self._under_way:
            task.cancel()
        await asyncio.gather(*self._under_way, return_exceptions=True)

    def _pursue(self, table_id: str, command: Command, reply: Reply) -> None:
        async def pursue() -> None:
            try:
                reply(await self.ask(table_id, command))
            except Refused as refused:
                reply(refused)

        if len(self._under_way) >= _MOST_UNDER_WAY:
            reply(TableBusy("too many commands are under way: repeat the call in a moment"))
            return
        task = asyncio.create_task(pursue())
        self._under_way.add(task)
        task.add_done_callback(self._under_way.discard)

    async def _attempt(self, table_id: str, command: Command) -> Answer:
        owner = self._leases.owners[shard_of(table_id)]
        if owner is None or owner == self._leases.id:
            outcome = await self._ask_here(table_id, command)
        else:
            outcome = await self._forward(owner, table_id, command)
        if isinstance(outcome, Refused):
            raise TableMoving(MOVING) if outcome.reason == TableMoving.reason else outcome
        return outcome

    async def _forward(self, owner: str, table_id: str, command: Command) -> Outcome:
        is_of_session = isinstance(command, SessionCommand) and command.cards_from
        if is_of_session and self.format < formats.SESSIONS:
            # An older owner cannot tell which hands a session may see.
            return Unavailable("the room is being upgraded: signing in by link works after that")
        forwarded = ForwardedCommand(table_id, command, request_id.get())
        question = FORWARDED_COMMAND.encode(forwarded, format=self.format)
        try:
            with tracing.span("forward", tracing.current()):
                reply = await self._channel.ask(replica_subject(owner), question, _ATTEMPT_SECONDS)
            return decode_outcome(reply, command)
        except (Unavailable, SealBroken, Unreadable):
            return TableMoving(MOVING)

    def _ask_here(self, table_id: str, command: Command) -> asyncio.Future[Outcome]:
        outcome: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()

        def reply(answer: Outcome) -> None:
            if not outcome.done():
                outcome.set_result(answer)

        self._host.post(table_id, command, reply)
        return outcome

    async def _answer(self, replica_id: str, forwarded: ForwardedCommand) -> bytes:
        if replica_id != self._leases.id:
            # It was sent to a lease that is over, perhaps with its incarnation.
            return encode_outcome(TableMoving(MOVING))
        request_id.set(forwarded.request_id)
        return encode_outcome(await self._ask_here(forwarded.table_id, forwarded.command))
