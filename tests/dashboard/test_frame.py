import asyncio
import threading
from unittest.mock import Mock
from urllib.parse import unquote

import pytest
from starlette.routing import Route

from arena.dashboard import front, matches
from arena.dashboard.app import POLICY
from arena.dashboard.filters import segment, sentence
from arena.dashboard.sharing import SharedReads, beats_to_rest
from arena.dashboard.visits import Scope, Site, Visit
from arena.errors import NotFound, Unavailable
from arena.service import bots
from arena.service.access import ORGANISER, new_token
from arena.service.people import owners
from arena.service.privacy import leagues_seen_by
from arena.service.viewing import watching
from arena.store import Caller
from arena.v1 import leagues_pb2
from tests.dashboard.site import Staged

PRIVATE = leagues_pb2.LeagueSettings(private=True)


def test_every_response_has_the_policy_even_that_to_a_crash(site, monkeypatch):
    statuses = {"/": 200, "/api/": 200, "/static/arena.css": 200, "/nope": 404, "/sign-out": 405}
    for path, status in statuses.items():
        response = site.get(path)
        assert (response.status, response.headers["Content-Security-Policy"]) == (status, POLICY)
    monkeypatch.setattr(front.ratings, "ladder", lambda *_: {}["a secret"])
    crash = site.get("/")
    assert (crash.status, crash.headers["Content-Security-Policy"]) == (500, POLICY)
    assert "a secret" not in crash.text
    assert "unsafe" not in POLICY


@pytest.mark.parametrize("name", ["a/b", ".", "..", "100%", "%2F", "~2F", "a\\b?c#d", "зоя 猫"])
def test_any_name_is_one_segment_of_a_path(name):
    sent = segment(name)
    assert not set(sent) & set("/\\.?# ")
    scope = {"type": "http", "method": "GET", "path": unquote(f"/bots/{sent}/badge")}
    _, found = Route("/bots/{bot:name}/badge", print).matches(scope)
    assert found["path_params"] == {"bot": name}


async def test_a_cookie_signs_in_until_its_token_is_revoked(site, store):
    owner, token = await owners.create(store, "someone@example.org")
    answer = site.get("/sign-in", form={"token": f" {token}\n", "next": "/live"})
    cookie = answer.headers["Set-Cookie"]
    assert (answer.status, answer.headers["Location"]) == (303, "/live")
    assert "HttpOnly" in cookie
    assert "SameSite=lax" in cookie
    page = site.get("/", Cookie=cookie.partition(";")[0]).text
    assert "Sign out" in page
    assert token not in page
    assert owner.name not in page
    await store.tokens.revoke([await store.tokens.caller(token)])
    assert "Sign out" not in site.get("/", Cookie=cookie.partition(";")[0]).text
    assert site.get("/api/", token).status == 401


def test_a_bad_sign_in_is_refused_and_not_repeated_back(site, organiser):
    wrong = site.get("/sign-in", form={"token": "arena_wrong"})
    assert (wrong.status, wrong.headers["Set-Cookie"]) == (401, None)
    assert "does not know that token" in wrong.text
    assert "arena_wrong" not in wrong.text
    assert site.get("/sign-in", form={}).status == 401
    assert site.get("/sign-in", form={"token": "x" * 5000}).status == 413
    form = {"token": organiser, "next": "//example.org"}
    assert site.get("/sign-in", form=form, Origin="http://example.org").status == 403
    assert site.get("/sign-in", form=form, Origin=site.url).headers["Location"] == "/"


async def test_to_a_stranger_a_private_league_is_as_if_it_did_not_exist(site, stage, organiser):
    played = await Staged.begin(stage, league="hush", settings=PRIVATE, deals=1)
    await played.finish()
    outsider = (await bots.register(stage.store, "outsider")).token
    ends = ("", "/live", "/record", "/live/1/1", "/replay/1/1")
    paths = [f"{way}/matches/{played.id}{end}" for way in ("", "/api", "/events") for end in ends]
    for path in [*paths, "/api/live?league=hush", "/hall?league=hush"]:
        nowhere = path.replace(played.id, "9-9").replace("hush", "none")
        hidden, missing = site.get(path, outsider), site.get(nowhere, outsider)
        assert (hidden.status, hidden.text) == (404, missing.text)
    for path in ("/", "/api/", "/live", "/api/live"):
        assert "hush" in site.get(path, organiser).text
        assert "hush" not in site.get(path).text
    assert site.json(f"/matches/{played.id}/replay/1/1", organiser)
    assert site.get(f"/api/matches/{played.id}/replay/1/1").status == 404


