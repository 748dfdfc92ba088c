"""A relay between two sockets of the test's own, which can break what passes through it."""

import socket
import threading
from contextlib import suppress


class Relay:
    """Listens on loopback, and connects each client to `target`: a (host, port) or a path."""

    def __init__(self, target):
        self.target = target
        """A change leaves the connections that are open as they are."""
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self.loses_reply_to = lambda request: False
        """If true of a request, that is delivered, and the connection is cut before its reply."""
        self.connections = 0
        self._open = []
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        _hang_up(self._listener)
        self.cut()

    def cut(self):
        """Break every connection that is open now."""
        ends, self._open = self._open, []
        _hang_up(*ends)

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self.connections += 1
                threading.Thread(target=self._serve, args=(client,), daemon=True).start()

    def _serve(self, client):
        server = socket.socket(socket.AF_UNIX if isinstance(self.target, str) else socket.AF_INET)
        self._open += [client, server]
        doomed = threading.Event()

        def replies():
            with suppress(OSError):
                while (data := server.recv(1 << 16)) and not doomed.is_set():
                    client.sendall(data)
            _hang_up(client, server)

        with suppress(OSError):
            server.connect(self.target)
            threading.Thread(target=replies, daemon=True).start()
            while data := client.recv(1 << 16):
                if self.loses_reply_to(data):
                    doomed.set()
                server.sendall(data)
        _hang_up(client, server)


def _hang_up(*ends):
    for end in ends:
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
        end.close()
