from datetime import UTC, datetime

import pytest

from arena.errors import InvalidInput, Refused
from arena.games import find_game
from arena.service import leagues
from arena.service.access import ORGANISER
from arena.service.season import rulings, seasons
from arena.service.uploading import uploads
from arena.service.uploading.arrivals import finish_abandoned
from arena.store import Caller
from arena.store.upload_folder import UploadFolder
from tests.service.arriving import arrive
from tests.service.stage import create_season, submit


@pytest.fixture
def course(stage, store, clock):
    """Creates a season of `main`, with its deadline and its start so many seconds from now."""

    async def create(deadline=10, start=None, **options):
        for name, seconds in (("deadline", deadline), ("start", start)):
            if seconds is not None:
                options[name] = datetime.fromtimestamp(clock() + seconds, UTC)
        await create_season(store, "spring", games=1, **options)

    return create


async def after(stage, seconds):
    stage.clock.seconds += seconds
    await stage.work()
    return await stage.show()


async def end_trial(store, failure=""):
    await store.runners.beat("examiner", "examiner", 1, {})
    upload = await store.trials.claim("examiner")
    await store.trials.finish("examiner", upload, failure=failure, output="", games=())
    await store.runners.leave("examiner")


def column(season, name):
    return {entry["bot"]: entry[name] for entry in season["entries"]}


async def test_a_season_plays_the_versions_of_its_deadline_while_others_play_the_newest(
    stage, store, clock, course
):
    await course(deadline=10, start=20)
    received, frozen = clock(), await stage.upload("ab")
    assert (await after(stage, 15))["state"] == "scheduled"
    newest = await stage.upload("ab", "2")
    await create_season(store, "summer", games=1)
    season = await after(stage, 6)
    assert set(column(season, "submitted").values()) == {received}
    await stage.connect("")
    await stage.runner(slots=2)
    await stage.finish_all()
    played = {r.season: {e.bot: e.version for e in r.entrants} for r in await stage.log()}
    assert played == {
        "1": {bot: hash[:12] for bot, hash in frozen.items()},
        "2": {bot: hash[:12] for bot, hash in newest.items()},
    }


@pytest.mark.parametrize("failure", ["", "it crashed"])
async def test_an_upload_counts_from_its_receipt_so_the_season_waits_for_its_trial(
    stage, store, course, failure
):
    await course()
    old = (await stage.upload("ab"))["1"]
    await after(stage, 10)
    new = await submit(store, "1", "on the stroke")
    season = await after(stage, 60)
    assert (season["state"], "on trial" in season["held_up_by"]) == ("scheduled", True)
    await submit(store, "2", "too late to be waited for")
    await end_trial(store, failure)
    season = await after(stage, 0)
    assert season["state"] == "playing"
    assert column(season, "version")["a"] == (old[:12] if failure else new.label)


@pytest.mark.parametrize("lost", [False, True])
async def test_a_season_waits_for_an_upload_that_is_kept_and_not_for_one_that_is_lost(
    stage, store, course, tmp_path, lost
):
    await course()
    await stage.upload("ab")
    folder = UploadFolder(tmp_path)
    await arrive(store, None if lost else folder, "a")
    assert "being unpacked" in (await after(stage, 3600))["held_up_by"]
    assert await finish_abandoned(store, folder)
    season = await after(stage, 0)
    assert season["state"] == "playing" if lost else "on trial" in season["held_up_by"]


async def test_a_rollback_counts_only_before_the_deadline(stage, store, clock, course):
    await course(deadline=10, start=20)
    first = await stage.upload("ab")
    clock.seconds += 1
    second = await stage.upload("ab", "2")
    await submit(store, "1", "regretted while on trial")
    clock.seconds += 1
    await uploads.roll_back(store, ORGANISER, await store.bots.named("a"))
    await end_trial(store)
    assert await store.uploads.current_of("1") == first["1"]
    clock.seconds += 10
    await uploads.roll_back(store, ORGANISER, await store.bots.named("b"))
    await stage.upload("a", "2")
    season = await after(stage, 10)
    assert column(season, "version") == {"a": first["1"][:12], "b": second["2"][:12]}


async def test_all_who_were_expected_are_listed_with_why_they_do_not_play(stage, store, course):
    await course(deadline=10, start=20)
    await stage.upload("ab")
    await stage.register(["idle", "broken", "late"])
    await submit(store, stage.ids["broken"], "1")
    await end_trial(store, "it crashed")
    await after(stage, 11)
    await stage.upload(["late"])
    season = await after(stage, 10)
    assert [line["bot"] for line in season["standings"]] == ["a", "b"]
    assert column(season, "left_out") == {
        "a": "",
        "b": "",
        "idle": "nothing was submitted",
        "broken": "no upload in time passed its trial",
        "late": "it was submitted late",
    }
    own = await seasons.show(store, "spring", Caller("bot", stage.ids["late"]))
    assert [entry.bot for entry in own.entries] == ["late"]
    assert not (await seasons.show(store, "spring")).entries


