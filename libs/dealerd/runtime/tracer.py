"""The OpenTelemetry SDK behind `tracing`, which imports this only when traces are on."""

import contextlib
import hashlib
import logging
import os
import threading
from collections.abc import Iterable, Sequence
from importlib import metadata
from typing import Final, Literal
from urllib.parse import urlsplit

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExporter, SpanExportResult
from opentelemetry.sdk.trace.id_generator import RandomIdGenerator
from opentelemetry.sdk.trace.sampling import Decision
from opentelemetry.trace import Link, NonRecordingSpan, Span, SpanContext, SpanKind, TraceFlags
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator
from prometheus_client import Counter

_W3C: Final = TraceContextTextMapPropagator()
_OTLP: Final = {"http/protobuf": "otlp_proto_http", "grpc": "otlp_proto_grpc"}
_CLOSE_SECONDS: Final = 2


class Tracer:
    """Raises for settings that it cannot use."""

    def __init__(
        self, service: str, exporters: Sequence[str], sent: Counter, failed: Counter
    ) -> None:
        logging.getLogger("opentelemetry.util.re").addFilter(_hide_header)
        counted = [_CountedExporter(_exporter(name.strip()), sent, failed) for name in exporters]
        ours = {
            "service.name": f"dealerd-{service}",
            "service.version": metadata.version("dealerd"),
        }
        self._ids = _Ids()
        self._provider = TracerProvider(
            resource=Resource.create(ours).merge(OTELResourceDetector().detect()),
            id_generator=self._ids,
            shutdown_on_exit=False,
        )
        for exporter in counted:
            self._provider.add_span_processor(BatchSpanProcessor(exporter))
        self._tracer = self._provider.get_tracer("dealerd")

    def close(self) -> None:
        """Send what waits. A collector that is down must not hold up the end of the process."""
        closing = threading.Thread(target=self._provider.shutdown, daemon=True)
        closing.start()
        closing.join(_CLOSE_SECONDS)

    def start(
        self,
        name: str,
        parent: Span | None,
        *,
        kind: Literal["INTERNAL", "SERVER"] = "INTERNAL",
        links: Iterable[Span | None] = (),
    ) -> Span:
        linked = [Link(each.get_span_context()) for each in links if each and _is_sampled(each)]
        return self._tracer.start_span(name, _context_of(parent), SpanKind[kind], links=linked)

    def start_shared(self, name: str, causes: Iterable[Span | None]) -> list[Span]:
        """A child of each cause that is sampled. The first has links to and from the others."""
        known = list(dict.fromkeys(filter(None, causes)))
        sampled = list(filter(_is_sampled, known))
        first = self.start(name, next(iter(sampled or known), None))
        rest = [self.start(name, other, links=[first]) for other in sampled[1:]]
        for each in rest:
            first.add_link(each.get_span_context())
        return [first, *rest]

    def mark(self, name: str, key: str, cause: Span | None) -> None:
        """A trace of one instant, whose ids anyone can make from the key."""
        self._ids.chosen = _ids_of(key)
        try:
            marker = self.start(name, None, links=[cause])
        finally:
            self._ids.chosen = None
        marker.end()
        if cause is not None and cause.is_recording() and _is_sampled(marker):
            cause.add_link(marker.get_span_context())

    def marked(self, key: str) -> Span:
        """What `mark` began in another process. The standard samplers decide by the id alone."""
        trace_id, span_id = _ids_of(key)
        decision = self._provider.sampler.should_sample(Context(), trace_id, "").decision
        sampled = decision is Decision.RECORD_AND_SAMPLE
        flags = TraceFlags(TraceFlags.SAMPLED if sampled else TraceFlags.DEFAULT)
        return NonRecordingSpan(SpanContext(trace_id, span_id, is_remote=True, trace_flags=flags))

    def remote_span(self, traceparent: str) -> Span | None:
        """None if the header is malformed. `tracestate` and `baggage` are free text, and unread."""
        span = trace.get_current_span(_W3C.extract({"traceparent": traceparent}, Context()))
        return span if span.get_span_context().is_valid else None

    def traceparent_of(self, span: Span) -> str:
        carrier: dict[str, str] = {}
        _W3C.inject(carrier, _context_of(span))
        return carrier["traceparent"]

    def fail(self, span: Span, kind: str) -> None:
        span.set_attribute("error.type", kind)
        span.set_status(trace.StatusCode.ERROR)


class _Ids(RandomIdGenerator):
    chosen: tuple[int, int] | None = None

    def generate_trace_id(self) -> int:
        return self.chosen[0] if self.chosen else super().generate_trace_id()

    def generate_span_id(self) -> int:
        return self.chosen[1] if self.chosen else super().generate_span_id()


class _CountedExporter(SpanExporter):
    def __init__(self, exporter: SpanExporter, sent: Counter, failed: Counter) -> None:
        self._exporter = exporter
        self._sent = sent
        self._failed = failed

    def export(self, spans: Sequence[ReadableSpan]) -> SpanExportResult:
        result = SpanExportResult.FAILURE
        try:
            result = self._exporter.export(spans)
        finally:
            (self._sent if result is SpanExportResult.SUCCESS else self._failed).inc(len(spans))
        return result

    def shutdown(self) -> None:
        self._exporter.shutdown()


def _exporter(name: str) -> SpanExporter:
    if name == "otlp":
        protocol = (
            os.environ.get("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL")
            or os.environ.get("OTEL_EXPORTER_OTLP_PROTOCOL")
            or "http/protobuf"
        )
        if protocol not in _OTLP:
            raise ValueError(f"OTEL_EXPORTER_OTLP_PROTOCOL must be {' or '.join(_OTLP)}")
        if protocol == "http/protobuf":
            _check_http_endpoint()
        name = _OTLP[protocol]
    for entry in metadata.entry_points(group="opentelemetry_traces_exporter", name=name):
        exporter: SpanExporter = entry.load()()
        return exporter
    raise ValueError(f"OTEL_TRACES_EXPORTER names {name}, and no such exporter is installed")


def _check_http_endpoint() -> None:
    """The exporter would quote a malformed one in the log, with any password, at each batch."""
    for name in ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT"):
        if endpoint := os.environ.get(name):
            with contextlib.suppress(ValueError):
                url = urlsplit(endpoint)
                if url.scheme in ("http", "https") and url.hostname and url.port != 0:
                    return
            raise ValueError(f"{name} must be an http:// or https:// URL")


def _hide_header(record: logging.LogRecord) -> bool:
    """The SDK quotes a header that it cannot parse, and that is usually the collector's secret."""
    record.msg = "a header for the collector is left out: write name=value, percent-encoded"
    record.args = ()
    return True


def _context_of(span: Span | None) -> Context:
    return Context() if span is None else trace.set_span_in_context(span, Context())


def _is_sampled(span: Span) -> bool:
    return span.get_span_context().trace_flags.sampled


def _ids_of(key: str) -> tuple[int, int]:
    digest = hashlib.sha256(key.encode()).digest()
    return int.from_bytes(digest[:16]), int.from_bytes(digest[16:24])
