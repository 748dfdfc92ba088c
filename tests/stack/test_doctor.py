"""Each fault that the doctor knows, on a real Redis and real gRPC servers, all on loopback."""

import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import grpc
import pytest
from grpc_health.v1 import health, health_pb2, health_pb2_grpc

from arena.settings import DataFolder
from arena.stack import doctor
from arena.stack.doctor import check_runners
from arena.stack.referee_checks import check_certificate, check_referees
from arena.store.health import Health
from arena.store.runners import LiveRunner
from arena.wire.certificate import Certificate
from tests.certificates import Authority
from tests.harness import free_port


@pytest.fixture
def authority(tmp_path):
    return Authority(tmp_path)


@pytest.fixture
def serve():
    """Starts a server that answers health checks as a referee does, and returns its address."""

    def start(files=None, serving=True):
        server, checks = grpc.server(ThreadPoolExecutor(1)), health.HealthServicer()
        health_pb2_grpc.add_HealthServicer_to_server(checks, server)
        if not serving:
            checks.set("", health_pb2.HealthCheckResponse.NOT_SERVING)
        if files:
            port = server.add_secure_port("127.0.0.1:0", Certificate(*files).credentials())
        else:
            port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        stack.callback(server.stop, None)
        return f"127.0.0.1:{port}"

    with ExitStack() as stack:
        yield start


@pytest.fixture
def visit(tmp_path, monkeypatch):
    monkeypatch.setattr("arena.stack.referee_checks._SECONDS", 60)
    return lambda *addresses: list(check_referees(addresses, DataFolder(tmp_path)))


def holds(finding, state, words):
    assert finding.state == state, finding
    assert words in f"{finding.detail} {finding.fix}"
    assert bool(finding.fix) == (state in ("warning", "failed"))


@pytest.mark.long
def test_the_command_prints_each_fix_and_fails(redis_server, store, tmp_path):
    env = os.environ | {"ARENA_REDIS_URL": redis_server.url, "PATH": str(tmp_path)}
    command = [sys.executable, "-m", "arena", "doctor"]
    redis_server.client.config_set("maxmemory-policy", "allkeys-lru")
    try:
        text, data = (
            subprocess.run([*command, *flags], env=env, capture_output=True, text=True)
            for flags in ([], ["--json"])
        )
    finally:
        redis_server.client.config_set("maxmemory-policy", "noeviction")
    report = json.loads(data.stdout)
    fixes = {each["check"]: each["fix"] for each in report["findings"] if each["state"] == "failed"}
    assert text.returncode == data.returncode == 1
    assert not report["ok"]
    assert list(fixes) == ["redis", "workers", "referee", "sandbox"]
    assert fixes["redis"] == "set `maxmemory-policy noeviction`"
    assert ("bubblewrap" if sys.platform == "linux" else "Linux") in fixes["sandbox"]
    assert all(f"Fix: {fix}" in text.stdout for fix in fixes.values())


@pytest.mark.parametrize(
    ("setting", "cause"), [("maxmemory", "maxmemory"), ("min-replicas-to-write", "replicas")]
)
def test_parts_that_cannot_report_are_not_said_to_have_stopped(
    redis_server, store, monkeypatch, tmp_path, setting, cause
):
    monkeypatch.setenv("ARENA_REDIS_URL", redis_server.url)
    redis_server.client.config_set(setting, 1)
    try:
        redis, *others = doctor.examine(DataFolder(tmp_path))
    finally:
        redis_server.client.config_set(setting, 0)
    holds(redis, "failed", cause)
    assert {each.check: each.state for each in others} == dict.fromkeys(
        ("workers", "referee", "certificate", "sandbox"), "skipped"
    )


