"""The Compose file's own commands play a season, and a real Prometheus watches it."""

import json
import math
import re
from urllib.parse import urlencode

import pytest
import yaml

from arena.client import Client
from arena.service.backup import check_backup
from arena.wire.endpoint import Endpoint
from arena.wire.tls import Tls
from benchmarks.fetching import fetch
from tests.deploy.plain_compose import PlainCompose
from tests.deploy.tools import DEPLOY, run, set_up
from tests.needs import need
from tests.sandbox.bench import working_runtime
from tests.waiting import eventually

pytestmark = pytest.mark.long

BOT = """
from arena.sdk import Bot

class First(Bot):
    games = ["single-pack"]

    def move(self, view):
        return view.legal[0]
"""


def page(arena, port, path):
    return fetch(f"http://127.0.0.1:{arena.ports[port]}{path}")


def values(arena, query):
    try:
        answer = page(arena, "9090", "/api/v1/query?" + urlencode({"query": query}))
    except OSError:
        return []
    numbers = (float(series["value"][1]) for series in json.loads(answer)["data"]["result"])
    return [number for number in numbers if not math.isnan(number)]


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    for program in ("prometheus", "promtool", "redis-server"):
        need(program)
    working_runtime()
    folder = set_up(tmp_path_factory.mktemp("compose"))
    (folder / "arena.env").write_text("ARENA_MATCHMAKING=0\n")
    with PlainCompose(folder) as arena:
        config = arena.folder / "prometheus" / "prometheus.yml"
        config.write_text(arena.local("prometheus", config.read_text()).replace("15s", "1s"))
        arena.start("prometheus")
        arena.start("redis")
        eventually(lambda: arena.is_healthy("redis"), "Redis")
        for name in arena.services.keys() - {"prometheus", "redis", "grafana", "arena", "backups"}:
            arena.start(name)
        token = arena.run("arena", "token", "organiser").stdout.strip()
        for query in ("sum(up) == 3", "arena_bots_online == 4", "arena_runner_slots > 0"):
            eventually(lambda query=query: values(arena, query), query)
        outside = Tls(str(arena.folder / "tls" / "cert.pem"))
        url = f"grpcs://localhost:{arena.ports['50051']}"
        with Client(Endpoint.at(url, token, outside)) as client:
            play_a_season(arena, client)
        yield arena


def play_a_season(arena, client):
    (arena.folder / "first.py").write_text(BOT)
    client.register("first")
    client.submit(arena.folder / "first.py", "first")
    eventually(lambda: client.status().bots_uploaded, "the trial")
    client.create_league("quick", "single-pack")
    client.join_league("quick", ["first", "greedy"])
    client.create_season("spring", ["first", "greedy"], league="quick", games=2)
    eventually(lambda: client.season("spring").played, "the season")
    assert [row.won + row.drawn + row.lost for row in client.season("spring").standings] == [2, 2]


def test_prometheus_answers_every_query_of_the_grafana_dashboard_with_data(arena):
    board = json.loads((DEPLOY / "grafana/dashboards/arena.json").read_text())
    queries = [target["expr"] for panel in board["panels"] for target in panel["targets"]]
    assert len(queries) > 15
    for query in queries:
        eventually(lambda q=query: values(arena, q.replace("$__rate_interval", "10m")), query)
    eventually(lambda: values(arena, 'arena_matches_total{league="quick",ending="played"} == 1'))
    eventually(lambda: values(arena, "sum(arena_moves_total) > 50"))


def test_the_alerts_are_loaded_and_every_metric_that_they_name_is_there(arena):
    [group] = yaml.safe_load((DEPLOY / "prometheus/alerts.yml").read_text())["groups"]
    [loaded] = json.loads(page(arena, "9090", "/api/v1/rules"))["data"]["groups"]
    assert [rule["name"] for rule in loaded["rules"]] == [rule["alert"] for rule in group["rules"]]
    for rule in group["rules"]:
        for selector in re.findall(r"\b(?:arena_\w+|up)(?:{.*?})?", rule["expr"]):
            eventually(lambda selector=selector: values(arena, selector), selector)


@pytest.mark.parametrize("port", ["8080", "9461"])
def test_metrics_follow_the_naming_rules(arena, port):
    text = page(arena, port, "/metrics")
    assert "# TYPE arena_" in text
    run("promtool", "check", "metrics", input=text)


def test_a_referee_names_no_league_since_it_cannot_ask_who_is_scraping(arena):
    assert "quick" not in page(arena, "9461", "/metrics") + page(arena, "9462", "/metrics")


def test_the_doctor_finds_nothing_wrong(arena):
    def findings():
        report = json.loads(arena.run("arena", "doctor", "--json", check=False).stdout)
        return [(each["check"], each["state"]) for each in report["findings"]]

    checks = ("redis", "workers", "referee", "referee", "certificate", "sandbox")
    eventually(lambda: findings() == [(check, "ok") for check in checks], "a clean report")


def test_a_backup_is_made_and_only_old_backups_are_removed(arena):
    folder = arena.volume("backups")
    old, recent, other = (
        folder / name for name in ("arena-20200101T040000Z.zip", "arena-20200102T040000Z.zip", "a")
    )
    run("touch", "-t", "202001010400", old, other)
    recent.touch()
    arena.start("backups")
    eventually(lambda: not old.exists(), "the old backup to go")
    [new] = set(folder.iterdir()) - {recent, other}
    assert recent.exists()
    assert other.exists()
    assert check_backup(new).results == 1
