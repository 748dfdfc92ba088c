"""What users stored with a release opens whole in this one."""

import shutil
from dataclasses import replace

import pytest

from arena.local import play
from arena.rules import GAMES
from arena.sdk import load_bot
from arena.service import leagues
from arena.service.access import ORGANISER, identify
from arena.service.rating import ratings
from arena.service.setup import open_store
from arena.service.tasks import Task
from arena.settings import DataFolder
from arena.store import Store
from arena.store.database import Database, connect
from arena.store.store import FORMAT
from arena.store.upload_folder import UploadFolder
from arena.v1.leagues_pb2 import RANK_BY_POINTS, LeagueSettings
from tests.harness import RedisServer
from tests.released import reports
from tests.released.sample_arena import BOTS, UNFINISHED
from tests.service.stage import Stage


async def is_whole_and_plays_on(store, clock, uploads, kept):
    stage = Stage(store, clock)
    await stage.work(Task.SCHEDULE)  # Only a worker finds that a restored knockout is at its end.
    now = await reports.of_arena(store, uploads, kept["tokens"])
    assert list(reports.differences(kept, now)) == []

    assert (await stage.show(UNFINISHED))["state"] != "finished"
    stage.ids = {name: (await store.bots.named(name)).id for name in BOTS}
    await stage.connect(BOTS)
    await stage.finish_all()
    assert (await stage.show(UNFINISHED))["state"] == "finished"


async def test_a_backup_is_restored(store, clock, restored, reported):
    await is_whole_and_plays_on(store, clock, restored, reported["arena"])


async def test_a_data_folder_is_opened(release, clock, reported, tmp_path):
    shutil.unpack_archive(release / "data.zip", tmp_path)
    data, redis = DataFolder(tmp_path), RedisServer(tmp_path)
    try:
        async with Store(Database(connect(redis.url), clock)) as store:
            await open_store(store)
            assert redis.client.get("arena:format") == str(FORMAT)
            assert await identify(store, data.organiser_token.read_text().strip()) == ORGANISER
            await is_whole_and_plays_on(store, clock, UploadFolder(data.uploads), reported["arena"])
    finally:
        redis.kill()


async def test_a_stored_league_can_be_ranked_by_points(store, clock, restored):
    for league in await store.leagues.all():
        await leagues.update(store, league.name, LeagueSettings(rank_by=RANK_BY_POINTS))
    await Stage(store, clock).work(Task.RATE)
    ladders = [await ratings.ladder(store, each.name) for each in await store.leagues.all()]
    rungs = [rung for ladder in ladders for rung in ladder.rungs]
    assert all(rung.HasField("points") for rung in rungs)
    assert any(rung.points for rung in rungs)


def test_records_and_archives_replay_and_settings_mean_the_same(release, reported):
    now = {pattern: reports.of_files(release, pattern) for pattern in reported["files"]}
    assert all(now.values())
    assert list(reports.differences(reported["files"], now)) == []


@pytest.mark.parametrize("game", GAMES)
def test_the_bot_that_arena_new_wrote_plays_with_no_fault(release, game):
    rules = replace(GAMES[game], name="short", max_deals=2)
    bots = [load_bot(str(release / "starter/starter_bot.py"))] * rules.sides
    played = play(*bots, game=rules, games=1, seed=1)
    assert played.record.games[0].deals
    assert sum(played.faults.values()) == 0


def test_a_report_may_gain_a_key_but_not_lose_or_change_anything():
    kept = {"bots": [{"name": "north", "elo": 1500.0}]}
    assert not list(reports.differences(kept, {"bots": [kept["bots"][0] | {"new": 1}]}))
    for bots in ([], [{"name": "north"}], [{"name": "north", "elo": 1501.0}]):
        assert list(reports.differences(kept, {"bots": bots}))
