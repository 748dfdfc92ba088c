"""A relay on loopback with a narrow way down, and a queue before it as deep as need be."""

import socket
import threading
import time
from contextlib import ExitStack, suppress
from queue import SimpleQueue


class SlowLink(ExitStack):
    def __init__(self, target, bits_per_second):
        super().__init__()
        host, _, port = target.rpartition(":")
        self._target, self._byte_seconds = (host, int(port)), 8 / bits_per_second
        self._listener = self._own(socket.create_server(("127.0.0.1", 0)))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self.carried = 0
        """Bytes, on the way down."""
        self.silent = False
        """Once set, nothing passes either way, and nothing is closed."""
        _start(self._accept)

    def _own(self, end):
        self.enter_context(end)
        self.callback(_shut, end)
        return end

    def _accept(self):
        with suppress(OSError):
            while True:
                near = self._own(self._listener.accept()[0])
                far = self._own(socket.create_connection(self._target))
                up, down = SimpleQueue(), SimpleQueue()
                _start(_read, near, up)
                _start(_read, far, down)
                _start(self._write, up, far, False)
                _start(self._write, down, near, True)

    def _write(self, queue, end, slowly):
        with suppress(OSError):
            while (data := queue.get()) and not self.silent:
                if slowly:
                    time.sleep(len(data) * self._byte_seconds)
                    self.carried += len(data)
                end.sendall(data)
        if not self.silent:
            _shut(end)


def _read(end, queue):
    with suppress(OSError):
        while data := end.recv(4096):
            queue.put(data)
    queue.put(b"")


def _shut(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)


def _start(work, *arguments):
    threading.Thread(target=work, args=arguments, daemon=True).start()
