"""Turning traces on, batches, sampling and errors, in one process."""

import asyncio
import contextlib
import json
import socket
import sys

import pytest
from prometheus_client import REGISTRY
from structlog.testing import capture_logs

from dealerd.api.v1.events_pb2 import HandSummary
from dealerd.runtime import tracing
from dealerd.runtime.batching import Batcher
from dealerd.runtime.errors import InvalidArgument, Unavailable
from dealerd_services import SERVICES
from tests.support.tools import run
from tests.support.waiting import wait_until
from tests.tracing.collector import collecting


@pytest.fixture
def traced(monkeypatch):
    """When the block ends, its spans are in the collector."""

    @contextlib.contextmanager
    def traced(protocol="http/protobuf", **variables):
        with collecting(protocol) as (collector, env):
            for name, value in (env | variables).items():
                monkeypatch.setenv(name, value)
            with tracing.exporting("table"):
                yield collector

    return traced


def called(number, sampled=True):
    header = f"00-{number:032x}-{number:016x}-{sampled:02x}"
    return tracing.serving("call", {"traceparent": header})


@pytest.mark.parametrize("protocol", ["http/protobuf", "grpc"])
def test_spans_reach_a_collector_by_either_protocol(traced, protocol):
    with traced(protocol, OTEL_SERVICE_NAME="mine") as collector, called(7):
        assert tracing.trace_id() == f"{7:032x}"
    [span] = collector.spans.values()
    assert (span.service, int(span.trace, 16), int(span.parent, 16)) == ("mine", 7, 7)


@pytest.mark.parametrize("header", ["", "As Kd", f"00-{0:032x}-{1:016x}-01", "00-" + "f" * 9000])
def test_a_malformed_traceparent_begins_a_new_trace(traced, header):
    with traced() as collector, tracing.serving("call", {"traceparent": header}):
        pass
    assert [span.parent for span in collector.spans.values()] == [""]


async def test_a_batch_goes_on_in_one_sampled_trace_and_is_linked_with_the_others(traced):
    sent_with = []

    async def send(items):
        sent_with.append(dict(tracing.metadata())["traceparent"].split("-")[2])
        return items

    async def submit(number, sampled):
        with called(number, sampled):
            await batcher.submit(number)

    batcher = Batcher(send, name="shared")
    with traced() as collector:
        await asyncio.gather(submit(1, False), submit(2, True), submit(3, True), submit(4, True))
        await submit(5, False)
    first, *others = sorted(collector.named("shared"), key=lambda span: span.trace)
    assert [int(span.trace, 16) for span in (first, *others)] == [2, 3, 4]
    assert {collector.spans[span.parent].name for span in (first, *others)} == {"call"}
    assert (sent_with[0], first.links) == (first.id, [span.id for span in others])
    assert [span.links for span in others] == [[first.id]] * 2


def test_both_sides_of_a_result_sample_it_alike(traced):
    hands = [HandSummary(table_id="main", number=number) for number in range(60)]
    half = {"OTEL_TRACES_SAMPLER": "parentbased_traceidratio", "OTEL_TRACES_SAMPLER_ARG": "0.5"}
    with traced(**half) as table:
        for hand in hands:
            tracing.hand_over(hand)
    with traced(**half) as tournament:
        for hand in hands:
            with called(1, sampled=False):
                tracing.take_over([hand])
    assert 15 < len(table.spans) < 45
    assert {span.parent for span in tournament.spans.values()} == set(table.spans)


@pytest.mark.parametrize(
    ("error", "attributes"),
    [
        (InvalidArgument("you lack As", card="As"), {"dealerd.refusal": "INVALID_ARGUMENT"}),
        (Unavailable("As"), {"dealerd.refusal": "UNAVAILABLE", "error.type": "UNAVAILABLE"}),
        (KeyError("As"), {"error.type": "KeyError"}),
    ],
)
def test_an_error_gives_its_name_and_none_of_its_text(traced, error, attributes):
    with traced() as collector, pytest.raises(type(error)), called(1):
        raise error
    [span] = collector.spans.values()
    assert (span.attributes, span.failed) == (attributes, "error.type" in attributes)
    [sent] = collector.requests[0].resource_spans[0].scope_spans[0].spans
    assert (list(sent.events), sent.status.message) == ([], "")


