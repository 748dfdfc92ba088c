import socket

import pytest

from arena.errors import InvalidInput, Refused
from arena.stack.ports import Ports, is_listening

HOST = "127.0.0.1"


@pytest.fixture
def ports():
    with Ports(HOST) as ports:
        yield ports


def test_a_server_can_listen_on_its_reserved_port_time_and_again(ports):
    port = ports.reserve(0, "--port")
    for _ in range(2):
        assert not is_listening(HOST, port)
        with socket.create_server((HOST, port)):
            assert is_listening(HOST, port)


def test_a_port_in_use_is_refused_if_asked_for_and_avoided_if_only_preferred(ports):
    with socket.create_server((HOST, 0)) as other:
        busy = other.getsockname()[1]
        with pytest.raises(Refused, match=f"port {busy} is in use .* --http-port"):
            ports.reserve(busy, "--http-port")
        assert ports.prefer(busy) != busy


def test_one_port_cannot_serve_twice(ports):
    port = ports.reserve(0, "--port")
    with pytest.raises(InvalidInput, match="two things"):
        ports.reserve(port, "--http-port")


def test_further_referees_cannot_run_past_the_last_port(ports):
    with pytest.raises(InvalidInput, match="no port 65536"):
        ports.reserve(65536, "--port")
