import ssl
from urllib.parse import quote

import pytest

from arena.errors import InvalidInput, Unavailable
from arena.store import Store
from arena.store.broker import celery_app, send_task
from tests.harness import RedisServer, free_port

PASSWORD = "p@ss:/;w%41rd?#"


@pytest.fixture(scope="module")
def places(request, tmp_path_factory):
    port = free_port()
    folder = tmp_path_factory.mktemp("broker")
    server = RedisServer(folder, "--port", str(port), "--bind", "127.0.0.1")
    request.addfinalizer(server.kill)  # noqa: PT021  The next lines may fail.
    server.client.execute_command("ACL SETUSER", "arena", "on", f">{PASSWORD}", "~*", "&*", "+@all")
    server.client.config_set("requirepass", PASSWORD)
    return {
        "host": f"127.0.0.1:{port}",
        "path": server.url.removeprefix("unix://"),
        "password": quote(PASSWORD, safe=""),
    }


async def arrives(url):
    """Whether a task lands where the store at the same URL looks for it."""
    async with Store.at(url) as store:
        before = await store.workers.queued()
        with celery_app(url) as app:
            await send_task(app, "arena.place")
        return await store.workers.queued() == before + 1


@pytest.mark.parametrize(
    "url",
    [
        "redis://:{password}@{host}",
        "redis://arena:{password}@{host}/3",
        "redis://{host}?db=4&password={password}&health_check_interval=5",
        "unix://:{password}@{path}",
        "unix://{path}?db=5&username=arena&password={password}",
    ],
)
async def test_celery_reads_a_url_as_the_store_does(places, url):
    assert await arrives(url.format(**places))


async def test_a_broker_that_is_set_for_another_program_is_ignored(
    store, redis_server, monkeypatch, tmp_path
):
    monkeypatch.setenv("CELERY_BROKER_URL", f"redis+socket://{tmp_path}/none")
    assert await arrives(redis_server.url)


def test_the_certificate_of_a_broker_is_checked():
    connection = celery_app("rediss://127.0.0.1:6380").connection_for_write()
    assert connection.ssl["ssl_cert_reqs"] == ssl.CERT_REQUIRED


async def test_a_broker_that_is_full_is_unavailable(redis_server):
    redis_server.client.config_set("maxmemory", 1)
    try:
        with pytest.raises(Unavailable, match="did not take a task"):
            await send_task(celery_app(redis_server.url), "arena.place")
    finally:
        redis_server.client.config_set("maxmemory", 0)


@pytest.mark.parametrize("url", ["redis://{host}", "redis://:wrong@{host}"])
async def test_a_wrong_password_is_named(places, url):
    async with Store.at(url.format(**places)) as store:
        with pytest.raises(InvalidInput, match="password in ARENA_REDIS_URL"):
            await store.health()


@pytest.mark.parametrize("url", ["host:6379", "http://host", "redis://host:port", "unix://"])
def test_a_url_that_cannot_be_read_is_named(url):
    with pytest.raises(InvalidInput, match="ARENA_REDIS_URL cannot be read"):
        Store.at(url)
