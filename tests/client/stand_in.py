"""A real gRPC server that does what a test tells it, such as die in the middle of a call."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc

from arena.wire.channels import SERVER_OPTIONS
from tests.harness import free_port


class StandIn(grpc.GenericRpcHandler):
    """Serves each keyword as the method of that name: a function from a context to a response."""

    def __init__(self, **methods):
        self.methods = methods
        self.calls = []
        self._server = grpc.server(ThreadPoolExecutor(4), [self], options=SERVER_OPTIONS)
        self.address = f"127.0.0.1:{free_port()}"
        self._server.add_insecure_port(self.address)
        self._server.start()

    def service(self, details):
        name = details.method.rpartition("/")[2]
        if name not in self.methods:
            return None

        def handle(_, context):
            self.calls.append(name)
            return self.methods[name](context).SerializeToString()

        return grpc.unary_unary_rpc_method_handler(handle)

    def stop(self):
        """Begin to stop. The event that is returned is set when that is done."""
        return self._server.stop(0)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


@contextmanager
def dead_address(*, silent=False):
    """A port that is ours, and refuses connections or else takes them and says nothing."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        if silent:
            held.listen()
        yield f"127.0.0.1:{held.getsockname()[1]}"
