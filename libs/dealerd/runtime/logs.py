"""JSON logs, and the request id that follows a command through the services."""

import logging
import sys
from contextvars import ContextVar

import structlog
from structlog.typing import EventDict, Processor

from dealerd.runtime import tracing

REQUEST_ID_KEY = "x-request-id"

request_id: ContextVar[str] = ContextVar("request_id", default="")


def configure_logs(service: str, level: str = "info") -> None:
    """One JSON object a line on standard error, for our logs and for those of libraries."""

    def add_origin(_logger: object, _method: str, event: EventDict) -> EventDict:
        event["service"] = service
        if current := request_id.get():
            event.setdefault("request_id", current)
        if trace_id := tracing.trace_id():
            event["trace_id"] = trace_id
        return event

    processors: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso", utc=True),
        add_origin,
        # A plain traceback: structlog's richer ones print locals, and locals hold cards.
        structlog.processors.format_exc_info,
    ]
    render = structlog.processors.JSONRenderer()
    structlog.configure(
        processors=[*processors, render],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(processor=render, foreign_pre_chain=processors)
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
