"""Typed refusals, and how they travel: as a gRPC status, or as a `Refusal` inside a batch."""

import re
from typing import cast

import grpc
from google.protobuf.message import DecodeError
from google.rpc import error_details_pb2, status_pb2
from grpc_status import rpc_status

from dealerd.api.v1 import common_pb2

DOMAIN = "dealerd"

# A status travels in trailers, which gRPC drops above 8 KiB. The message is in there twice, once
# percent-encoded, and it may quote what a user sent.
_MESSAGE_BYTES = 1000
_VALUE_BYTES = 400

_CODES = {code.value[0]: code for code in grpc.StatusCode}
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")


class Refused(Exception):
    """The request was understood and turned down, and nothing changed."""

    code: grpc.StatusCode = grpc.StatusCode.FAILED_PRECONDITION
    reason: str = "REFUSED"

    def __init_subclass__(cls) -> None:
        cls.reason = _WORD_START.sub("_", cls.__name__).upper()

    def __init__(self, message: str, /, **metadata: object) -> None:
        super().__init__(message)
        self.message = _clip(message, _MESSAGE_BYTES)
        self.metadata = {key: _clip(str(value), _VALUE_BYTES) for key, value in metadata.items()}

    def to_refusal(self) -> common_pb2.Refusal:
        return common_pb2.Refusal(
            code=self.code.value[0],
            reason=self.reason,
            message=self.message,
            metadata=self.metadata,
        )

    def to_status(self) -> status_pb2.Status:
        status = status_pb2.Status(code=self.code.value[0], message=self.message)
        status.details.add().Pack(
            error_details_pb2.ErrorInfo(reason=self.reason, domain=DOMAIN, metadata=self.metadata)
        )
        return status

    @staticmethod
    def from_refusal(refusal: common_pb2.Refusal) -> "Refused":
        """The refusal as the closest class of this module, with its own `reason` and `code`."""
        code = _CODES.get(refusal.code, grpc.StatusCode.UNKNOWN)
        kind = _BY_REASON.get(refusal.reason) or _BY_CODE.get(code, Refused)
        refused = kind(refusal.message, **refusal.metadata)
        refused.code = code
        refused.reason = refusal.reason or code.name
        return refused

    @staticmethod
    def from_rpc_error(error: grpc.aio.AioRpcError) -> "Refused":
        """A failed call as a refusal. Without an `ErrorInfo`, its reason is its code's name."""
        refusal = common_pb2.Refusal(code=error.code().value[0], message=error.details() or "")
        info = error_info(error)
        if info is not None:
            refusal.reason = info.reason
            refusal.metadata.update(info.metadata)
        return Refused.from_refusal(refusal)


def error_info(error: grpc.aio.AioRpcError) -> error_details_pb2.ErrorInfo | None:
    """What a dealerd server said about a failed call. None means that none answered."""
    info = error_details_pb2.ErrorInfo()
    try:
        # The error has the three methods of a finished call that this reads.
        status = rpc_status.from_call(cast("grpc.Call", error))
        details = status.details if status else ()
        found = any(detail.Unpack(info) and info.domain == DOMAIN for detail in details)
    except (DecodeError, ValueError):
        return None
    return info if found else None


def message_too_large(limit: int) -> "TooLarge":
    return TooLarge(f"a message may have at most {limit} bytes", limit=limit)


def _clip(text: str, size: int) -> str:
    encoded = text.encode(errors="replace")
    if len(encoded) <= size:
        return encoded.decode()
    return encoded[: size - 3].decode(errors="ignore") + "..."


class InvalidArgument(Refused):
    """The request is malformed, whatever the state of the room."""

    code = grpc.StatusCode.INVALID_ARGUMENT


class NotFound(Refused):
    """What the request names does not exist."""

    code = grpc.StatusCode.NOT_FOUND


class AlreadyExists(Refused):
    """What the request would create exists already."""

    code = grpc.StatusCode.ALREADY_EXISTS


class Unauthenticated(Refused):
    """The token is missing, malformed, or not from an issuer that the room trusts."""

    code = grpc.StatusCode.UNAUTHENTICATED


class TokenExpired(Unauthenticated):
    """The token has expired. Call again with a fresh one."""


class SignedOut(Unauthenticated):
    """The session has ended, or a new link has replaced it. A fresh token does not help."""


class PermissionDenied(Refused):
    """The token's roles do not allow this call."""

    code = grpc.StatusCode.PERMISSION_DENIED


class Banned(PermissionDenied):
    """An admin has banned the player from the room."""


class Unavailable(Refused):
    """Something that the call needs is down. It may have taken effect: repeat it unchanged."""

    code = grpc.StatusCode.UNAVAILABLE


class RequestIdReused(InvalidArgument):
    """The request id was used before, for a request with other content."""


class ResourceExhausted(Refused):
    """The request goes past one of the room's limits."""

    code = grpc.StatusCode.RESOURCE_EXHAUSTED


class RateLimited(ResourceExhausted):
    """The caller sends too much. `retry_after_ms` says when there is room again."""


class TooLarge(ResourceExhausted):
    """A batch holds more items than `limit`."""


class TooManyStreams(ResourceExhausted):
    """The caller already has `limit` streams open."""


class UpgradeIncomplete(Refused):
    """The request uses something that an older replica, which still runs, does not know."""


class Internal(Refused):
    """The server has a bug. Its log has the particulars, under `request_id`."""

    code = grpc.StatusCode.INTERNAL


class CannotStart(Exception):
    """A process cannot run as it is set up. The message is one sentence, with the cure."""


_BY_CODE = {kind.code: kind for kind in Refused.__subclasses__() if kind.code is not Refused.code}
_BY_REASON = {
    kind.reason: kind
    for kind in (
        TokenExpired,
        SignedOut,
        Banned,
        RequestIdReused,
        RateLimited,
        TooLarge,
        TooManyStreams,
        UpgradeIncomplete,
    )
}
