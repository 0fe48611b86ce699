"""The asynchronous Python client. `docs/client.md` is its manual."""

from dealerd.client.calls import pages
from dealerd.client.checking import FinishedHand, Verdict
from dealerd.client.player import Client, Player
from dealerd.client.state import SeatState, TableState
from dealerd.client.table import Table
from dealerd.client.tokens import TokenSource
from dealerd.runtime.errors import (
    AlreadyExists,
    InvalidArgument,
    NotFound,
    PermissionDenied,
    Refused,
    ResourceExhausted,
    TokenExpired,
    Unauthenticated,
    Unavailable,
)

__all__ = [
    "AlreadyExists",
    "Client",
    "FinishedHand",
    "InvalidArgument",
    "NotFound",
    "PermissionDenied",
    "Player",
    "Refused",
    "ResourceExhausted",
    "SeatState",
    "Table",
    "TableState",
    "TokenExpired",
    "TokenSource",
    "Unauthenticated",
    "Unavailable",
    "Verdict",
    "pages",
]
