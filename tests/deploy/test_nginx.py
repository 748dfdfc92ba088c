"""The manual's settings for nginx, in a real one on loopback."""

import random
import re
import socket
from contextlib import suppress
from urllib.parse import urlsplit

import pytest

from arena.client import Client
from arena.wire.endpoint import Endpoint
from arena.wire.tls import Tls
from benchmarks.fetching import fetch, get
from tests.certificates import Authority
from tests.dashboard.site import Site
from tests.deploy.tools import ROOT
from tests.files.uploads.samples import BOT
from tests.harness import Part, Service, free_port
from tests.needs import need
from tests.referee.stand_in_runner import StandInRunner
from tests.waiting import PATIENCE, eventually

pytestmark = pytest.mark.long

_AROUND = """
daemon off; master_process off; pid nginx.pid; events {}
http {
    access_log off; client_body_temp_path t; proxy_temp_path t;
    fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
    server { listen 127.0.0.1:SITE; SETTINGS
}
"""


def listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


@pytest.fixture(scope="module")
def behind(tmp_path_factory):
    """A service, whose `client` and `site` lead through nginx."""
    nginx, folder = need("nginx"), tmp_path_factory.mktemp("nginx")
    authority, front, site, dashboard = Authority(folder), free_port(), free_port(), free_port()
    cert, key = authority.issue("localhost", "127.0.0.1")
    env = {"ARENA_TLS_CERT": cert, "ARENA_TLS_KEY": key, "ARENA_ADVERTISE": f"127.0.0.1:{front}"}
    with Service(folder, env=env, fits=False, deals=1) as service:
        service.start_part("arena.dashboard", ARENA_HTTP_PORT=dashboard)
        manual = (ROOT / "docs/deploying.md").read_text()
        settings = "}\n".join(re.findall(r"(?s)```nginx\n(.*?)```", manual))
        for written, here in {
            "listen 443": f"listen 127.0.0.1:{front}",
            "127.0.0.1:50051": service.referees[0].address,
            "127.0.0.1:8080": f"127.0.0.1:{dashboard}",
            "/etc/arena/tls/cert.pem": cert,
            "/etc/arena/tls/key.pem": key,
        }.items():
            assert written in settings
            settings = settings.replace(written, here)
        conf = folder / "nginx.conf"
        conf.write_text(_AROUND.replace("SITE", str(site)).replace("SETTINGS", settings))
        proxy = Part([nginx, "-p", folder, "-c", conf, "-e", "stderr"], folder / "nginx.log")
        service.callback(proxy.kill)
        eventually(lambda: all(map(listens, (front, site, dashboard))), "nginx and the dashboard")
        endpoint = Endpoint((f"127.0.0.1:{front}",), service.token, Tls(authority.file))
        service.client = service.enter_context(Client(endpoint, timeout=PATIENCE))
        service.site = f"http://127.0.0.1:{site}"
        yield service


def test_bots_play_a_match(behind):
    for name in ("ann", "bob"):
        env = behind.client.endpoint.variables | {"ARENA_TOKEN": behind.client.register(name).token}
        behind.start_part("arena", "bot", "run", "random", **env)
    eventually(lambda: sum(bot.online for bot in behind.client.bots()) == 2)
    behind.client.create_season("cup", ["ann", "bob"], games=1)
    behind.finished("cup")
    [match] = behind.client.matches("cup")
    assert behind.client.match(match.id).games[0].deals == 1


def test_an_upload_may_be_larger_than_nginx_allows_by_default(behind, tmp_path):
    (tmp_path / "bot.py").write_bytes(BOT)
    (tmp_path / "weights.bin").write_bytes(random.Random(1).randbytes(3 << 20))
    behind.client.register("heavy")
    with StandInRunner(behind):
        assert behind.client.submit(tmp_path, "heavy").version.label


def test_so_may_one_that_is_sent_to_the_dashboard(behind):
    token, site = behind.client.register("dropped").token, Site(urlsplit(behind.site).port, None)
    heavy = b"#!/bin/sh\n" + random.Random(1).randbytes(3 << 20)
    with StandInRunner(behind):
        assert site.get("/my/upload", token, {"file": ("bot", heavy)}).status == 303
    assert behind.client.versions("dropped")[0].size > 3 << 20


def test_the_dashboard_has_its_links_and_events_and_hides_its_metrics(behind):
    behind.client.register("ada")
    assert f"({behind.site}/bots/ada/badge.svg" in fetch(f"{behind.site}/bots/ada")
    with get(f"{behind.site}/events/") as events:
        assert any(line.startswith(b"data: ") for line in events)
    with pytest.raises(OSError, match="404"):
        fetch(f"{behind.site}/metrics")
