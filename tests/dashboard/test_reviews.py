"""A review is asked for by a visit, judged a slice at a time, and shown to few."""

from msgspec import to_builtins

from arena.local import review
from arena.match import unseal
from arena.service import bots
from arena.service.people import owners
from arena.service.rating import reviews
from arena.service.tasks import Task
from arena.store.database import key
from arena.v1 import leagues_pb2
from sample_bots import Counter
from tests.dashboard.site import Staged

REVIEW = "/bots/ann/review"


async def finished(stage, *args, **options):
    played = await Staged.begin(stage, *args, **options)
    await played.finish()
    await stage.work()
    return played


async def test_the_site_s_review_is_the_command_s_and_comes_a_slice_at_a_time(
    site, stage, store, organiser, monkeypatch
):
    played = await finished(stage)
    assert not await reviews.reviews_due(store)
    page = site.get(REVIEW, organiser)
    assert "Judging 2 games" in page.text

    monkeypatch.setattr(reviews, "_DEALS_PER_TASK", 1)
    await reviews.judge_wanted(store)
    partly = site.json(REVIEW, organiser)
    assert (partly["review"]["games"], partly["waiting"]) == (1, 1)

    await stage.work()
    record, _ = unseal(await store.matches.record(played.id))
    whole = review(record, bot="ann", reference=Counter)
    shown = site.json(REVIEW, organiser)["review"]
    for part in "losses", "costliest", "figures":
        assert shown[part] == to_builtins(getattr(whole, part)) != []
    assert "reload.js" not in site.get(REVIEW, organiser).text
    assert site.json("/bots/bob/review", organiser)["waiting"] == 0
    assert not await reviews.reviews_due(store)


async def test_a_review_and_its_marks_are_for_the_owner_and_the_organiser(
    site, stage, store, organiser
):
    tokens = {}
    for name in "ann", "bob", "nobody":
        _, tokens[name] = await owners.create(store, f"owner of {name}")
        await bots.register(store, name, owner=(await store.tokens.caller(tokens[name])).owner)
        stage.ids[name] = (await store.bots.named(name)).id
    played = await finished(stage)
    assert site.get(REVIEW).headers["Location"].startswith("/sign-in")
    assert [site.get(f"/api{REVIEW}", token).status for token in ("", tokens["bob"])] == [401, 403]
    assert site.get(REVIEW, tokens["bob"]).status == 403
    assert not await reviews.reviews_due(store)

    assert site.json(REVIEW, tokens["ann"])["waiting"] == 2
    await stage.work(Task.REVIEW)
    record, _ = unseal(await store.matches.record(played.id))

    def marked(token):
        marks = site.json(f"/matches/{played.id}/marks", token)["marks"]
        return {record.names(mark["game"])[mark["seat"]] for mark in marks}

    assert [marked(token) for token in ("", *tokens.values(), organiser)] == [
        set(),
        {"ann"},
        {"bob"},
        set(),
        {"ann", "bob"},
    ]


async def test_a_private_league_has_no_review_or_marks_for_a_stranger(site, stage):
    played = await finished(stage, settings=leagues_pb2.LeagueSettings(private=True))
    _, token = await owners.create(stage.store, "a stranger")
    assert site.get(f"{REVIEW}?league=partnership", token).status == 404
    assert site.get(f"/api/matches/{played.id}/marks", token).status == 404


async def test_a_record_that_has_expired_is_not_waited_for(site, stage, organiser, redis_server):
    played = await finished(stage)
    assert site.json(REVIEW, organiser)["waiting"] == 2
    redis_server.client.delete(key("record", played.id))
    await stage.work()
    assert "no finished match with a record" in site.get(REVIEW, organiser).text


async def test_another_game_has_its_figures(site, stage, organiser, installed_games):
    await finished(stage, "liars-dice")
    site.get(REVIEW, organiser)
    await stage.work()
    page = site.get(REVIEW, organiser).text
    assert "Games won" in page
    assert "Moves are judged only in Pinochle" in page


async def test_only_so_many_games_of_the_latest_version_are_reviewed(
    site, stage, organiser, monkeypatch
):
    await stage.season(["ann", "bob"], cycles=3, games=2)
    await stage.connect(["ann", "bob"])
    for version in "old", "new", "new":
        await stage.work()
        [lease] = await stage.leases()
        opened, result, record = await stage.play(lease, version)
        await opened.finish(result, record)
    await stage.work()
    asked = site.json(REVIEW, organiser)
    assert (asked["version"], asked["waiting"]) == ("new", 4)
    monkeypatch.setattr(reviews, "LATEST_GAMES", 3)
    assert site.json(REVIEW, organiser)["waiting"] == 3
