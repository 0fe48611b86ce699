"""The database, the wallet and the other services, behind a network that misbehaves."""

import asyncio
import copy
import itertools
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from dealerd.api.v1 import ledger_pb2
from dealerd.poker.ranking import best_hand
from dealerd.runtime.errors import Unavailable
from dealerd.runtime.keys import Keyring
from dealerd_services.dealer.dealer import Dealer, SealedDeck
from dealerd_services.table.play.ports import NewDeck
from dealerd_services.table.replica.clients import transaction_of
from dealerd_services.table.signer import ReceiptSigner
from dealerd_services.table.store.rows import Fenced, FirstAnswer, LoadedRows, Outline
from dealerd_services.wallet.messages import transaction_from
from dealerd_services.wallet.refusals import InsufficientFunds, PaidOut, TransactionIdReused
from dealerd_services.wallet.shapes import check_rake_shares, check_shape

KEYS = "test:" + "k" * 40
SIGNER = ReceiptSigner(Keyring(KEYS))


class Network:
    """Drops, delays and repeats calls, and loses replies. A call outlives its caller."""

    def __init__(self, rng):
        self.rng = rng
        self.trouble = 0
        self.faults = Counter()

    async def call(self, work, *arguments):
        rng, loop = self.rng, asyncio.get_running_loop()
        fault = (
            rng.choice(["drop", "late", "lose", "repeat", "slow"])
            if rng.random() < self.trouble
            else None
        )
        self.faults[fault] += 1
        outcome = loop.create_future()

        def arrive(answer):
            try:
                result = work(*arguments)
            except Exception as error:
                result = error
            if answer:
                loop.call_later(rng.uniform(0.001, 0.02), settle, result)

        def settle(result):
            if not outcome.done():
                (outcome.set_exception if isinstance(result, Exception) else outcome.set_result)(
                    result
                )

        if fault != "drop":
            loop.call_later(
                rng.uniform(0.001, 3 if fault in ("late", "slow") else 0.02),
                arrive,
                fault not in ("late", "lose"),
            )
        if fault == "repeat":
            loop.call_later(rng.uniform(0, 5), arrive, False)
        if fault in ("drop", "late", "lose"):
            loop.call_later(rng.uniform(0.02, 0.5), settle, Unavailable("the network"))
        return await outcome

    def to(self, target):
        return Remote(self, target)


class Remote:
    def __init__(self, network, target):
        self._network, self._target = network, target

    def __getattr__(self, name):
        return lambda *arguments: self._network.call(getattr(self._target, name), *arguments)


@dataclass
class StoredTable:
    epoch: int = 0
    sequence: int = 0
    entries: dict = field(default_factory=dict)
    checkpoint: tuple | None = None
    quiet_steps: int = 0
    quiet: bytes | None = None
    requests: dict = field(default_factory=dict)
    hands: list = field(default_factory=list)
    notices: list = field(default_factory=list)
    listing: object = None
    was_unreadable: bool = False

    def copy(self):
        return StoredTable(**{name: copy.copy(value) for name, value in vars(self).items()})


class Database:
    """What `store/journal.py` does in SQL. The lease plays no part: the fence stands alone."""

    def __init__(self, without):
        self.tables = defaultdict(StoredTable)
        self.generation = self.incarnation = 0
        self.first_checkpoints = {}
        """Of each generation, by table and sequence number. A rewind leaves them for the judge."""
        self._without = without

    def load(self, table_id, epoch):
        table = self.tables[table_id]
        if table.epoch > epoch and self._without != "fence":
            raise Fenced
        table.epoch = epoch
        if table.checkpoint is None:
            return None
        entries = self.read(table_id, table.checkpoint[0], 10**6)
        return LoadedRows(*table.checkpoint, entries, table.quiet_steps, table.quiet)

    def reserve(self, table_id, epoch):
        pass

    def append(self, append):
        table = self.tables[append.table_id]
        head = (table.epoch, table.sequence, table.quiet_steps)
        if head != (append.epoch, append.after, append.quiet_steps) and self._without != "fence":
            raise Fenced
        table.sequence = append.sequence
        if append.entry is not None:
            table.entries[table.sequence] = append.entry
            table.quiet_steps, table.quiet = 0, None
        elif append.quiet is not None:
            table.quiet_steps, table.quiet = append.quiet_steps + 1, append.quiet
        if append.checkpoint:
            table.checkpoint = (table.sequence, append.checkpoint.state)
            if append.skipped:
                self.first_checkpoints[append.table_id, table.sequence] = append.checkpoint.state
        for request, answer in append.answers or ():
            table.requests[request.caller, request.request_id] = FirstAnswer(request.digest, answer)
        table.hands += filter(None, [append.hand])
        table.notices += filter(None, [append.notice])
        table.listing = append.lobby or table.listing

    def read(self, table_id, after, limit):
        table = self.tables[table_id]
        later = list(itertools.takewhile(lambda n: n > after, reversed(table.entries)))
        return [(n, table.entries[n]) for n in later[::-1][:limit] if n <= table.sequence]

    def find(self, table_id, request):
        if self._without != "idempotency":
            return self.tables[table_id].requests.get((request.caller, request.request_id))
        return None

    def outline(self, table_id):
        table = self.tables[table_id]
        listing, hands = table.listing, len(table.hands)
        return Outline(table.sequence, table.quiet_steps, hands, listing.admitted, listing.info)

    def mark_unreadable(self, table_id):
        self.tables[table_id].was_unreadable = True


