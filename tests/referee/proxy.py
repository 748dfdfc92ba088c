"""A loopback proxy that can go silent without closing anything."""

import selectors
import socket
import threading
from contextlib import ExitStack, suppress


class Proxy(ExitStack):
    """It carries one connection."""

    def __init__(self, target):
        super().__init__()
        self.silent = False
        self._target = target
        self._listener = self.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._carry, daemon=True).start()

    def _carry(self):
        host, _, port = self._target.rpartition(":")
        with suppress(OSError, ValueError), selectors.DefaultSelector() as selector:
            near = self.enter_context(self._listener.accept()[0])
            far = self.enter_context(socket.create_connection((host, int(port))))
            selector.register(near, selectors.EVENT_READ, far)
            selector.register(far, selectors.EVENT_READ, near)
            while True:
                for key, _ in selector.select():
                    if self.silent or not (data := key.fileobj.recv(1 << 16)):
                        return
                    key.data.sendall(data)
