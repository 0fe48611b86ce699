"""What the listener of WebSockets needs to use aiofastnet's TLS."""

import logging
from typing import Final

BUFFERS: Final = dict.fromkeys(("ssl_incoming_bio_size", "ssl_outgoing_bio_size"), 16 * 1024 + 64)
"""asyncio's own TLS holds a buffer of 256 KiB for each connection."""


def hush_hang_ups() -> None:
    """aiofastnet 1.2 logs a hang-up in a handshake as an error, with a class for its exception."""
    logging.getLogger("asyncio").addFilter(_is_no_hang_up)


def _is_no_hang_up(record: logging.LogRecord) -> bool:
    return ConnectionResetError not in (record.exc_info or ())[1:2]
