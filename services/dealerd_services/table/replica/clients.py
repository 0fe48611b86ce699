"""The dealer, the evaluator and the wallet over gRPC. Calls from all tables share batches."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Final, Protocol, TypeAlias, TypeVar

from dealerd.api.v1 import deal_pb2, dealer_pb2, evaluator_pb2, ledger_pb2
from dealerd.api.v1.common_pb2 import Refusal
from dealerd.api.v1.dealer_pb2_grpc import DealerServiceStub
from dealerd.api.v1.evaluator_pb2_grpc import EvaluatorServiceStub
from dealerd.fairness import Statement
from dealerd.formats.deal_messages import commitment_from_proto, statement_to_proto
from dealerd.formats.pledge_messages import pledge_from_proto, receipt_key_from_proto
from dealerd.poker.ranking import RankedHand
from dealerd.poker.waits import HandToRank
from dealerd.runtime import tracing
from dealerd.runtime.batching import Batcher
from dealerd.runtime.errors import Refused, Unavailable
from dealerd.runtime.kept_stream import KeptStream
from dealerd.runtime.ledger import LedgerClient
from dealerd.runtime.logs import request_id
from dealerd.runtime.pace import Pace
from dealerd.runtime.peers import Peer
from dealerd_services.table.play.live_hand import LiveDeck
from dealerd_services.table.play.ports import NewDeck
from dealerd_services.table.play.state import Intent, IntentKind
from dealerd_services.table.replica.paces import Paces

_KINDS: Final = {
    IntentKind.BUY_IN: ledger_pb2.TRANSACTION_KIND_BUY_IN,
    IntentKind.HAND: ledger_pb2.TRANSACTION_KIND_HAND,
    IntentKind.CASH_OUT: ledger_pb2.TRANSACTION_KIND_CASH_OUT,
}

_DealerWork: TypeAlias = deal_pb2.Statement | dealer_pb2.SlotsToOpen


class _Refusable(Protocol):
    @property
    def refusal(self) -> Refusal: ...


_Result = TypeVar("_Result", bound=_Refusable)


def _raising(results: Iterable[_Result]) -> list[_Result | Exception]:
    return [Refused.from_refusal(each.refusal) if each.refusal.code else each for each in results]


def _sealed(statement: Statement, deck: LiveDeck) -> dealer_pb2.SealedDeck:
    return dealer_pb2.SealedDeck(
        table_id=statement.table_id,
        hand_number=statement.hand_number,
        root=deck.commitment.root,
        sealed=deck.sealed,
    )


def _new_deck(deck: dealer_pb2.CommittedDeck) -> NewDeck:
    return NewDeck(
        commitment_from_proto(deck.commitment),
        deck.sealed,
        pledge_from_proto(deck.pledge),
        receipt_key_from_proto(deck.receipt_key) if deck.HasField("receipt_key") else None,
    )


class RemoteDealer:
    def __init__(self, peer: Peer, receipt_key: bytes, pace: Pace) -> None:
        self._receipt_key = receipt_key
        self._peer = peer
        self._stub: Any = DealerServiceStub(peer.channel)
        self._stream = KeptStream(peer, self._stub.Deal)
        self._work = Batcher(self._deal_all, name="deal", pace=pace)

    async def commit(self, statement: Statement) -> NewDeck:
        return _new_deck(await self._work.submit(statement_to_proto(statement)))

    async def open(self, statement: Statement, deck: LiveDeck, slots: bytes) -> tuple[bytes, bytes]:
        wanted = dealer_pb2.SlotsToOpen(deck=_sealed(statement, deck), slots=slots)
        opened = await self._work.submit(wanted)
        return opened.cards, opened.salts

    async def reshuffle(self, statement: Statement, deck: LiveDeck, cards: bytes) -> NewDeck:
        request = dealer_pb2.ReshuffleRequest()
        request.items.add(deck=_sealed(statement, deck), cards=cards)
        return _new_deck(await self._only_result(self._stub.Reshuffle, request))

    async def reveal(self, statement: Statement, deck: LiveDeck) -> bytes:
        request = dealer_pb2.RevealSeedRequest(decks=[_sealed(statement, deck)])
        return bytes((await self._only_result(self._stub.RevealSeed, request)).seed)

    async def keys(self) -> list[deal_pb2.DealerKey]:
        return list((await self._peer.call(self._stub.ListKeys, dealer_pb2.ListKeysRequest())).keys)

    async def _only_result(self, method: Any, request: object) -> Any:
        [result] = _raising((await self._peer.call(method, request)).results)
        if isinstance(result, Exception):
            raise result
        return result

    async def _deal_all(self, items: list[_DealerWork]) -> Sequence[Any]:
        traceparent = dict(tracing.metadata()).get(tracing.TRACEPARENT, "")
        request = dealer_pb2.DealRequest(request_id=request_id.get(), traceparent=traceparent)
        for item in items:
            if isinstance(item, dealer_pb2.SlotsToOpen):
                request.open.items.append(item)
            else:
                request.commit.statements.append(item)
                request.commit.receipt_key = self._receipt_key
        response = await self._stream.exchange(request) or await self._deal_singly(request)
        decks, cards = iter(response.commit.results), iter(response.open.results)
        return _raising(
            next(cards if isinstance(item, dealer_pb2.SlotsToOpen) else decks) for item in items
        )

    async def _deal_singly(self, request: dealer_pb2.DealRequest) -> dealer_pb2.DealResponse:
        """While there is no stream, as to a dealer of 0.1.0."""
        response = dealer_pb2.DealResponse()
        if request.HasField("commit"):
            response.commit.CopyFrom(await self._peer.call(self._stub.CommitDecks, request.commit))
        if request.HasField("open"):
            response.open.CopyFrom(await self._peer.call(self._stub.OpenCards, request.open))
        return response


class RemoteEvaluator:
    def __init__(self, peer: Peer, pace: Pace) -> None:
        self._peer = peer
        self._stub: Any = EvaluatorServiceStub(peer.channel)
        self._showdowns = Batcher(self._rank_all, name="rank showdown", pace=pace)

    async def rank(self, hands: Sequence[HandToRank]) -> Sequence[RankedHand | None]:
        """The engine lists hands by board, half and seat, which is the answer's order too."""
        query = evaluator_pb2.ShowdownQuery(
            boards={(hand.run, hand.board_number): bytes(hand.board) for hand in hands}.values(),
            hands={hand.seat: bytes(hand.hole) for hand in hands}.values(),
        )
        for ranking in {hand.half: hand.ranking for hand in hands}.values():
            query.rankings.add(kind=ranking.kind, wild=ranking.wild, omaha=ranking.omaha)
        answer = await self._showdowns.submit(query)
        return [
            RankedHand(each.strength, tuple(each.cards), each.description)
            if each.strength
            else None
            for each in answer.readings
        ]

    async def _rank_all(
        self, queries: list[evaluator_pb2.ShowdownQuery]
    ) -> Sequence[evaluator_pb2.ShowdownAnswer | Exception]:
        request = evaluator_pb2.RankShowdownsRequest(showdowns=queries)
        return _raising((await self._peer.call(self._stub.RankShowdowns, request)).answers)


