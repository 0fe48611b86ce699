"""Telling a dependency that is down from a bug."""

import sys

import grpc

from dealerd.runtime.errors import Unavailable

# SQLSTATE classes: connection, transaction rollback (deadlocks), resources, operator intervention.
_PASSING_CLASSES = ("08", "40", "53", "57")
# Lock not available, idle in a transaction too long, and read-only after a failover.
_PASSING_STATES = ("55P03", "25P03", "25006")


def is_outage(error: BaseException) -> bool:
    """Whether the same call may well succeed later. It may also have taken effect already."""
    if isinstance(error, Unavailable | OSError | grpc.RpcError):  # TimeoutError is an OSError
        return True
    # Services without a database or a bus don't pay for importing their drivers.
    if (nats := sys.modules.get("nats.errors")) and isinstance(error, nats.Error):
        return True
    if asyncpg := sys.modules.get("asyncpg"):
        if isinstance(error, asyncpg.PostgresError):
            state = str(error.sqlstate)
            return state.startswith(_PASSING_CLASSES) or state in _PASSING_STATES
        if isinstance(error, asyncpg.InterfaceError):
            return any(word in str(error) for word in ("closed", "closing", "released"))
        return isinstance(error, asyncpg.InternalClientError)
    return False