async def test_a_stream_is_its_viewers_own_and_ends_with_its_token(site, stage, organiser):
    played = await Staged.begin(stage, league="hush", settings=PRIVATE)
    with site.events("/live", organiser) as own, site.events("/live") as strangers:
        assert [match["deals"] for match in next(own)[1]["playing"]] == [0]
        assert next(strangers)[1]["playing"] == []
        await played.deal()
        assert [match["deals"] for match in next(own)[1]["playing"]] == [1]
        await stage.store.tokens.revoke([ORGANISER])
        assert list(own) == [("closed", {})]


async def test_a_page_that_checks_nothing_still_finds_nothing_private(stage, store):
    staged = await Staged.begin(stage, league="hush", settings=PRIVATE)
    public = Scope(tuple(await leagues_seen_by(store, None)), organiser=False)
    visit = Visit(Site(store, None, 1, lambda: False), public, {}, {}, None)
    assert [league.name for league in await visit.store.leagues.all()] == ["main"]
    assert await store.seasons.open()
    assert await visit.store.seasons.open() == await visit.store.seasons.all() == []
    assert await watching.in_play(store)
    assert await watching.in_play(visit.store) == []
    for read in (visit.match, visit.store.seasons.fixture):
        with pytest.raises(NotFound):
            await read(staged.id)


async def test_a_stream_ends_when_its_viewer_leaves_a_private_league(site, stage):
    played, store = await Staged.begin(stage, league="hush", settings=PRIVATE), stage.store
    await store.tokens.add(token := new_token(), Caller("bot", stage.ids["ann"]))
    with site.events(f"/matches/{played.id}/live", token) as events:
        assert next(events)[1]["match"]["league"] == "hush"
        await store.leagues.withdraw(await store.leagues.named("hush"), [stage.ids["ann"]])
        assert list(events) == [("closed", {})]


def test_many_watchers_cost_redis_what_one_does(fresh_site, store):
    site = fresh_site(beat=3600)
    spies = [Mock(wraps=site.database.call), Mock(wraps=site.database.run)]
    site.database.call, site.database.run = spies
    reads = []
    for _ in range(20):
        with site.events("/live") as events:
            assert next(events)[1] == {"league": "", "playing": [], "finished": []}
        reads.append(sum(spy.call_count for spy in spies))
    assert reads[-1] == reads[0] > 0


async def test_a_shared_read_is_made_once_even_if_it_fails_or_its_first_asker_leaves():
    shared, reads, go = SharedReads(3600, most=1), [], asyncio.Event()

    async def read():
        reads.append(1)
        await go.wait()
        raise Unavailable

    first, *others = (asyncio.create_task(shared.get("a", read)) for _ in range(500))
    await asyncio.sleep(0)
    first.cancel()
    go.set()
    answers = await asyncio.gather(*others, return_exceptions=True)
    assert (len(reads), {type(answer) for answer in answers}) == (1, {Unavailable})


def test_streams_rest_longer_after_more_work_but_not_for_ever():
    assert [beats_to_rest(work, beat=1) for work in (0, 0.02, 0.08, 60)] == [1, 1, 3, 5]


async def test_a_stream_outlasts_an_outage(site, monkeypatch):
    async def fail(*_):
        raise Unavailable("redis://somewhere")

    with site.events("/live") as events:
        before = next(events)
        with monkeypatch.context() as outage:
            outage.setattr(matches.watching, "in_play", fail)
            assert next(events) == ("stale", {})
        assert next(events) == before


def test_streams_end_when_the_server_is_stopping(fresh_site, store):
    stopping = threading.Event()
    with fresh_site(stopping=stopping.is_set).events("/live") as events:
        next(events)
        stopping.set()
        assert list(events) == []


def test_a_message_becomes_a_sentence_with_one_mark_at_its_end():
    messages = ["no bot named Ada", "did you mean 'ada'?", "it failed."]
    assert list(map(sentence, messages)) == [
        "No bot named Ada.",
        "Did you mean 'ada'?",
        "It failed.",
    ]
