import stat
import subprocess
from pathlib import Path

import psutil
import pytest
import redis

from arena.errors import Unavailable
from arena.stack import redis_server
from arena.stack.redis_server import find_server, own_redis
from tests.waiting import eventually


def fake_server(path, version):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\necho 'Server v={version} sha=00000000:0'\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def bare_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}/first:{tmp_path}/second")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path


@pytest.mark.parametrize("name", ["redis-server", "valkey-server"])
def test_an_old_server_on_the_path_is_passed_over(bare_machine, name):
    fake_server(bare_machine / "first/redis-server", "6.2.14")
    recent = fake_server(bare_machine / "second" / name, "10.0.1")
    assert find_server(install=False) == recent


def test_with_no_server_and_no_leave_to_install_one_there_is_advice(bare_machine):
    with pytest.raises(Unavailable, match=r"apt install redis-server.*ARENA_REDIS_URL"):
        find_server(install=False)


def test_an_installation_that_broke_off_is_not_used_and_a_whole_one_is(bare_machine, monkeypatch):
    troubles, said = [RuntimeError("no network\nand more")], []

    async def install(prefix, _downloads):
        fake_server(prefix / "bin/valkey-server", "8.0.0")
        if troubles:
            raise troubles.pop()

    monkeypatch.setattr(redis_server, "_install", install)
    with pytest.raises(Unavailable, match=r"\(no network\): install one"):
        find_server()
    with pytest.raises(Unavailable):
        find_server(install=False)
    assert find_server(say=said.append) == find_server(install=False)
    assert "Installing conda-forge's valkey-server" in said[0]


@pytest.mark.parametrize("name", ["plain", "deep/" * 30, 'it\'s "ö" #1 100%?'])
def test_our_redis_is_durable_and_for_its_user_alone(tmp_path, name):
    command, url = own_redis(tmp_path / name)
    socket = Path(url.removeprefix("unix://"))
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            eventually(lambda: socket.exists() and stat.S_IMODE(socket.stat().st_mode) == 0o600)
            with redis.Redis.from_url(url, decode_responses=True) as client:
                settings = client.config_get("append*", "maxmemory-policy", "dir")
            assert psutil.Process(server.pid).net_connections("inet") == []
        finally:
            server.terminate()
    assert stat.S_IMODE(socket.parent.stat().st_mode) == 0o700
    assert (tmp_path / name).samefile(settings["dir"])
    assert (settings["appendonly"], settings["appendfsync"]) == ("yes", "always")
    assert settings["maxmemory-policy"] == "noeviction"
