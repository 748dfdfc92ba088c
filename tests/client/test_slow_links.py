"""Long answers on a link of 1 Mbit/s, from a server that pings as a referee does."""

from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from arena.client import Client, connection
from arena.errors import Unavailable
from arena.v1.matches_pb2 import GetRecordResponse
from arena.wire.channels import SERVER_OPTIONS
from arena.wire.endpoint import Endpoint
from tests.client.slow_link import SlowLink
from tests.waiting import eventually

pytestmark = pytest.mark.long

PIECES = [bytes(800_000), b"the end"]
"""The first takes longer than a ping may."""


@pytest.fixture
def link():
    def record(*_):
        return (GetRecordResponse(chunk=each).SerializeToString() for each in PIECES)

    methods = {"GetRecord": grpc.unary_stream_rpc_method_handler(record)}
    handler = grpc.method_handlers_generic_handler("arena.v1.MatchService", methods)
    server = grpc.server(ThreadPoolExecutor(4), [handler], options=SERVER_OPTIONS)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    with SlowLink(f"127.0.0.1:{port}", 1_000_000) as slow:
        yield slow
    server.stop(0).wait()


def test_a_long_answer_comes_whole(link):
    with Client(Endpoint((link.address,))) as client:
        assert client.record("1-1") == b"".join(PIECES)


def test_a_link_that_goes_silent_in_a_long_answer_is_still_noticed(link, monkeypatch):
    with Client(Endpoint((link.address,))) as client, ThreadPoolExecutor(1) as thread:
        record = thread.submit(client.record, "1-1")
        eventually(lambda: link.carried > 20_000, "the answer to begin")
        monkeypatch.setattr(connection, "SILENCE_SECONDS", 0.1)
        link.silent = True
        with pytest.raises(Unavailable, match="lost the connection"):
            record.result()
