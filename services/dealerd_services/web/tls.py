"""The web service's TLS context."""

import ssl
import tempfile
from pathlib import Path

import structlog

from dealerd.runtime.certificates import Identity, Pems
from dealerd.runtime.errors import CannotStart

log = structlog.get_logger()


def renewing_context(identity: Identity) -> ssl.SSLContext:
    """Each handshake gets the identity's latest certificate."""
    served = identity.pems
    try:
        first = latest = _context(served)
    except ssl.SSLError:
        prefix = f"DEALERD_{identity.name.upper()}"
        raise CannotStart(f"{prefix}_CERT and {prefix}_KEY must be a PEM pair") from None

    def choose(connection: ssl.SSLSocket | ssl.SSLObject, *_: object) -> None:
        nonlocal served, latest
        if identity.pems is not served:
            served = identity.pems
            try:
                latest = _context(served)
            except OSError as error:
                log.warning(
                    "the old certificate is kept", certificate=identity.name, why=str(error)
                )
        connection.context = latest

    # OpenSSL calls this whether or not the client names a server.
    first.sni_callback = choose
    return first


def _context(pems: Pems) -> ssl.SSLContext:
    """Python reads keys only from files."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "identity.pem")
        file.write_bytes(b"%s\n%s\n" % (pems.key, pems.cert))
        context.load_cert_chain(file)
    return context
