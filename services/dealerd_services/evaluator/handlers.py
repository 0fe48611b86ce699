"""EvaluatorService: each showdown of a batch is answered or refused by itself."""

from typing import Final

from prometheus_client import Counter

from dealerd.api.v1 import evaluator_pb2
from dealerd.api.v1.evaluator_pb2_grpc import EvaluatorServiceServicer
from dealerd.runtime.checks import check_batch
from dealerd.runtime.errors import Refused
from dealerd.runtime.serving import Context
from dealerd_services.evaluator.showdowns import ranking_named, read_showdown

MAX_BATCH: Final = 1024

SHOWDOWNS = Counter("dealerd_evaluator_showdowns", "Showdowns of tables, by outcome.", ("outcome",))
_RANKED = SHOWDOWNS.labels("ranked")
_REFUSED = SHOWDOWNS.labels("refused")


class EvaluatorHandlers(EvaluatorServiceServicer):
    async def RankShowdowns(
        self, request: evaluator_pb2.RankShowdownsRequest, context: Context
    ) -> evaluator_pb2.RankShowdownsResponse:
        check_batch(request.showdowns, "showdowns", largest=MAX_BATCH)
        response = evaluator_pb2.RankShowdownsResponse()
        for query in request.showdowns:
            _answer(query, response.answers.add())
        return response


def _answer(query: evaluator_pb2.ShowdownQuery, answer: evaluator_pb2.ShowdownAnswer) -> None:
    try:
        rankings = [ranking_named(rule.kind, rule.wild, rule.omaha) for rule in query.rankings]
        hands = read_showdown(rankings, list(query.boards), list(query.hands))
    except Refused as refused:
        _REFUSED.inc()
        answer.refusal.CopyFrom(refused.to_refusal())
        return

    _RANKED.inc()
    for hand in hands:
        if hand is None:
            answer.readings.add()
        else:
            answer.readings.add(
                strength=hand.strength, cards=bytes(hand.cards), description=hand.description
            )
