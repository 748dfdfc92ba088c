from types import SimpleNamespace

import pytest

from arena.errors import Unavailable
from arena.settings import DataFolder
from arena.stack import lifecycle
from arena.stack.folder import claimed
from arena.stack.lifecycle import once_available, redis_of


@pytest.fixture
def slow_part(monkeypatch, clock):
    """It answers after five minutes, on a clock that only sleeping moves."""
    ready = clock() + 300

    def sleep(seconds):
        clock.seconds += seconds

    def call():
        if clock() < ready:
            raise Unavailable("not yet")
        return "up"

    monkeypatch.setattr(lifecycle, "time", SimpleNamespace(monotonic=clock, sleep=sleep))
    return call


def test_a_long_wait_is_never_silent_for_long(slow_part):
    said = []
    assert once_available(slow_part, float("inf"), said.append) == "up"
    assert said[0] == "Waiting (5 s so far): not yet"
    assert 19 <= len(said) <= 20


def test_a_wait_with_a_limit_ends_with_the_last_cause(slow_part):
    with pytest.raises(Unavailable, match="not yet"):
        once_available(slow_part, 10)


def test_the_redis_of_a_running_arena_is_reached_with_no_server_to_be_found(tmp_path, monkeypatch):
    monkeypatch.delenv("ARENA_REDIS_URL", raising=False)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("XDG_CACHE_HOME", "/dev/null")  # None can be installed, either.
    (tmp_path / "redis").mkdir()
    with claimed(folder := DataFolder(tmp_path)):
        folder.endpoints.write_text("{}")
        with redis_of(folder, print, create=False) as url:
            assert url.startswith("unix://")
