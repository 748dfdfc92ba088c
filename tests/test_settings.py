import pytest

from arena.errors import InvalidInput
from arena.settings import Settings


def test_settings_come_from_the_environment(monkeypatch):
    monkeypatch.setenv("ARENA_REDIS_URL", "redis://store")
    monkeypatch.setenv("ARENA_PORT", " 7 ")
    monkeypatch.setenv("ARENA_HOST", "")
    monkeypatch.setenv("ARENA_DATA", "/srv/arena")
    expected = Settings(redis_url="redis://store", port=7, uploads="/srv/arena/uploads")
    assert Settings.from_environment() == expected


@pytest.mark.parametrize(
    ("name", "value"), [("ARENA_REDIS_URL", ""), ("ARENA_PORT", "http"), ("ARENA_PORT", "70000")]
)
def test_a_bad_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv("ARENA_REDIS_URL", "redis://store")
    monkeypatch.setenv(name, value)
    with pytest.raises(InvalidInput, match=name):
        Settings.from_environment()
