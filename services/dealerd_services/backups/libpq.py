"""Turns the services' database URL into what `pg_dump` takes."""

import contextlib
import re
import tempfile
from collections.abc import Iterator
from typing import Final
from urllib.parse import parse_qsl, quote, unquote, urlencode

from dealerd.runtime.database_url import trust_system
from dealerd.runtime.settings import DatabaseSettings

_PASSWORD: Final = re.compile(r"(?P<kept>://[^:/?@]*):(?P<password>[^/?]*)(?=@)")
# Any other is a server setting or asks for nothing, and libpq refuses those that it does not know.
_PASSED_ON: Final = re.compile(
    "host|port|dbname|database|user|passfile|service|options|target_session_attrs|connect_timeout"
    "|keepalives.*|tcp_user_timeout|channel_binding|gssencmode|gsslib|krbsrvname"
    "|ssl(mode|rootcert|cert|key|crl|negotiation|_m.._protocol_version)"
)


@contextlib.contextmanager
def libpq_target(settings: DatabaseSettings) -> Iterator[tuple[str, dict[str, str]]]:
    """A URL and variables. Anyone can read a program's arguments, so the URL has no password."""
    place, _, query = settings.database_url.get_secret_value().partition("?")
    parameters = dict(parse_qsl(query))
    if parameters.get("sslrootcert") == "system":
        trust_system(parameters)  # libpq knows that word only from version 16

    password = parameters.get("password", "")
    if found := _PASSWORD.search(place):
        place = place[: found.start()] + found["kept"] + place[found.end() :]
        password = unquote(found["password"]) or password
    if settings.database_password:
        password = settings.database_password.get_secret_value()
    env = {"PGPASSWORD": password} if password else {}

    kept = {name: value for name, value in parameters.items() if _PASSED_ON.fullmatch(name)}
    url = f"{place}?{urlencode(kept, safe='@/', quote_via=quote)}".rstrip("?")
    if "sslpassword" not in parameters:
        yield url, env
        return
    # libpq has no variable for this one.
    with tempfile.NamedTemporaryFile("w") as services:
        print(f"[dealerd]\nsslpassword={parameters['sslpassword']}", file=services, flush=True)
        yield url, env | {"PGSERVICEFILE": services.name, "PGSERVICE": "dealerd"}
