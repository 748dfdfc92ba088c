import pytest

from arena.errors import InvalidInput, Refused
from arena.league import Luck
from arena.league.formats import Swiss
from arena.service import leagues
from arena.service.backup import back_up, restore
from arena.service.rating import folding
from arena.service.season import rulings
from arena.service.viewing import matches
from arena.store import seasons as stored_seasons
from arena.store.upload_folder import UploadFolder
from arena.v1.leagues_pb2 import LeagueSettings
from arena.wire.plain import plain


def games_of(season):
    return {line["bot"]: line["won"] + line["drawn"] + line["lost"] for line in season["standings"]}


async def states(store):
    return [plain(match)["state"] for match in (await matches.list_some(store, "spring")).matches]


async def test_a_pause_lets_a_match_finish_and_begins_none_and_other_seasons_play(
    stage, store, monkeypatch
):
    monkeypatch.setattr(stored_seasons, "_PARKED_AT_ONCE", 2)
    await stage.season("ab", games=1, cycles=5)
    await stage.season("ab", "summer", games=1)
    await stage.connect("ab")
    await stage.work()
    await rulings.pause(store, "spring")
    await stage.finish_all()
    assert [result.match for result in await stage.log()] == ["1-1", "2-1"]
    assert ((await stage.show())["state"], await store.queue.depth()) == ("paused", 0)

    await rulings.resume(store, "spring")
    await stage.finish_all()
    assert [result.match for result in await stage.log()][2:] == ["1-2", "1-3", "1-4", "1-5"]
    assert (await stage.show())["state"] == "finished"


async def test_no_round_is_drawn_in_a_pause_so_it_follows_the_rulings_made_in_it(stage, store):
    await stage.season("abcd", games=1, format=Swiss(rounds=2))
    await stage.connect("abcd")
    await stage.work()
    await rulings.pause(store, "spring")
    await stage.finish_all()
    await rulings.withdraw(store, "spring", "d", "it cheated")
    await rulings.resume(store, "spring")
    await stage.finish_all()
    played = (await matches.list_some(store, "spring")).matches
    assert [match.round for match in played if "d" in [p.bot for p in match.players]] == [1]
    assert (len(played), (await stage.show())["state"]) == (3, "finished")


async def test_no_allowance_runs_in_a_pause_and_each_starts_afresh_after_it(stage, store):
    await stage.season("ab", allowance=3)
    await stage.season("ab", "summer")
    await stage.connect("a")
    await stage.wait(2)
    await rulings.pause(store, "spring")
    await stage.wait(5)
    await rulings.resume(store, "spring")
    await stage.wait(3)
    assert await stage.log() == []
    await stage.wait(1)
    assert len(await stage.log()) == 1


async def test_a_paused_suspect_keeps_no_referee_from_other_seasons(stage, store):
    await stage.season("ab")
    await stage.connect("ab")
    for _ in range(3):
        await stage.work()
        await store.matches.release(*await stage.leases(), "it crashed")
    await rulings.pause(store, "spring")
    await stage.season("ab", "summer")
    assert await stage.leased() == ["2-1"]
    await rulings.resume(store, "spring")
    await stage.work()
    assert [suspect.match for suspect in await store.queue.suspects()] == ["1-1"]


async def test_a_cancelled_season_keeps_what_was_played_and_plays_no_more(stage, store):
    await stage.season("ab", games=1, cycles=3)
    await stage.connect("ab", tables=2)
    await stage.work()
    finishing, broken_off = await stage.leases()
    await rulings.cancel(store, "spring")
    await stage.work()
    await stage.finish(finishing)
    await store.matches.release(broken_off)
    await stage.finish_all()
    season = await stage.show()
    assert (season["state"], games_of(season)) == ("cancelled", {"a": 1, "b": 1})
    assert await states(store) == ["finished", "cancelled", "cancelled"]
    assert (await store.queue.depth(), await store.seasons.open()) == (0, [])
    for ruling in (rulings.resume(store, "spring"), rulings.replay(store, "1-1", "why not")):
        with pytest.raises(Refused, match="has been cancelled"):
            await ruling


