"""Hand settlements a second: through the wallet's gRPC, and as the same SQL sent directly."""

import asyncio
import itertools
import time
from collections.abc import Awaitable, Callable
from typing import Any, Final

from dealerd.api.v1.ledger_pb2 import PostTransactionsRequest
from dealerd.api.v1.ledger_pb2_grpc import LedgerServiceStub
from dealerd.api.v1.wallet_pb2 import DepositRequest
from dealerd.api.v1.wallet_pb2_grpc import WalletServiceStub
from dealerd.runtime.errors import Internal
from dealerd.runtime.peers import Peer
from dealerd.runtime.settings import PeerSettings
from dealerd.runtime.tokens import Role
from dealerd_services.local_room.postgres import owners_pool
from dealerd_services.local_room.room import LocalRoom
from dealerd_services.wallet.ledger import POST, Posting, arguments
from dealerd_services.wallet.messages import unstamped
from dealerd_services.wallet.transactions import Account, Entry, Kind, Transaction

_BATCH: Final = 64
_CALL_SECONDS: Final = 60
_LANES: Final = 2
_SEATS: Final = 6
_STACK: Final = 10**9
_TABLES: Final = [f"ledger-{number}" for number in range(_LANES * _BATCH)]

ENTRIES_A_HAND: Final = _SEATS + 1


class LedgerBench:
    """Its seats belong to no table, so `close` empties them before the room is audited."""

    def __init__(self, room: LocalRoom) -> None:
        self._room = room
        address, secret = room.addresses("wallet")[0], room.folder.keys["table_wallet_secret"]
        settings = PeerSettings(wallet_address=address, table_wallet_secret=secret)  # type: ignore[arg-type]
        self._peer = Peer(settings, "table", "wallet")
        self._numbers = itertools.count()
        self._rounds = 0

    async def open(self) -> None:
        as_admin = (("authorization", f"Bearer {self._room.token('operator', Role.ADMIN)}"),)
        wallet: Any = WalletServiceStub(self._peer.channel)
        for seat in range(_SEATS):
            amount = _STACK * len(_TABLES)
            deposit = DepositRequest(
                request_id=f"ledger-{seat}",
                player_id=f"p{seat}",
                currency="PLAY",
                amount=amount,
                reason="bench",
            )
            await wallet.Deposit(deposit, metadata=as_admin, timeout=_CALL_SECONDS)
            await self._move(Kind.BUY_IN, seat, _STACK)

    async def close(self) -> None:
        for seat in range(_SEATS):
            await self._move(Kind.CASH_OUT, seat, -_STACK - self._rounds * _result(seat))
        await self._peer.close()

    async def over_grpc(self, hands: int) -> float:
        """The wallet relays to JetStream meanwhile, as it always does."""
        return await self._rate(hands, _request, self._post)

    async def directly(self, hands: int) -> float:
        """With the wallet stopped, so that its relay takes nothing from the database."""
        async with owners_pool(self._room.database_url, min_size=_LANES) as pool:
            await self._room.process("wallet").stop()
            try:
                return await self._rate(hands, _arguments, lambda each: pool.fetchrow(POST, *each))
            finally:
                await self._room.process("wallet").start()
                await self._peer.channel.channel_ready()

    async def _rate(
        self,
        hands: int,
        encode: Callable[[list[Transaction]], Any],
        send: Callable[[Any], Awaitable[object]],
    ) -> float:
        rounds = max(1, hands // len(_TABLES))
        self._rounds += rounds
        lanes = [
            [encode([self._hand(table) for table in _TABLES[lane::_LANES]]) for _ in range(rounds)]
            for lane in range(_LANES)
        ]

        async def run(batches: list[Any]) -> None:
            for batch in batches:
                await send(batch)

        started = time.perf_counter()
        await asyncio.gather(*map(run, lanes))
        return rounds * len(_TABLES) / (time.perf_counter() - started)

    def _hand(self, table: str) -> Transaction:
        seats = [Entry(Account.SEAT, _result(seat), f"p{seat}", "1") for seat in range(_SEATS)]
        name = f"hand/{table}/{next(self._numbers)}"
        return Transaction(name, Kind.HAND, "PLAY", (*seats, Entry(Account.RAKE, 1)), table)

    async def _move(self, kind: Kind, seat: int, gain: int) -> None:
        player = f"p{seat}"
        entries = (Entry(Account.PLAYER, -gain, player), Entry(Account.SEAT, gain, player, "1"))
        moves = [
            Transaction(f"{kind}/{each}/{seat}", kind, "PLAY", entries, each) for each in _TABLES
        ]
        await self._post(_request(moves))

    async def _post(self, request: PostTransactionsRequest) -> None:
        stub: Any = LedgerServiceStub(self._peer.channel)
        response = await self._peer.call(stub.PostTransactions, request, timeout=_CALL_SECONDS)
        for answer in response.answers:
            if answer.HasField("refusal"):
                raise Internal(f"the wallet refused the benchmark: {answer.refusal.message}")


def _result(seat: int) -> int:
    """One seat wins from all the others, less the rake."""
    return -10 if seat else 10 * (_SEATS - 1) - 1


def _request(batch: list[Transaction]) -> PostTransactionsRequest:
    return PostTransactionsRequest(transactions=[unstamped(each).transaction for each in batch])


def _arguments(batch: list[Transaction]) -> Any:
    return arguments([Posting(each, bytes(16)) for each in batch])