async def test_spans_that_the_collector_turns_down_are_counted(traced):
    def counts():
        names = ("dealerd_spans_sent_total", "dealerd_spans_failed_total")
        return [REGISTRY.get_sample_value(name) for name in names]

    sent, failed = counts()
    with traced() as collector:
        for collector.status, expected in (
            (400, [sent, failed + 1]),
            (200, [sent + 1, failed + 1]),
        ):
            with called(1):
                pass
            await wait_until(lambda expected=expected: counts() == expected)


@pytest.mark.parametrize(
    ("variables", "complaint"),
    [
        ({"OTEL_SDK_DISABLED": "true"}, ""),
        ({"OTEL_TRACES_EXPORTER": "none"}, ""),
        ({"OTEL_TRACES_EXPORTER": "pigeon"}, "names pigeon"),
        ({"OTEL_EXPORTER_OTLP_TRACES_PROTOCOL": "http/json"}, "must be http/protobuf or grpc"),
        ({"OTEL_BSP_MAX_QUEUE_SIZE": "-1"}, "max_queue_size"),
        ({"protocol": "grpc", "OTEL_EXPORTER_OTLP_COMPRESSION": "zip"}, "compression"),
        ({"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": "me:hunter2@127.0.0.1"}, "an http:// or https://"),
        ({"OTEL_EXPORTER_OTLP_ENDPOINT": "http://me:hunter2/@127.0.0.1"}, "an http:// or https://"),
    ],
)
def test_a_service_runs_without_traces_if_told_to_or_set_up_wrongly(traced, variables, complaint):
    with capture_logs() as logs, traced(**variables), called(1):
        assert (tracing.current(), tracing.metadata(), tracing.headers()) == (None, (), None)
    assert (complaint in str(logs), len(logs)) == (True, bool(complaint))
    assert "hunter2" not in str(logs)


@pytest.mark.parametrize("protocol", ["http/protobuf", "grpc"])
def test_a_malformed_header_is_not_quoted_in_the_log(traced, protocol, caplog):
    with traced(protocol, OTEL_EXPORTER_OTLP_HEADERS="Authorization: Bearer hunter2"):
        pass
    assert ("hunter2" in caplog.text, "name=value" in caplog.text) == (False, True)


def test_without_the_extra_the_log_says_what_to_install(traced, monkeypatch):
    monkeypatch.delitem(sys.modules, "dealerd.runtime.tracer", raising=False)
    monkeypatch.setitem(sys.modules, "opentelemetry", None)
    with capture_logs() as logs, traced(), called(1):
        assert tracing.current() is None
    assert "install dealerd[tracing]" in logs[0]["event"]


@pytest.mark.long
def test_while_traces_are_off_no_service_imports_opentelemetry():
    program = f"""
import sys, {", ".join(f"dealerd_services.{name}.main" for name in SERVICES)}
from dealerd.runtime import tracing
with tracing.exporting("table"), tracing.serving("call", {{}}):
    print([name for name in sys.modules if name.startswith("opentelemetry")])
"""
    assert run(sys.executable, "-c", program) == "[]\n"


@pytest.mark.long
def test_a_silent_collector_holds_up_neither_work_nor_the_exit_and_the_log_names_the_trace():
    program = """
import sys, structlog
from dealerd.runtime import logs, tracing
sys.stderr = sys.stdout
logs.configure_logs("table")
with tracing.exporting("table"):
    for _ in range(5000):
        with tracing.span("step", None):
            pass
    with tracing.serving("call", {"traceparent": f"00-{7:032x}-{7:016x}-01"}):
        structlog.get_logger().info("done")
"""
    with socket.create_server(("127.0.0.1", 0)) as silent:
        env = {
            "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{silent.getsockname()[1]}",
            "OTEL_EXPORTER_OTLP_TIMEOUT": "100000",
        }
        printed = run(sys.executable, "-c", program, env=env, timeout=120)
    lines = [json.loads(line) for line in printed.splitlines()]
    assert [line["trace_id"] for line in lines if line["event"] == "done"] == [f"{7:032x}"]