async def test_the_frozen_upload_must_have_asked_for_the_game(stage, store, course):
    await leagues.create(store, "hex", find_game("openspiel:hex"))
    for bot, games in {"a": ("*",), "b": ("openspiel:*",), "c": ()}.items():
        await stage.upload(bot, games=games)
    await store.leagues.enter(await leagues.find(store, "hex"), stage.ids.values())
    await course(league="hex")
    left_out = column(await after(stage, 11), "left_out")
    assert left_out == {"a": "", "b": "", "c": "it does not play openspiel:hex"}


async def test_an_extension_is_one_bots_alone_and_the_season_waits_for_it(
    stage, store, clock, course
):
    await stage.register("abc")
    await course(bots=["a", "b", "c"])
    in_time = await stage.upload("a")
    assert "at least 2 uploaded bots, not 1" in (await after(stage, 11))["held_up_by"]
    await rulings.extend(store, "spring", "b", clock() + 10)
    late = await stage.upload("abc", "2")
    assert "has an extension" in (await after(stage, 10))["held_up_by"]
    season = await after(stage, 1)
    assert column(season, "version") == {"a": in_time["1"][:12], "b": late["2"][:12], "c": ""}
    with pytest.raises(Refused, match="has begun"):
        await rulings.extend(store, "spring", "c", clock())


async def test_a_deadline_on_a_whole_minute_covers_it_and_a_start_in_it_waits(stage, clock, course):
    minute = clock() + 60
    await course(deadline=60, start=60)
    season = await after(stage, 119.9)
    assert (season["state"], season["start"]) == ("scheduled", minute)
    in_time = await stage.upload("ab")
    clock.seconds = minute + 60
    await stage.upload("ab", "2")
    season = await after(stage, 0)
    assert season["state"] == "playing"
    assert list(column(season, "version").values()) == [hash[:12] for hash in in_time.values()]


@pytest.mark.parametrize("bot", ["a", None])
@pytest.mark.parametrize("seconds", [60, 120])
async def test_an_extension_to_a_whole_minute_covers_it(stage, store, clock, course, bot, seconds):
    await stage.register("ab")
    await course(deadline=60, start=60)
    season = await rulings.extend(store, "spring", bot, minute := clock() + seconds)
    assert minute + 59.999 < season.entries[0].deadline < minute + 60
    assert season.start == (clock() + 60 if bot else minute)


async def test_an_extension_within_the_deadlines_minute_shortens_nothing(
    stage, store, clock, course
):
    await stage.register("ab")
    await course(deadline=60, start=60)
    season = await rulings.extend(store, "spring", "a", clock() + 61)
    assert season.entries[0].deadline == season.deadline > clock() + 119
    with pytest.raises(InvalidInput, match="cannot be earlier"):
        await rulings.extend(store, "spring", "a", clock() + 59)


async def test_a_start_before_the_deadlines_minute_is_refused(course):
    with pytest.raises(InvalidInput, match="cannot start before"):
        await course(deadline=60, start=59)


async def test_a_deadline_is_put_off_for_everybody(stage, store, clock, course):
    await stage.register("abc")
    await course(bots=["a", "b", "c"], start=12)
    for bot, seconds in (("a", 11), ("b", 15)):
        await rulings.extend(store, "spring", bot, clock() + seconds)
    season = await rulings.extend(store, "spring", None, moved := clock() + 14)
    assert (season.deadline, season.start) == (moved, moved)
    assert [entry.deadline for entry in season.entries] == [moved, moved + 1, moved]
    with pytest.raises(InvalidInput, match="earlier than"):
        await rulings.extend(store, "spring", None, moved - 1)
    clock.seconds += 13
    late = await stage.upload("abc")
    versions = column(await after(stage, 3), "version")
    assert list(versions.values()) == [hash[:12] for hash in late.values()]


async def test_a_season_does_not_wait_for_the_extension_of_a_withdrawn_bot(
    stage, store, clock, course
):
    await course()
    await stage.upload("abc")
    await rulings.extend(store, "spring", "c", clock() + 3600)
    await rulings.withdraw(store, "spring", "c", "it has left")
    assert (await after(stage, 11))["state"] == "playing"


async def test_remote_bots_play_after_a_deadline_only_if_they_are_admitted(stage, course):
    await stage.register("ab")
    await course(admit="any")
    season = await after(stage, 11)
    assert (season["state"], season["remote_pairs"]) == ("playing", True)


async def test_allowances_run_from_the_start_and_a_bot_withdrawn_before_it_is_left_out(
    stage, store, course
):
    await stage.register("abc")
    await create_season(store, "summer")
    await course(deadline=None, start=5, allowance=3)
    await rulings.withdraw(store, "spring", "c", "it has left")
    await stage.connect("a")
    await stage.wait(6)
    await stage.wait(3)
    assert ((await stage.show())["fixtures"], await stage.log()) == (1, [])
    await stage.wait(1)
    assert (await stage.show())["state"] == "finished"


async def test_a_season_cannot_start_before_its_deadline(course):
    with pytest.raises(InvalidInput, match="before its deadline"):
        await course(deadline=10, start=5)
