"""The referee's end of play.proto for one program, on loopback."""

import secrets
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import NamedTuple

import grpc

from arena.limits import limits
from arena.v1.play_pb2 import PlayRequest, PlayResponse
from arena.v1.play_pb2_grpc import PlayServiceServicer, add_PlayServiceServicer_to_server
from arena.wire.channels import SERVER_OPTIONS
from arena.wire.endpoint import Endpoint

_STREAMS = 4


class _Ending(NamedTuple):
    code: grpc.StatusCode
    details: str = ""


_Outbox = SimpleQueue[PlayResponse | _Ending]


class ProgramServer(PlayServiceServicer):
    """Its threads only carry frames. One thread of the caller's sends and receives them all."""

    def __init__(self) -> None:
        self.trouble = ""
        """Why the program has no stream, if it has tried for one."""
        self._inbox: SimpleQueue[tuple[_Outbox, PlayRequest]] = SimpleQueue()
        self._outbox: _Outbox = SimpleQueue()
        options = [*SERVER_OPTIONS, ("grpc.max_receive_message_length", limits().frame_bytes)]
        self._server = grpc.server(
            ThreadPoolExecutor(_STREAMS), options=options, maximum_concurrent_rpcs=_STREAMS
        )
        add_PlayServiceServicer_to_server(self, self._server)
        port = self._server.add_insecure_port("127.0.0.1:0")
        self.endpoint = Endpoint((f"127.0.0.1:{port}",), secrets.token_hex(16))
        self._server.start()

    def send(self, frame: PlayResponse) -> None:
        self._outbox.put(frame)

    def receive(self, timeout: float) -> PlayRequest | None:
        """The next frame. One with a hello is a new stream's, to which `send` now writes."""
        try:
            outbox, frame = self._inbox.get(timeout=timeout)
        except Empty:
            return None
        if frame.HasField("hello"):
            self._outbox.put(
                _Ending(grpc.StatusCode.ABORTED, "a newer stream took this one's place")
            )
            self._outbox, self.trouble = outbox, ""
        return frame if outbox is self._outbox else None

    def close(self) -> None:
        self._outbox.put(_Ending(grpc.StatusCode.OK))
        self._server.stop(grace=0.2).wait()

    def Play(
        self, request_iterator: Iterator[PlayRequest], context: grpc.ServicerContext
    ) -> Iterator[PlayResponse]:
        shown = str(dict(context.invocation_metadata()).get("authorization", ""))
        if not secrets.compare_digest(shown.encode(), f"Bearer {self.endpoint.token}".encode()):
            self.trouble = "its call lacks the metadata `authorization: Bearer $ARENA_TOKEN`"
            context.abort(grpc.StatusCode.UNAUTHENTICATED, "the token is missing or unknown")
        self.trouble = "it opened a stream, but sent no hello"
        first = next(request_iterator, None)
        if first is None or not first.HasField("hello"):
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, "the first frame must hold a hello")
        outbox: _Outbox = SimpleQueue()
        context.add_callback(lambda: outbox.put(_Ending(grpc.StatusCode.CANCELLED)))
        self._inbox.put((outbox, first))
        threading.Thread(target=self._read, args=(request_iterator, outbox), daemon=True).start()
        while not isinstance(frame := outbox.get(), _Ending):
            yield frame
        context.set_code(frame.code)
        context.set_details(frame.details)

    def _read(self, frames: Iterator[PlayRequest], outbox: _Outbox) -> None:
        with suppress(grpc.RpcError):
            for frame in frames:
                frame.ClearField("hello")
                self._inbox.put((outbox, frame))
        if outbox is self._outbox:
            self.trouble = "its stream has closed"