class Ledger:
    """Keeps each id's first answer, a refusal included."""

    def __init__(self, deposits):
        self.balances = Counter(
            {("player", player_id): amount for player_id, amount in deposits.items()}
        )
        self.answers = {}
        self._owners = {}

    def post(self, table_id, currency, intent):
        transaction = transaction_of(table_id, currency, intent)
        check_shape(transaction_from(transaction))
        if transaction.rake_shares:
            check_rake_shares(transaction_from(transaction), transaction.rake_shares)
        if intent.id not in self.answers:
            self.answers[intent.id] = (transaction, self._book(transaction))
        first, refusal = self.answers[intent.id]
        return [refusal if first == transaction else TransactionIdReused("other content")]

    def seat_balances(self, table_id):
        return {
            key[2]: held
            for key, held in self.balances.items()
            if key[:2] == ("seat", table_id) and held
        }

    def pay_out(self, table_id, actor, reason):
        """The fence is kept among the balances, so that a rewind takes it back with them."""
        self.balances["fence", table_id] = 0
        for sitting, held in self.seat_balances(table_id).items():
            self.balances["seat", table_id, sitting] = 0
            self.balances["player", self._owners["seat", table_id, sitting]] += held

    def _book(self, transaction):
        if ("fence", transaction.table_id) in self.balances:
            return PaidOut("fenced")
        moves = {}
        for entry in transaction.entries:
            account = {
                ledger_pb2.ACCOUNT_KIND_PLAYER: ("player", entry.player_id),
                ledger_pb2.ACCOUNT_KIND_SEAT: ("seat", transaction.table_id, entry.sitting_id),
                ledger_pb2.ACCOUNT_KIND_RAKE: ("rake",),
            }[entry.account]
            moves[account] = entry.amount
            self._owners[account] = entry.player_id
        if any(self.balances[account] + amount < 0 for account, amount in moves.items()):
            return InsufficientFunds("not enough")
        self.balances.update(moves)
        return None


class Wallet:
    """A refusal is an answer, so it crosses the network in a list and is not raised."""

    def __init__(self, remote):
        self._remote = remote
        self.seat_balances = remote.seat_balances
        self.pay_out = remote.pay_out

    async def post(self, *arguments):
        return (await self._remote.post(*arguments))[0]


class Services:
    """The real dealer and the real rankings."""

    def __init__(self, rng):
        self._dealer = Dealer(Keyring(KEYS), lambda: rng.randbytes(32))

    def commit(self, statement):
        deck = self._dealer.commit(statement)
        key = self._dealer.endorse_receipt_key(SIGNER.public_key)
        return NewDeck(deck.commitment, deck.sealed.sealed, deck.pledge, key)

    def open(self, statement, deck, slots):
        return self._dealer.open(self._sealed(statement, deck), slots)

    def reshuffle(self, statement, deck, cards):
        further = self._dealer.reshuffle(self._sealed(statement, deck), cards)
        return NewDeck(further.commitment, further.sealed.sealed, further.pledge)

    def rank(self, hands):
        return [best_hand(hand.ranking, hand.hole, hand.board) for hand in hands]

    def _sealed(self, statement, deck):
        return SealedDeck(
            statement.table_id, statement.hand_number, deck.commitment.root, deck.sealed
        )
