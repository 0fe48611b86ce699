"""Loopback ports that stay a room's own, also while the process behind one is down."""

import socket
import sys

from dealerd.runtime.errors import CannotStart

HOST = "127.0.0.1"


class ReservedPorts:
    def __init__(self) -> None:
        self._held: list[socket.socket] = []

    def reserve(self, port: int = 0) -> str:
        """An address on this port, or on any free one."""
        holder = socket.socket()
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            holder.bind((HOST, port))
        except OSError as error:
            holder.close()
            raise CannotStart(
                f"cannot listen on {HOST}:{port} ({error.strerror}): choose another port"
            ) from None
        address = f"{HOST}:{holder.getsockname()[1]}"
        # Linux lets a server listen on a port that is only bound, and gives it to nobody else.
        if sys.platform == "linux":
            self._held.append(holder)
        else:
            holder.close()
        return address

    def close(self) -> None:
        while self._held:
            self._held.pop().close()
