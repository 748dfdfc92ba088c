from datetime import UTC, datetime

from prometheus_client.parser import text_string_to_metric_families

from arena.dashboard import metrics
from arena.service.season import rulings
from arena.service.setup import appoint_organiser
from arena.service.tasks import Task
from arena.v1.leagues_pb2 import LeagueSettings
from tests.service.stage import create_season
from tests.waiting import eventually


def scrape(site, token=""):
    response = site.get("/metrics", token)
    assert response.status == 200
    return {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(response.text)
        for sample in family.samples
    }


def await_seasons(site, expected):
    def seasons():
        return {key[1:]: n for key, n in scrape(site).items() if key[0] == "arena_seasons" and n}

    eventually(lambda: seasons() == expected, f"the seasons {expected}")


async def test_a_season_is_idle_only_while_it_should_be_playing_and_is_not(stage, site):
    await stage.season("ab")
    later = datetime.fromtimestamp(stage.clock() + 3600, UTC)
    await create_season(stage.store, "later", "partnership", ["a", "b"], start=later)
    await stage.work(Task.SCHEDULE)
    scheduled = {("partnership", "scheduled"): 1}
    await_seasons(site, {("partnership", "idle"): 1} | scheduled)
    await rulings.pause(stage.store, "spring")
    await_seasons(site, {("partnership", "paused"): 1} | scheduled)
    await rulings.resume(stage.store, "spring")
    await stage.connect("ab")
    await stage.work()
    await_seasons(site, {("partnership", "playing"): 1} | scheduled)
    await stage.finish_all()
    await_seasons(site, scheduled)


async def test_a_private_league_is_counted_for_all_but_named_only_to_its_own(stage, site):
    before = scrape(site)
    await stage.season(["ann", "bob"], settings=LeagueSettings(private=True))
    await_seasons(site, {("", "idle"): 1})
    await stage.connect(["ann", "bob"])
    await stage.finish_all()
    eventually(lambda: scrape(site)["arena_matches_total", "played", ""] == 1)
    assert not {"partnership", "spring"} & {word for key in scrape(site) for word in key}
    assert scrape(site).keys() == before.keys()
    told = scrape(site, await appoint_organiser(stage.store))
    assert told["arena_matches_total", "played", "partnership"] == 1
    assert ("arena_ladder_elo", "ann", "partnership") in told
    assert site.get("/metrics", "wrong").status == 401


async def test_the_series_do_not_grow_with_leagues_or_bots(stage, site, monkeypatch):
    monkeypatch.setattr(metrics, "LEAGUES", 2)
    monkeypatch.setattr(metrics, "RUNGS", 2)
    await stage.season("abc")
    await stage.connect("abc")
    await stage.finish_all()
    await stage.season("ab", "summer", "single-pack")
    await_seasons(site, {("", "playing"): 1})
    found = scrape(site)
    assert not any("single-pack" in key for key in found)
    assert sum(key[0] == "arena_ladder_elo" and key[2] == "partnership" for key in found) == 2