async def test_a_withdrawn_bot_finishes_its_match_loses_the_rest_and_comes_last(stage, store):
    await stage.season("abcd", games=1)
    await stage.connect("abcd")
    await stage.work()
    await rulings.withdraw(store, "spring", "a", "it copied")
    await stage.finish_all()
    its_own = [each for each in await stage.log() if "1" in (e.bot for e in each.entrants)]
    assert [each.games[0].rated for each in its_own].count(True) == 1
    walkover = next(each for each in its_own if not each.games[0].rated)
    assert (await matches.show(store, walkover.match)).reason == "a withdrew"
    season = await stage.show()
    assert (season["state"], season["standings"][-1]["bot"]) == ("finished", "a")
    assert season["standings"][-1]["lost"] >= 2
    assert season["withdrawn"] == [{"bot": "a", "reason": "it copied"}]


async def test_a_void_leaves_the_standings_as_if_it_had_never_been_played(stage, store):
    await stage.season("ab", games=1, cycles=2)
    await stage.connect("ab")
    await stage.work()
    await stage.finish(*await stage.leases())
    await stage.work()
    before = await stage.show()
    await stage.finish_all()
    await rulings.void(store, "1-2", "  a power\ncut ")
    assert (await stage.show())["state"] == "playing", "its standings do not yet show the void"
    await stage.work()
    after = await stage.show()
    assert (after["state"], after["played"], after["voided"]) == ("finished", 2, 1)
    assert after["standings"] == before["standings"]
    match = plain(await matches.show(store, "1-2"))
    assert (match["state"], match["reason"], len(match["games"])) == ("void", "a power cut", 1)


@pytest.mark.parametrize("void_first", [False, True])
async def test_a_replay_opens_a_finished_season_and_counts_once(stage, store, void_first):
    await stage.season("ab", games=1)
    await stage.connect("ab")
    await stage.finish_all()
    if void_first:
        await rulings.void(store, "1-1", "a power cut")
        await stage.work()
    again = await rulings.replay(store, "1-1", "a power cut")
    assert (again.id, again.replays, again.round) == ("1-2", "1-1", 1)
    await stage.work()
    season = await stage.show()
    assert (season["state"], season["played"], season["fixtures"]) == ("playing", 0, 1)
    await stage.finish_all()
    season = await stage.show()
    assert (season["state"], season["played"], season["voided"]) == ("finished", 1, 0)
    assert games_of(season) == {"a": 1, "b": 1}
    with pytest.raises(Refused, match="replayed already, as 1-2"):
        await rulings.replay(store, "1-1", "again")


async def test_a_ruling_that_cannot_apply_is_refused(stage, store, clock):
    await stage.season("ab", games=1)
    await stage.season("bc", "summer")
    await stage.connect("ab")
    await stage.finish_all()
    await rulings.void(store, "1-1", "once")
    await stage.work()
    for ruling, error, words in (
        (rulings.void(store, "1-1", "twice"), Refused, "void already"),
        (rulings.void(store, "2-1", "early"), Refused, "has not ended"),
        (rulings.replay(store, "1-1", " "), InvalidInput, "give a reason"),
        (rulings.replay(store, "1-1", "\x1b[2J"), InvalidInput, "printable"),
        (rulings.pause(store, "spring"), Refused, "has finished"),
        (rulings.cancel(store, "spring"), Refused, "has finished"),
        (rulings.withdraw(store, "summer", "a", "why"), Refused, "not an entrant"),
        (rulings.extend(store, "summer", "b", clock()), Refused, "has no deadline"),
    ):
        with pytest.raises(error, match=words):
            await ruling


async def test_luck_is_shown_only_if_the_league_takes_it_out(stage, store):
    await stage.season("ab", games=1)
    await stage.connect("ab")
    await stage.finish_all()
    await store.amendments.add(Luck("1-1", ((0.25, -0.25),)))
    await folding.fold_results(store)
    assert "luck" not in (await stage.show())["standings"][0]
    await leagues.update(store, "partnership", LeagueSettings(luck=True))
    lines = (await stage.show())["standings"]
    assert {line["bot"]: line["luck"] for line in lines} == {"a": 0.25, "b": -0.25}


async def test_rulings_outlast_a_restore(stage, store, redis_server, tmp_path):
    await stage.season("abc", games=1)
    await stage.connect("abc")
    await stage.finish_all()
    await rulings.void(store, "1-1", "a power cut")
    await rulings.replay(store, "1-2", "a flood")
    await rulings.pause(store, "spring")
    await stage.work()
    before, folder = (await stage.show(), await states(store)), UploadFolder(f"memory://{tmp_path}")
    await back_up(store, folder, tmp_path / "arena.zip")
    redis_server.client.flushall()
    await restore(store, folder, tmp_path / "arena.zip")
    await stage.connect("abc")
    await stage.work()
    assert (await stage.show(), await states(store)) == before
