"""Choosing the ports before any part starts, so that a part keeps its own when it restarts."""

import errno
import socket
import sys
from contextlib import ExitStack, suppress

from arena.errors import InvalidInput, Refused, quoted

_LOOPBACK_FOR = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def reachable(host: str) -> str:
    """The address at which this machine reaches a server that listens on `host`."""
    return _LOOPBACK_FOR.get(host, host)


def is_listening(host: str, port: int) -> bool:
    with suppress(OSError), socket.create_connection((host, port), timeout=1):
        return True
    return False


class Ports(ExitStack):
    """The ports of one arena, reserved until the block ends."""

    def __init__(self, host: str) -> None:
        super().__init__()
        self._host = host
        self._taken: set[int] = set()
        try:
            found = socket.getaddrinfo(host, 0, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            raise InvalidInput(f"--host {quoted(host)} is not an address or a known name") from None
        self._family: int = found[0][0]
        self._address: tuple[object, ...] = found[0][4]

    def reserve(self, port: int, flag: str) -> int:
        """The port that `flag` asks for, or a free one for 0."""
        advice = f"choose another with {flag} (0 picks a free one)"
        if port > 65535:
            raise InvalidInput(f"there is no port {port}: {advice}")
        if port in self._taken:
            raise InvalidInput(f"port {port} is wanted for two things: {advice}")
        try:
            return self._bind(port)
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise Refused(f"port {port} is in use on {self._host}: {advice}") from None
            if error.errno == errno.EACCES:
                raise Refused(f"you may not listen on port {port}: {advice}") from None
            raise Refused(f"cannot listen on --host {self._host}: {error.strerror}") from None

    def prefer(self, port: int) -> int:
        """That port if it is free, or else any."""
        try:
            return self.reserve(port, "")
        except (InvalidInput, Refused):
            return self._bind(0)

    def _bind(self, port: int) -> int:
        holder = self.enter_context(socket.socket(self._family))
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind((self._address[0], port, *self._address[2:]))
        bound: int = holder.getsockname()[1]
        # Linux lets a server listen where this socket is merely bound, yet gives the port to no
        # outgoing connection while that server is down. Other systems would refuse the server.
        if sys.platform != "linux":
            holder.close()
        self._taken.add(bound)
        return bound
