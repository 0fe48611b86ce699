"""Wires the evaluator."""

from dealerd.api.v1.equity_pb2_grpc import add_EquityServiceServicer_to_server
from dealerd.api.v1.evaluator_pb2_grpc import add_EvaluatorServiceServicer_to_server
from dealerd.runtime.serving import Server, serve
from dealerd_services.evaluator.equity_handlers import EquityHandlers
from dealerd_services.evaluator.handlers import EvaluatorHandlers
from dealerd_services.evaluator.settings import EvaluatorSettings


async def wire(server: Server, settings: EvaluatorSettings) -> None:
    server.add(add_EvaluatorServiceServicer_to_server, EvaluatorHandlers())
    server.add(add_EquityServiceServicer_to_server, EquityHandlers())


def main() -> None:
    serve("evaluator", EvaluatorSettings, wire)
