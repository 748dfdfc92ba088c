import os
import re
from urllib.error import HTTPError, URLError

import pytest
from prometheus_client.parser import text_string_to_metric_families

from benchmarks import fetching
from tests.end_to_end.running_arena import in_this_process
from tests.harness import free_port
from tests.referee.pretend_runner import PretendRunner
from tests.waiting import eventually

pytestmark = pytest.mark.long

NAME = '<b>"x"\\</b>'


@pytest.fixture(scope="module")
def get(service):
    port = free_port()
    service.start_part("arena.dashboard", ARENA_HTTP_PORT=port)
    service.client.update_league("main", matchmaking=False)
    service.client.create_league("empty", "two-handed")
    service.start_bot(NAME, "greedy")
    service.start_bot("plain", "random")
    service.client.register("away")
    service.client.create_season("played", [NAME, "plain"])
    service.finished("played")
    service.client.create_season("waiting", ["away", "plain"], cycles=3)
    eventually(lambda: service.client.status().fixtures_waiting == 3)

    def fetch(path):
        return fetching.get(f"http://127.0.0.1:{port}{path}")

    def is_up():
        try:
            return fetch("/")
        except URLError:
            return False

    eventually(is_up)
    return fetch


def test_the_page_shows_each_ladder_and_names_stay_text(service, get):
    response = get("/")
    page = response.read().decode()
    assert "&lt;b&gt;&#34;x&#34;\\&lt;/b&gt;" in page
    assert "<b>" not in page
    assert all(f">{rung.elo:.0f} <" in page for rung in service.client.ladder().rungs)
    assert "No games yet" in page.partition("two-handed")[2]
    assert "default-src 'none'" in response.headers["Content-Security-Policy"]
    assert get("/static/arena.css").headers.get_content_type() == "text/css"


def test_metrics_say_what_the_store_holds(service, get):
    samples = {
        (sample.name, *sorted(sample.labels.values())): sample.value
        for family in text_string_to_metric_families(get("/metrics").read().decode())
        for sample in family.samples
    }
    assert samples["arena_matches_total", "main", "played"] == 1
    assert samples["arena_matches_total", "empty", "played"] == 0
    assert samples["arena_bots_online",] == 2
    assert samples["arena_runner_slots",] == samples["arena_trials_waiting",] == 0
    assert samples["arena_fixtures_waiting",] == 3
    assert samples["arena_workers",] == samples["arena_store_durable",] == 1
    for rung in service.client.ladder().rungs:
        assert samples[("arena_ladder_elo", *sorted(["main", rung.bot]))] == rung.elo


def test_the_front_pages_steps_work_for_one_entrant_after_another(service, get, tmp_path):
    service.client.set_registration("open")
    steps = re.findall(r"(?s)<pre.*?>(.*?)</pre>", get("/").read().decode())
    steps = [re.sub("</?var>", "", step) for step in steps]
    write, log_in, sign_up, submit_new, submit_own, _in_c = steps
    new, cd, _ = write.splitlines()

    def follow(who, *commands):
        (home := tmp_path / who).mkdir()
        env = os.environ | {"ARENA_CONFIG": str(home)}
        for command in (new, *commands):
            words = command.replace("YOU", who).replace("BOT", f"{who}-bot").split()[1:]
            done = in_this_process(words, home if command == new else home / cd.split()[1], env)
            assert done.returncode == 0, done.stderr
        runner.judge()
        assert [each.current for each in service.client.versions(f"{who}-bot")] == [True]

    token = service.client.register("given-bot").token
    with PretendRunner(service.redis.url) as runner:
        for who in ("first", "second"):
            follow(who, sign_up, f"{submit_new} --no-wait")
        follow("given", f"{log_in} --token {token}", f"{submit_own} --no-wait")


def test_without_redis_the_page_says_so_and_keeps_its_address_to_itself(service, get):
    service.redis.kill()
    try:
        with pytest.raises(HTTPError) as refusal:
            get("/")
    finally:
        service.redis.start()
    page = refusal.value.read().decode()
    assert refusal.value.code == 503
    assert "The arena cannot read its store." in page
    assert "redis" not in page.lower()
    assert get("/").status == 200
