"""Traces, which follow one command through the services. They are off unless OTEL_* says otherwise.

A span holds only what this module is told by name: never a message, and never an exception's or a
refusal's text, since those can name cards. While traces are off there is never a current span,
every function here returns at once, and OpenTelemetry is not imported.
"""

import contextlib
import os
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, Final, TypeAlias, TypeVar

import grpc
import structlog
from prometheus_client import Counter

from dealerd.api.v1.events_pb2 import HandSummary
from dealerd.runtime.errors import Refused

if TYPE_CHECKING:
    from opentelemetry.trace import Span

    from dealerd.runtime.tracer import Tracer

log = structlog.get_logger()

SPANS_SENT = Counter("dealerd_spans_sent", "Spans that the collector of traces has taken.")
SPANS_FAILED = Counter("dealerd_spans_failed", "Spans that could not be sent, and were dropped.")

TRACEPARENT: Final = "traceparent"

Cause: TypeAlias = "Span | None"
"""What work keeps while it waits in a queue, to stay in the trace that it came from."""

T = TypeVar("T")

_NOTHING: Final = contextlib.nullcontext()
_ENDPOINTS: Final = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
_OUR_FAULTS: Final = (
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.UNKNOWN,
)

_tracer: "Tracer | None" = None
_current: ContextVar[Cause] = ContextVar("span", default=None)

current: Callable[[], Cause] = _current.get
resume: Callable[[Cause], object] = _current.set


@contextlib.contextmanager
def exporting(service: str) -> Iterator[None]:
    """Trace this process if the environment asks for it. No mistake there stops a service."""
    global _tracer
    _tracer = _open_tracer(service)
    try:
        yield
    finally:
        tracer, _tracer = _tracer, None
        if tracer is not None:
            tracer.close()


def _open_tracer(service: str) -> "Tracer | None":
    default = "otlp" if any(map(os.environ.get, _ENDPOINTS)) else "none"
    exporters = os.environ.get("OTEL_TRACES_EXPORTER", "").strip().lower() or default
    if exporters == "none" or os.environ.get("OTEL_SDK_DISABLED", "").strip().lower() == "true":
        return None
    try:
        from dealerd.runtime.tracer import Tracer

        return Tracer(service, exporters.split(","), SPANS_SENT, SPANS_FAILED)
    except ImportError:
        log.error("traces are off: install dealerd[tracing], or set OTEL_TRACES_EXPORTER=none")
    except Exception as error:  # Exporters have classes of their own.
        log.error("traces are off: check the OTEL_* variables", error=str(error))
    return None


def span(name: str, parent: Cause) -> AbstractContextManager[None]:
    """Without a parent, it begins a trace."""
    return _NOTHING if _tracer is None else _inside(_tracer.start(name, parent))


def batch(name: str, causes: Iterable[Cause]) -> AbstractContextManager[None]:
    """Work that is done once for many traces. Each gets a span, and the work goes on in one."""
    return _NOTHING if _tracer is None else _inside(*_tracer.start_shared(name, causes))


def describe(**attributes: str | int) -> None:
    """Add to the current span. Give only what a spectator or the log may know."""
    if (active := _current.get()) is not None:
        active.set_attributes({f"dealerd.{name}": value for name, value in attributes.items()})


def report(outcome: object) -> None:
    """If it is a refusal or another exception, the current span gets its name."""
    if (active := _current.get()) is not None:
        _report(active, outcome)


def trace_id() -> str:
    """For the log. Empty outside a trace."""
    active = _current.get()
    return "" if active is None else f"{active.get_span_context().trace_id:032x}"


def metadata() -> tuple[tuple[str, str], ...]:
    """For a gRPC call that goes on in the current trace."""
    if _tracer is None or (active := _current.get()) is None:
        return ()
    return ((TRACEPARENT, _tracer.traceparent_of(active)),)


def headers() -> dict[str, str] | None:
    """The same for a NATS message."""
    return dict(metadata()) or None


def resume_from(received: Mapping[str, str] | None) -> None:
    """Go on in the trace of the NATS message that has these headers."""
    if _tracer is not None:
        _current.set(_tracer.remote_span((received or {}).get(TRACEPARENT, "")))


def serving(name: str, received: Mapping[str, str]) -> AbstractContextManager[None]:
    """The answer to a call with these headers."""
    if _tracer is None:
        return _NOTHING
    caller = _tracer.remote_span(received.get(TRACEPARENT, ""))
    return _inside(_tracer.start(name, caller, kind="SERVER"))


def served(
    path: str, handler: Callable[[Any, Any], Awaitable[T]]
) -> Callable[[Any, Any], Awaitable[T]]:
    """A gRPC handler with a span around each call, or the handler itself while traces are off."""

    async def traced(request: Any, context: Any) -> T:
        with serving(path.removeprefix("/"), dict(context.invocation_metadata() or ())):
            return await handler(request, context)

    return handler if _tracer is None else traced


def until_reply(name: str, reply: Callable[[T], None]) -> Callable[[T], None]:
    """Begin a trace for one command of a stream. It has a link to the stream's own span."""
    if _tracer is None:
        return reply
    command = _tracer.start(name, None, kind="SERVER", links=[_current.get()])
    _current.set(command)

    def end_and_reply(outcome: T) -> None:
        _report(command, outcome)
        command.end()
        reply(outcome)

    return end_and_reply


def hand_over(hand: HandSummary) -> None:
    """Begin the trace of a hand's result, with a link from the current span.

    A tournament reads results from storage, which holds no trace. So this trace's ids are made
    from the result, and `take_over` makes the same.
    """
    if _tracer is not None:
        _tracer.mark("hand result", _key_of(hand), _current.get())


def take_over(hands: Iterable[HandSummary]) -> None:
    """Go on in the traces of these results, until the current span ends."""
    if _tracer is None or not (marks := [_tracer.marked(_key_of(hand)) for hand in hands]):
        return
    with _inside(*_tracer.start_shared("take result", marks)):
        taken = _current.get()
    _current.set(taken)


def _key_of(hand: HandSummary) -> str:
    return f"{hand.table_id}/{hand.number}/{hand.end_time.ToNanoseconds()}"


@contextlib.contextmanager
def _inside(*spans: "Span") -> Iterator[None]:
    # Not reset by token: a generator that yields in here may be closed by another task.
    before = _current.get()
    _current.set(spans[0])
    try:
        yield
    except Exception as error:
        # gRPC's way to end a call, whose refusal has been reported.
        if not isinstance(error, grpc.aio.AbortError):
            for each in spans:
                _report(each, error)
        raise
    finally:
        _current.set(before)
        for each in spans:
            each.end()


def _report(active: "Span", outcome: object) -> None:
    if _tracer is None or not isinstance(outcome, Exception) or not active.is_recording():
        return
    if isinstance(outcome, grpc.aio.AioRpcError):
        outcome = Refused.from_rpc_error(outcome)
    if not isinstance(outcome, Refused):
        _tracer.fail(active, type(outcome).__name__)
        return
    active.set_attribute("dealerd.refusal", outcome.reason)
    if outcome.code in _OUR_FAULTS:
        _tracer.fail(active, outcome.reason)
