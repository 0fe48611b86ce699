"""A collector of traces, which takes OTLP over HTTP or gRPC and keeps all that it is sent."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import grpc
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

_DEEPEST = 20


class Span(NamedTuple):
    service: str
    name: str
    trace: str
    id: str
    parent: str
    links: list[str]
    attributes: dict
    failed: bool

    def __str__(self):
        return f"{self.service}: {self.name.removeprefix('dealerd.api.v1.')}"


class Collector:
    def __init__(self):
        self.status = 200
        self.requests = []
        self.spans = {}
        self._lock = threading.Lock()

    def take(self, body):
        request = ExportTraceServiceRequest.FromString(body)
        spans = {span.id: span for span in _spans_in(request)}
        with self._lock:
            self.requests = [*self.requests, request]
            self.spans = self.spans | spans

    def named(self, name, **attributes):
        wanted = {f"dealerd.{key}": value for key, value in attributes.items()}.items()
        spans = self.spans.values()
        return [each for each in spans if each.name == name and wanted <= each.attributes.items()]

    def path_to(self, span):
        """The span and its ancestors, as far as they have arrived, the oldest first."""
        path = [span]
        while path[0].parent in self.spans:
            path.insert(0, self.spans[path[0].parent])
        return path

    def paths(self, trace):
        spans = [span for span in self.spans.values() if span.trace == trace]
        return {" > ".join(map(str, self.path_to(span))) for span in spans}

    def reached_from(self, starts):
        """By going down to children, and from a batch's span to the one that has the call."""
        reached = {span.id for span in starts}
        for _ in range(_DEEPEST):
            for span in self.spans.values():
                if span.parent in reached:
                    reached |= {span.id, *span.links}
        return {str(self.spans[each]) for each in reached if each in self.spans}


def _spans_in(request):
    for group in request.resource_spans:
        service = _plain(group.resource.attributes)["service.name"].removeprefix("dealerd-")
        for scope in group.scope_spans:
            for span in scope.spans:
                yield Span(
                    service,
                    span.name,
                    span.trace_id.hex(),
                    span.span_id.hex(),
                    span.parent_span_id.hex(),
                    [link.span_id.hex() for link in span.links],
                    _plain(span.attributes),
                    span.status.code == span.status.STATUS_CODE_ERROR,
                )


def _plain(attributes):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in attributes}


@contextlib.contextmanager
def collecting(protocol="http/protobuf"):
    """A collector, and the environment that sends spans to it."""
    collector = Collector()
    with (_over_grpc if protocol == "grpc" else _over_http)(collector) as port:
        yield (
            collector,
            {
                "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{port}",
                "OTEL_EXPORTER_OTLP_PROTOCOL": protocol,
                "OTEL_BSP_SCHEDULE_DELAY": "100",
                "OTEL_BSP_MAX_QUEUE_SIZE": "100000",
            },
        )


@contextlib.contextmanager
def _over_http(collector):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            if collector.status == 200:
                collector.take(body)
            self.send_response(collector.status)
            self.send_header("content-length", "0")
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


@contextlib.contextmanager
def _over_grpc(collector):
    export = grpc.unary_unary_rpc_method_handler(lambda body, _: collector.take(body) or b"")
    service = "opentelemetry.proto.collector.trace.v1.TraceService"
    with ThreadPoolExecutor(1) as threads:
        handlers = [grpc.method_handlers_generic_handler(service, {"Export": export})]
        server = grpc.server(threads, handlers)
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        try:
            yield port
        finally:
            server.stop(None).wait()
