"""gRPC channels that spread calls over replicas and leave a dead one quickly."""

import socket
from collections.abc import Callable

import grpc

from dealerd.runtime.addresses import join_address, split_address
from dealerd.runtime.errors import CannotStart

_OPTIONS: list[tuple[str, int | str]] = [
    ("grpc.lb_policy_name", "round_robin"),
    ("grpc.enable_http_proxy", 0),
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.max_receive_message_length", 64 * 1024 * 1024),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 500),
    # Despite its name, this is how long one attempt to connect may take.
    ("grpc.min_reconnect_backoff_ms", 3000),
    # A stopped process keeps its sockets open, so only an unanswered ping gives it away.
    ("grpc.keepalive_time_ms", 1000),
    ("grpc.keepalive_timeout_ms", 2500),
    ("grpc.http2.ping_timeout_ms", 2500),
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.max_pings_without_data", 0),
]


def open_channel(
    addresses: str,
    credentials: grpc.ChannelCredentials | None = None,
    server_name: str | None = None,
) -> grpc.aio.Channel:
    """To one `host:port`, whose name may have many records, or to a comma list of them."""
    return channel_opener(addresses, server_name)(credentials)


def channel_opener(
    addresses: str, server_name: str | None
) -> Callable[[grpc.ChannelCredentials | None], grpc.aio.Channel]:
    """The same for many channels. Opening one neither blocks nor fails."""
    endpoints = [split_address(address) for address in addresses.split(",")]
    target = f"dns:///{addresses}" if len(endpoints) == 1 else _fixed_target(endpoints)
    name = ("grpc.ssl_target_name_override", server_name or endpoints[0][0])

    def open_one(credentials: grpc.ChannelCredentials | None) -> grpc.aio.Channel:
        if credentials is None:
            return grpc.aio.insecure_channel(target, _OPTIONS)
        return grpc.aio.secure_channel(target, credentials, [*_OPTIONS, name])

    return open_one


def _fixed_target(endpoints: list[tuple[str, int]]) -> str:
    """gRPC takes a list only as IP addresses of one family, so names are resolved now."""
    if all(":" in host for host, _ in endpoints):
        return "ipv6:" + ",".join(join_address(host, port) for host, port in endpoints)
    resolved = []
    for host, port in endpoints:
        try:
            resolved.append(join_address(socket.gethostbyname(host), port))
        except OSError:
            raise CannotStart(f"{host} has no IPv4 address: check the list of addresses") from None
    return "ipv4:" + ",".join(resolved)