class RemoteWallet:
    """`incarnation` gives the one in which this replica's tables were loaded."""

    def __init__(self, ledger: LedgerClient, incarnation: Callable[[], int], paces: Paces) -> None:
        self._ledger = ledger
        self._incarnation = incarnation
        self._purchases, self._settlements = (
            Batcher(self._post_all, name="post to ledger", pace=pace)
            for pace in (paces.purchases, paces.settlements)
        )

    async def post(self, table_id: str, currency: str, intent: Intent) -> Refused | None:
        batches = self._settlements if intent.kind is IntentKind.HAND else self._purchases
        transaction = transaction_of(table_id, currency, intent)
        incarnation = self._incarnation()
        [refusal] = await batches.submit(transaction)
        if isinstance(refusal, Unavailable):
            # It needs a debit from the outside wallet, for which no batch may wait.
            [refusal] = await self._ledger.post([transaction], incarnation)
        if isinstance(refusal, Unavailable):
            raise refusal
        return refusal

    async def seat_balances(self, table_id: str) -> dict[str, int]:
        # After a restore, two players may have had sittings of one name.
        held = Counter[str]()
        for balance in await self._ledger.escrow_balances(table_ids=[table_id]):
            held[balance.sitting_id] += balance.amount
        return held

    async def pay_out(self, table_id: str, actor: str, reason: str) -> object:
        return await self._ledger.pay_out(table_id, actor, reason, self._incarnation())

    async def _post_all(
        self, transactions: list[ledger_pb2.LedgerTransaction]
    ) -> Sequence[tuple[Refused | None]]:
        refusals = await self._ledger.post(transactions, self._incarnation(), debit_wait_millis=0)
        # A refusal is an answer here, and the batcher would raise a bare one.
        return [(refusal,) for refusal in refusals]


def transaction_of(table_id: str, currency: str, intent: Intent) -> ledger_pb2.LedgerTransaction:
    transaction = ledger_pb2.LedgerTransaction(
        id=intent.id, kind=_KINDS[intent.kind], currency=currency, table_id=table_id
    )
    add = transaction.entries.add
    for stake in intent.stakes:
        add(
            account=ledger_pb2.ACCOUNT_KIND_SEAT,
            player_id=stake.player_id,
            sitting_id=stake.sitting,
            amount=stake.amount,
        )
        if intent.kind is not IntentKind.HAND:
            add(
                account=ledger_pb2.ACCOUNT_KIND_PLAYER,
                player_id=stake.player_id,
                amount=-stake.amount,
            )
    if intent.rake:
        add(account=ledger_pb2.ACCOUNT_KIND_RAKE, amount=intent.rake)
    if intent.rake_shares:
        transaction.rake_shares.update(intent.rake_shares)
    return transaction
