"""The Python client, as the commands that play and audit open it."""

from dealerd.client import Client, TokenSource
from dealerd_services.cli.common.connection import STAFF, RoomConnection

_IMPATIENT_SECONDS = 5


def open_client(
    room: RoomConnection, token: TokenSource, retry_seconds: float = 60, *, verify: bool = True
) -> Client:
    return Client(
        room.address,
        token,
        tls=room.credentials or False,
        server_name=room.server_name,
        verify=verify,
        retry_seconds=retry_seconds,
    )


def open_operator(room: RoomConnection) -> Client:
    """For a person who waits at a terminal, and would rather hear soon that nobody answers."""
    return open_client(room, room.token("operator", *STAFF), _IMPATIENT_SECONDS)


def open_patient_operator(room: RoomConnection) -> Client:
    """For long work, which should outlast an outage and its first token."""
    return open_client(room, lambda: room.token("operator", *STAFF))
