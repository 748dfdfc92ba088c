"""Connections that send nothing, or half of a request, are closed; and there is room for many."""

import asyncio
import resource
import socket
import sys
import time
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection

import psutil
import pytest

from arena.listening import allow_many_connections
from arena.rules import GAMES
from arena.service import bots, leagues
from arena.store import Store
from benchmarks.fetching import fetch, get
from tests.harness import Part, free_port
from tests.referee.pretend_runner import PretendRunner
from tests.waiting import PATIENCE, eventually

_PART = """
import resource, runpy, sys, arena.listening
resource.setrlimit(resource.RLIMIT_NOFILE, (256, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
arena.listening.REQUEST_SECONDS = 3
runpy.run_module(sys.argv[1], run_name="__main__")
"""
WHOLE = b"GET /metrics HTTP/1.1\r\nHost: arena\r\n\r\n"
HALVES = [
    b"",
    b"GET /metr",
    WHOLE[:-2],
    WHOLE + b"GET /metr",
    b"POST /sign-in HTTP/1.1\r\nHost: arena\r\nContent-Length: 100\r\n\r\ntoken=",
]


def answers(url):
    with suppress(OSError):
        return fetch(url)


@pytest.fixture(scope="module")
def parts(redis_server, tmp_path_factory):
    """Each begins with leave to open 256 files."""
    folder, started = tmp_path_factory.mktemp("listening"), {}
    redis_server.client.flushall()
    with ExitStack() as undo:
        for module, variable in [
            ("referee", "ARENA_METRICS_PORT"),
            ("arena.dashboard", "ARENA_HTTP_PORT"),
        ]:
            env = {"ARENA_REDIS_URL": redis_server.url, "ARENA_DATA": folder}
            env |= {"ARENA_PORT": free_port(), variable: (port := free_port())}
            part = Part([sys.executable, "-c", _PART, module], folder / f"{module}.log", env)
            undo.callback(part.kill)
            part.port, part.url, started[module] = port, f"http://127.0.0.1:{port}", part
        for part in started.values():
            eventually(lambda part=part: answers(f"{part.url}/metrics"))
        eventually(lambda: started["referee"].logged("referee started"))
        yield started


def sent(port, data):
    connection = socket.create_connection(("127.0.0.1", int(port)), PATIENCE)
    connection.sendall(data)
    return connection


def is_closed_by_the_server(connection):
    """One that stays open raises `TimeoutError`."""
    with connection, suppress(ConnectionResetError):
        while connection.recv(1 << 16):
            pass
    return True


@pytest.mark.long
def test_every_port_closes_silent_and_half_sent_requests_but_no_stream_of_events(
    parts, redis_server
):
    dashboard = parts["arena.dashboard"]
    with get(f"{dashboard.url}/events/") as events:
        connections = [sent(part.port, half) for part in parts.values() for half in HALVES]
        connections.append(sent(parts["referee"].env["ARENA_PORT"], b""))
        assert all(map(is_closed_by_the_server, connections))

        async def add_a_league():
            async with Store.at(redis_server.url) as store:
                await leagues.create(store, "latecomers", GAMES["partnership"])

        asyncio.run(add_a_league())
        assert any(b"latecomers" in line for line in events)
    assert not [part for part in parts.values() if "Traceback" in part.log_file.read_text()]


def test_a_request_that_comes_a_byte_at_a_time_gains_no_time(parts):
    def is_refused():
        try:
            connection.sendall(b"x")
        except ConnectionError:
            return True

    with sent(parts["referee"].port, WHOLE[:-2] + b"Slow: ") as connection:
        assert eventually(is_refused)


@pytest.mark.long
def test_an_upload_that_keeps_coming_may_outlast_the_time_for_a_request(parts, redis_server):
    def slowly():
        yield b'--b\r\nContent-Disposition: form-data; name="file"; filename="bot"\r\n\r\n#!'
        for _ in range(16):
            time.sleep(0.25)
            yield bytes(256 << 10)
        yield b"\r\n--b--\r\n"

    with PretendRunner(redis_server.url) as runner:
        token = runner.do(lambda store: bots.register(store, "slow")).token
        headers = {"Authorization": f"Bearer {token}"}
        headers["Content-Type"] = "multipart/form-data; boundary=b"
        with closing(HTTPConnection("127.0.0.1", parts["arena.dashboard"].port, PATIENCE)) as link:
            link.request("POST", "/my/upload", slowly(), headers)
            assert link.getresponse().headers["Location"].startswith("/my/bots/slow?")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows another process's limits")
def test_each_part_raises_its_limit_on_open_files(parts):
    for part in parts.values():
        soft, hard = psutil.Process(part.process.pid).rlimit(resource.RLIMIT_NOFILE)
        assert soft == hard


@pytest.mark.parametrize(("start", "allowed", "end"), [(256, 10_240, 8192), (9000, 10_240, 9000)])
def test_where_no_limit_is_claimed_and_yet_refused_the_limit_is_raised_and_never_lowered(
    monkeypatch, start, allowed, end
):
    limits = [(start, resource.RLIM_INFINITY)]

    def as_macos_does(_, wanted):
        if not 0 <= wanted[0] <= allowed:
            raise ValueError("current limit exceeds maximum limit")
        limits.append(wanted)

    monkeypatch.setattr(resource, "getrlimit", lambda _: limits[-1])
    monkeypatch.setattr(resource, "setrlimit", as_macos_does)
    allow_many_connections()
    assert limits[-1] == (end, resource.RLIM_INFINITY)


def test_links_have_the_scheme_of_a_proxy_that_is_not_on_the_usual_address(parts, redis_server):
    async def add_a_bot():
        async with Store.at(redis_server.url) as store:
            await bots.register(store, "ada")

    asyncio.run(add_a_bot())
    port = parts["arena.dashboard"].port
    # As behind Docker, where the proxy's connections come from the bridge's address.
    source = "127.0.0.2" if sys.platform == "linux" else "127.0.0.1"
    with closing(HTTPConnection("127.0.0.1", port, PATIENCE, (source, 0))) as proxy:
        proxy.request(
            "GET", "/bots/ada", headers={"Host": "arena.example.org", "X-Forwarded-Proto": "https"}
        )
        assert b"(https://arena.example.org/bots/ada/badge.svg" in proxy.getresponse().read()
