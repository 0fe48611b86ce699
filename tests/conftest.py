"""Real servers for every test that wants them. Each starts on first use."""

import gc
import os
import sys

import pytest
import structlog

# Collecting the tests makes many objects and little garbage.
gc.disable()

# The tests start about a hundred processes. Without bytecode, each compiles all that it imports.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

# Before gRPC is imported, as in the CLI. A developer's own settings must not reach the tests.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
for variable in [name for name in os.environ if name.startswith(("DEALERD_", "OTEL_"))]:
    if variable != "DEALERD_CACHE":
        del os.environ[variable]

# Services that run inside a test must not log into the output of a command that does.
# Their tracebacks are plain, since a rich one takes a second to draw.
structlog.configure(
    processors=[
        *structlog.get_config()["processors"][:-1],
        structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback),
    ],
    logger_factory=structlog.PrintLoggerFactory(sys.__stderr__),
    wrapper_class=structlog.make_filtering_bound_logger("info"),
)

pytest_plugins = [
    "tests.support.fixtures",
    "tests.support.forking",
    "tests.support.shared_rooms",
    "tests.support.skips",
    "dealerd.pytest_plugin",
    "pytester",
]


def pytest_collection_finish():
    # Or the collector walks every imported module again and again.
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop():
    """Also in the process that leads the workers, which collects no tests."""
    gc.enable()
