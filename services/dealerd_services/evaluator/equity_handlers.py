"""EquityService. Odds are worked out on one thread, so that tables' showdowns do not wait."""

import asyncio
import dataclasses
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import Final

from dealerd.api.v1 import equity_pb2 as api
from dealerd.api.v1.equity_pb2_grpc import EquityServiceServicer
from dealerd.poker.cards import card_name
from dealerd.poker.ranking import RankedHand
from dealerd.runtime.serving import Context, current_caller
from dealerd_services.evaluator.questions import judge_showdown
from dealerd_services.evaluator.refusals import EquityBusy

_MOST_WAITING: Final = 16
_MOST_FOR_ONE_CALLER: Final = 4


class EquityHandlers(EquityServiceServicer):
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._waiting: Counter[str] = Counter()

    async def RankHands(
        self, request: api.RankHandsRequest, context: Context
    ) -> api.RankHandsResponse:
        high, low = judge_showdown(request.game, request.options, request.board, request.hands)
        response = api.RankHandsResponse(high_winners=high.winners, low_winners=low.winners)
        for index in range(len(request.hands)):
            best = [_best_hand(half.hands[index]) if half.hands else None for half in (high, low)]
            response.hands.add(high=best[0], low=best[1])
        return response

    async def CalculateEquity(
        self, request: api.CalculateEquityRequest, context: Context
    ) -> api.CalculateEquityResponse:
        caller = current_caller().id
        if self._waiting.total() >= _MOST_WAITING or self._waiting[caller] >= _MOST_FOR_ONE_CALLER:
            raise EquityBusy("too many calculations are waiting: ask again in a moment")
        self._waiting[caller] += 1
        try:
            loop = asyncio.get_running_loop()
            return await loop.run_in_executor(self._thread, _calculate, request)
        finally:
            self._waiting -= Counter([caller])


def _best_hand(hand: RankedHand | None) -> api.BestHand | None:
    if hand is None:
        return None
    cards = map(card_name, hand.cards)
    return api.BestHand(strength=hand.strength, cards=cards, description=hand.description)


def _calculate(request: api.CalculateEquityRequest) -> api.CalculateEquityResponse:
    # NumPy is loaded by the first question, and not at every start.
    from dealerd_services.evaluator.equity import calculate_equity

    equity = calculate_equity(
        request.game,
        request.options,
        request.board,
        request.hands,
        request.dead,
        request.samples,
        request.seed if request.HasField("seed") else None,
    )
    return api.CalculateEquityResponse(
        hands=[api.HandEquity(**dataclasses.asdict(hand)) for hand in equity.hands],
        exact=equity.exact,
        run_outs=equity.run_outs,
    )