@pytest.mark.parametrize("frozen", [False, True])
def test_without_redis_it_says_so_and_keeps_the_password(monkeypatch, tmp_path, frozen):
    monkeypatch.setattr(doctor, "TIMEOUT_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        port = silent.getsockname()[1] if frozen else free_port()
        monkeypatch.setenv("ARENA_REDIS_URL", f"redis://:sesame@127.0.0.1:{port}")
        findings = list(doctor.examine(DataFolder(tmp_path)))
    holds(findings[0], "failed", "Redis does not answer")
    assert [finding.state for finding in findings[1:]] == ["skipped", "skipped"]
    assert "sesame" not in str(findings)


@pytest.mark.parametrize(
    ("url", "warned"),
    [
        ("redis://store.example", True),
        ("redis://store.example?db=1", True),
        ("redis://:sesame@store.example", False),
        ("redis://store.example?password=sesame", False),
        ("redis://localhost", False),
        ("unix:///run/redis.sock", False),
    ],
)
def test_a_redis_on_a_network_should_have_a_password(url, warned):
    found = doctor.Survey(url, Health("redis 7", 0, True, []), [], [], [])
    assert any(each.state == "warning" for each in doctor.check_redis(found)) == warned


@pytest.mark.parametrize(
    ("name", "days", "state", "words"),
    [
        ("arena.example", (-1, 90), "ok", "good until"),
        ("*.example.org", (-1, 90), "ok", "good until"),
        ("arena.example", (-1, 13), "warning", "expires soon"),
        ("arena.example", (-9, -1), "failed", "has expired"),
        ("arena.example", (1, 9), "failed", "not valid yet"),
        ("other.example", (-1, 90), "failed", "ARENA_ADVERTISE"),
    ],
)
def test_a_certificate_is_checked(authority, monkeypatch, name, days, state, words):
    cert, key = authority.issue(name, days=days)
    monkeypatch.setenv("ARENA_TLS_CERT", cert)
    monkeypatch.setenv("ARENA_TLS_KEY", key)
    holds(*check_certificate(["arena.example", "one.example.org"]), state, words)


def test_a_certificate_need_not_name_loopback(authority, monkeypatch):
    cert, key = authority.issue("arena.example", days=(-1, 90))
    monkeypatch.setenv("ARENA_TLS_CERT", cert)
    monkeypatch.setenv("ARENA_TLS_KEY", key)
    holds(*check_certificate(["127.0.0.1"]), "ok", "good until")


def test_a_certificate_needs_its_own_key(authority, monkeypatch):
    monkeypatch.setenv("ARENA_TLS_CERT", authority.issue("arena.example")[0])
    holds(*check_certificate([]), "failed", "needs both")
    monkeypatch.setenv("ARENA_TLS_KEY", authority.issue("arena.example")[1])
    holds(*check_certificate([]), "failed", "is not the key of")


def test_each_referee_is_tried_at_its_advertised_address(serve, visit):
    sound, paused, absent = visit(serve(), serve(serving=False), f"127.0.0.1:{free_port()}")
    holds(sound, "ok", "this machine alone")
    holds(paused, "warning", "cannot write to Redis")
    holds(absent, "failed", "does not answer")


def test_an_address_that_bots_cannot_use_is_refused_untried(visit):
    port = free_port()
    for finding in visit(f"0.0.0.0:{port}", f"[::]:{port}", f"localhost:{port}"):
        holds(finding, "failed", "ARENA_ADVERTISE")
        assert "does not answer" not in finding.detail


def test_the_certificate_that_a_referee_serves_is_checked(authority, serve, visit, monkeypatch):
    sound = serve(authority.issue("127.0.0.1", days=(-1, 90)))
    holds(*visit(sound), "failed", "speaks TLS")
    monkeypatch.setenv("ARENA_TLS_CA", authority.file)
    holds(*visit(sound), "ok", "good until")
    holds(*visit(serve(authority.issue("127.0.0.1"))), "warning", "restart the referees")
    holds(*visit(serve(authority.issue("other.example"))), "failed", "does not name 127.0.0.1")
    holds(*visit(serve()), "failed", "does not speak TLS")


def test_a_runners_own_word_on_its_sandbox_is_passed_on():
    problem = "user namespaces are switched off: run `sysctl`"
    sound, broken = check_runners(
        [LiveRunner("1", "a", 2, 0, {}, ""), LiveRunner("2", "b", 0, 0, {}, problem)]
    )
    holds(sound, "ok", "runner a")
    holds(broken, "failed", "switched off")
    assert broken.fix == "run `sysctl`"
