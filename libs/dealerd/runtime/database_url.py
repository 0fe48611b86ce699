"""Takes a libpq URL apart, into a URL for each host and the parameters that asyncpg lacks.

asyncpg sends any parameter that it does not know to the server, as a setting.
"""

import os
import re
import socket
import ssl
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

from dealerd.runtime.errors import CannotStart

_URL = re.compile(r"(\w+://(?:[^/?@]*@)?)([^/?]*)([^?]*)\??(.*)", re.DOTALL)

# Each may have the values that ask for nothing more than we do.
_CHOICES = {
    "channel_binding": ("disable", "prefer"),
    "gssencmode": ("disable", "prefer"),
    "load_balance_hosts": ("disable",),
    "sslcertmode": ("allow",),
    "sslcompression": ("0", "1"),
    "sslsni": ("1",),
    "target_session_attrs": ("any", "primary", "read-write", "prefer-standby"),
}
_UNSUPPORTED = ("hostaddr", "replication", "require_auth", "requirepeer", "sslcrldir")
# With the most that Linux takes.
_TCP_OPTIONS = {
    "keepalives_idle": ("TCP_KEEPIDLE", 32767),
    "keepalives_interval": ("TCP_KEEPINTVL", 32767),
    "keepalives_count": ("TCP_KEEPCNT", 127),
    "tcp_user_timeout": ("TCP_USER_TIMEOUT", 2**31 - 1),
}


class DatabaseUrl(NamedTuple):
    host_urls: list[str]
    connect_seconds: int
    """0 if the URL does not say."""
    tcp_options: list[tuple[int, int, int]]
    """Arguments for `setsockopt`."""


def parse_database_url(url: str) -> DatabaseUrl:
    """No error quotes a value, since a password with a stray `?` could be in any of them."""
    if (parts := _URL.fullmatch(url)) is None:
        raise _wrong("is malformed")
    start, hosts, path, query = parts.groups()
    try:
        parameters = dict(parse_qsl(query, strict_parsing=True))
    except ValueError:
        raise _wrong("is malformed") from None

    for name, allowed in _CHOICES.items():
        if parameters.pop(name, allowed[0]) not in allowed:
            raise _wrong(f"may set {name} only to {' or '.join(allowed)}")
    for name in _UNSUPPORTED:
        if name in parameters:
            raise _wrong(f"sets {name}, which dealerd does not support")
    parameters.pop("fallback_application_name", None)
    if parameters.get("sslrootcert") == "system":
        trust_system(parameters)
    connect_seconds = _pop_number(parameters, "connect_timeout")
    tcp_options = _pop_tcp_options(parameters)

    if hosts:
        places = [(host, parameters) for host in hosts.split(",")]
    else:
        # As in libpq, a service file comes before the environment.
        for name, variable in (("host", "PGHOST"), ("port", "PGPORT")):
            if os.environ.get(variable) and "service" not in parameters:
                parameters.setdefault(name, os.environ[variable])
        places = [("", parameters | place) for place in _places_in_query(parameters)]
    urls = [f"{start}{host}{path}?{urlencode(each)}" for host, each in places]
    return DatabaseUrl(urls, connect_seconds, tcp_options)


def _places_in_query(parameters: dict[str, str]) -> list[dict[str, str]]:
    if "host" not in parameters:
        return [{}]
    hosts = parameters["host"].split(",")
    if "," not in parameters.get("port", ""):
        return [{"host": host} for host in hosts]
    ports = parameters["port"].split(",")
    if len(ports) != len(hosts):
        raise _wrong("must have one port, or one for each host")
    return [{"host": host, "port": port} for host, port in zip(hosts, ports, strict=True)]


def trust_system(parameters: dict[str, str]) -> None:
    # Anyone can get a certificate from a public authority, so only the name in it proves anything.
    if parameters.setdefault("sslmode", "verify-full") != "verify-full":
        raise _wrong("may set sslrootcert=system only with sslmode=verify-full")
    if (bundle := ssl.get_default_verify_paths().cafile) is None:
        raise _wrong("sets sslrootcert=system, but this system has no file of authorities")
    parameters["sslrootcert"] = bundle


def _pop_tcp_options(parameters: dict[str, str]) -> list[tuple[int, int, int]]:
    keepalives = _pop_number(parameters, "keepalives", default=1)
    options: list[tuple[int, int, int]] = [(socket.SOL_SOCKET, socket.SO_KEEPALIVE, keepalives)]
    for name, (option, most) in _TCP_OPTIONS.items():
        if (value := _pop_number(parameters, name)) > most:
            raise _wrong(f"may set {name} to {most} at most")
        # As in libpq, 0 leaves the system's default, and a system without the option ignores it.
        if value and hasattr(socket, option):
            options.append((socket.IPPROTO_TCP, getattr(socket, option), value))
    return options


def _pop_number(parameters: dict[str, str], name: str, default: int = 0) -> int:
    text = parameters.pop(name, str(default))
    if not re.fullmatch(r"-?[0-9]{1,9}", text):
        raise _wrong(f"must set {name} to a whole number")
    return max(0, int(text))


def _wrong(what: str) -> CannotStart:
    return CannotStart(f"DEALERD_DATABASE_URL {what}")
