"""Which runner is given an upload, and when it referees the match itself."""

import pytest

from arena.rules import GAMES
from arena.service import leagues, status
from arena.service.uploading import uploads
from arena.store import LEASE_SECONDS
from arena.v1.leagues_pb2 import LeagueSettings
from tests.service.stage import Stage, submit


@pytest.fixture
def stage(store, clock):
    return Stage(store, clock)


async def assigned(stage, runner="u1"):
    return await stage.store.runners.assigned(runner, 0)


async def reasons(stage):
    return [each.reason for each in (await status.show(stage.store)).waiting]


async def test_a_runner_referees_uploads_with_no_referee_and_they_count_as_in_play(stage):
    await stage.upload("ab")
    await stage.runner(samples={})
    await stage.season("ab")
    [match] = await assigned(stage)
    assert (match.referee, await stage.store.runners.holds(match.lease)) == ("", True)
    assert (await status.summary(stage.store)).matches_playing == 1
    assert list(await stage.store.matches.in_play(9)) == [match.lease.match]
    await stage.finish(match.lease)
    await stage.work()
    assert ((await stage.show())["state"], await assigned(stage)) == ("finished", [])


@pytest.mark.parametrize(
    ("connected", "runtime", "referee"),
    [
        ({"greedy": "v1"}, {"samples": {"greedy": "v1"}}, ""),
        ({"greedy": "v2"}, {"samples": {"greedy": "v1"}}, "r1:1"),
        ({}, {"samples": {"greedy": "v1"}}, "r1:1"),
        ({"greedy": "v1"}, {"python": "3.11"}, "r1:1"),
    ],
    ids=["the same sample", "another version", "no sample", "a runner of 0.1.0"],
)
async def test_a_remote_bot_needs_a_referee_unless_the_runner_has_its_twin(
    stage, connected, runtime, referee
):
    await stage.upload("a")
    await stage.register(["greedy"])
    await stage.connect(["greedy"], samples=connected)
    await stage.runner(**runtime)
    await stage.season(["a", "greedy"])
    assert [match.referee for match in await assigned(stage)] == [referee]


async def test_a_match_goes_on_at_another_runner_when_its_own_dies(stage):
    await stage.upload("ab")
    await stage.runner(samples={})
    await stage.season("ab")
    [first] = await assigned(stage)
    await stage.begin(first.lease)
    del stage.runners["u1"]
    await stage.runner("u2", samples={})
    await stage.wait(LEASE_SECONDS + 3)
    [second] = await assigned(stage, "u2")
    assert (second.lease.match, second.referee) == (first.lease.match, "")
    assert not await stage.store.runners.holds(first.lease)


async def test_a_match_that_keeps_failing_is_played_alone_at_a_referee(stage):
    await stage.upload("ab")
    await stage.runner(samples={})
    await stage.season("ab")
    for _ in range(3):
        [match] = await assigned(stage)
        await stage.store.matches.release(match.lease, "the runner failed with KeyError")
        await stage.work()
    assert await reasons(stage) == ["no referee is taking matches"]
    await stage.connect("")
    await stage.work()
    assert [match.referee for match in await assigned(stage)] == ["r1:1"]


async def test_a_match_and_a_trial_go_to_the_runner_that_has_their_language(stage):
    await stage.upload("a", language="rust")
    await stage.upload("b")
    await stage.runner("u1", slots=9, samples={}, languages={"c": {}})
    await stage.runner("u2", slots=2, samples={}, languages={"c": {}, "rust": {}})
    await stage.season("ab")
    assert (await assigned(stage, "u1"), len(await assigned(stage, "u2"))) == ([], 1)

    for language in ("rust", "c"):
        await submit(stage.store, stage.ids["b"], language, language)
    claim = stage.store.trials.claim
    assert ((await claim("u1")).language, await claim("u1")) == ("c", None)
    assert (await claim("u2")).language == "rust"


async def test_a_language_that_has_gone_holds_up_only_its_own_matches(stage):
    await stage.upload("a", language="rust")
    await stage.upload("bc")
    await stage.runner(samples={}, languages={"c": {}})
    await stage.season("abc")
    [match] = await assigned(stage)
    assert stage.ids["a"] not in match.uploads
    assert await reasons(stage) == ["no runner has a toolchain for rust"] * 2


async def shown(stage, upload):
    return await uploads.show(stage.store, await stage.store.bots.get(upload.bot), upload.hash)


async def test_an_author_is_told_what_a_trial_waits_for(stage):
    await stage.register("ab")
    store, told = stage.store, []
    first, second = [await submit(store, stage.ids[name], "1", "c") for name in "ab"]

    async def look():
        told.append((await shown(stage, second)).waiting_for)

    await look()
    await stage.runner(languages={"c": {}})
    await look()
    await store.trials.claim("u1")
    await look()
    await store.trials.finish("u1", first, failure="", output="", games=())
    await store.trials.claim("u1")
    await look()
    await store.trials.note_built("u1", second)
    await look()
    assert told == [
        "a runner",
        "a slot, behind 1 other trial",
        "a slot, as each is taken by a match or a trial",
        "its build",
        "its trial's games",
    ]


@pytest.mark.parametrize(
    ("pace", "limits", "warned"),
    [
        ([0.3] * 21, {"move_ms": 30}, True),
        ([0.3] * 21, {"move_ms": 1000}, False),
        ([0.001] * 19 + [0.05, 0.2], {"move_ms": 30, "bank_ms": 1000}, False),
        ([0.001] * 19 + [0.05, 2.0], {"move_ms": 30, "bank_ms": 1000}, True),
    ],
)
async def test_an_upload_is_warned_of_each_league_that_it_is_too_slow_for(
    stage, pace, limits, warned
):
    store = stage.store
    [(bot, hash)] = (await stage.upload("a", pace={"partnership": pace})).items()
    for name in ("quick", "other"):
        await leagues.create(store, name, GAMES["partnership"], LeagueSettings(**limits))
    await store.leagues.enter(await leagues.find(store, "quick"), [bot])
    warnings = (await shown(stage, await store.uploads.get(bot, hash))).warnings
    assert ["too slow for the league 'quick'" in each for each in warnings] == [True] * warned
