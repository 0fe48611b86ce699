"""A cashier who moves money during play, and after a rewind does what docs/operations.md says."""

import asyncio
import time
from collections import Counter
from functools import partial

from dealerd.api.v1.ledger_pb2 import TRANSACTION_KIND_RAKEBACK
from dealerd.api.v1.wallet_pb2 import DepositRequest, ListLostTransactionsRequest, WithdrawRequest
from dealerd.client import pages
from tests.chaos.losses import seconds
from tests.support.waiting import wait_until


class Cashier:
    def __init__(self, club, till, players):
        """`till` has the role `cashier`, and no other."""
        self._club, self._wallet, self._players = club, club.staff.wallet, players
        self._till = till.wallet
        self.paid_in = Counter()
        """What each player has handed over, less what they were handed."""
        self.listed = {}
        """The transactions that the room has called lost, by sequence."""
        self._calls = {}
        self._answered_at = {}
        self._generation = 0

    async def work(self, rng, over):
        while not over.is_set():
            for _ in range(5):
                amount = rng.choice([1, -1]) * rng.randint(1, 500)
                await self.move(rng.choice(self._players).id, amount)
                await asyncio.sleep(0.2)
            await self.repeat_what_was_lost()

    async def move(self, player_id, gain):
        kind = DepositRequest if gain > 0 else WithdrawRequest
        request = kind(
            request_id=self._club.unique("till"),
            player_id=player_id,
            currency="PLAY",
            amount=abs(gain),
            reason="test",
        )
        method = self._till.Deposit if gain > 0 else self._till.Withdraw
        name = f"{'deposit' if gain > 0 else 'withdrawal'}/{request.request_id}"
        await self.send(name, partial(method, request))
        self.paid_in[player_id] += gain

    async def send(self, name, call):
        """Makes the call, and keeps it under its transaction's id in case that is lost."""
        self._calls[name] = call
        await call()
        self._answered_at[name] = time.time()

    async def repeat_what_was_lost(self):
        """The room lists only what had reached JetStream, so the cashier's own record of the time
        since `kept_until` is sent again too. Gives whether the room's search is complete.
        """
        listing = pages(self._wallet.ListLostTransactions, ListLostTransactionsRequest())
        lost = [page async for page in listing]
        for posted in (each for page in lost for each in page.transactions):
            self.listed[posted.sequence] = posted
            name = posted.transaction.id
            if posted.transaction.kind == TRANSACTION_KIND_RAKEBACK:
                name = name.rpartition("/")[0]
            await self.send(name, self._calls[name])
        rewinds = lost[0].rewinds
        if fresh := [each for each in rewinds if each.generation > self._generation]:
            since = min(seconds(each.kept_until) for each in fresh)
            for name in [name for name, at in self._answered_at.items() if at >= since]:
                await self.send(name, self._calls[name])
            self._generation = fresh[0].generation
        return not any(each.searching for each in rewinds)

    async def cash_up(self):
        await wait_until(self.repeat_what_was_lost, "the search for lost events", seconds=60)
        left = await self._wallet.ListLostTransactions(ListLostTransactionsRequest())
        assert not left.transactions, "a transaction that was sent again is still called lost"
