"""`--signing-key`: the key with which a command signs its bots in."""

import os
from pathlib import Path
from typing import Annotated

import typer

from dealerd.formats.text import decode_text
from dealerd.runtime.errors import CannotStart
from dealerd.runtime.tokens import load_signing_key
from dealerd_services.cli.common.connection import RoomConnection
from dealerd_services.local_room.keyfiles import SIGNING_KEY

SigningKey = Annotated[
    Path | None,
    typer.Option(
        envvar="DEALERD_TOKEN_SIGNING_KEY_FILE",
        exists=True,
        dir_okay=False,
        metavar="FILE",
        help="A remote room's token key, to sign the bots in with.",
    ),
]


def signing_key_for(room: RoomConnection, path: Path | None) -> str:
    key = os.environ.get("DEALERD_TOKEN_SIGNING_KEY")
    if path:
        key = decode_text(path.read_bytes(), errors="replace")
    if key is None and room.folder:
        return room.folder.keys[SIGNING_KEY]
    if key is None:
        raise CannotStart("bots in a remote room need the key that signs its tokens: --signing-key")
    try:
        load_signing_key(key)
    except ValueError as error:
        raise CannotStart(f"the signing key {error}") from None
    return key
