"""Leagues that are ranked by points, and games of many entrants."""

import pytest

from arena.errors import InvalidInput
from arena.games.registry import find_game
from arena.league import Void
from arena.league.evidence import PointsEvidence
from arena.league.fit_points import fit_points
from arena.service import bots, leagues
from arena.service.rating import folding, ratings
from arena.service.tasks import Task
from arena.settings import Settings
from arena.store.fits import FitScope
from arena.v1.leagues_pb2 import RANK_BY_ELO, RANK_BY_POINTS, LeagueSettings
from tests.service.ladder import Ladder

pytestmark = pytest.mark.usefixtures("installed_games")

LEAGUE = "partnership"
BY_POINTS, BY_ELO = (LeagueSettings(rank_by=each) for each in (RANK_BY_POINTS, RANK_BY_ELO))


async def played(stage, **options):
    await stage.season("abc", games=4, **options)
    await stage.connect("abc", tables=4)
    await stage.finish_all()
    return await stage.log()


async def assert_the_ladder_is_the_fit_of(store, results):
    rules = (await leagues.find(store, LEAGUE)).rules
    evidence = PointsEvidence(rules=rules)
    for result in results:
        evidence.add(result)
    expected = sorted(fit_points(evidence, rules).items(), key=lambda each: -each[1].mean)
    own = await ratings.season_ladder(store, await store.seasons.named("spring"))
    for ladder in (await ratings.ladder(store, LEAGUE), own):
        assert ladder.points_per == "deal"
        assert [rung.bot for rung in ladder.rungs] == [
            await store.bots.name(b) for b, _ in expected
        ]
        points = [each.mean for _, each in expected]
        assert [rung.points for rung in ladder.rungs] == pytest.approx(points, abs=1e-4)


async def test_earlier_results_count_once_it_is_switched_on_and_so_do_voids_while_it_is_off(
    stage, store
):
    void, *others = results = await played(stage)
    before, table = await ratings.ladder(store, LEAGUE), await stage.show()
    await leagues.update(store, LEAGUE, BY_POINTS)
    await stage.work()
    await assert_the_ladder_is_the_fit_of(store, results)
    assert await stage.show() == table

    await leagues.update(store, LEAGUE, BY_ELO)
    assert await ratings.ladder(store, LEAGUE) == before
    await store.amendments.add(Void(void.match, "a test", 0))
    await stage.work()
    await leagues.update(store, LEAGUE, BY_POINTS)
    await ratings.publish(store, FitScope("league", void.league))
    await assert_the_ladder_is_the_fit_of(store, others)


async def test_it_may_be_switched_on_in_the_middle_of_a_rebuild(stage, store, monkeypatch):
    results = await played(stage)
    monkeypatch.setattr(folding, "_SUMS_PER_TASK", 4)
    await store.rebuilt_projections.ask_for()
    await folding.fold_results(store)
    await leagues.update(store, LEAGUE, BY_POINTS)
    await stage.work(Task.RATE)
    await assert_the_ladder_is_the_fit_of(store, results)


async def test_a_new_season_counts_scores_and_is_seeded_by_them(stage, store):
    results = await played(stage, settings=BY_POINTS)
    scored = dict.fromkeys(stage.ids.values(), 0)
    for result in results:
        for game in result.games:
            for entrant, score in zip(result.entrants, game.scores, strict=True):
                scored[entrant.bot] += score - sum(game.scores) / 2
    table = (await stage.show())["standings"]
    assert {stage.ids[line["bot"]]: line["points"] for line in table} == scored
    await stage.season("cba", "summer", seeding="rating")
    seeds = (await store.seasons.named("summer")).bots
    assert seeds == tuple(stage.ids[r.bot] for r in (await ratings.ladder(store, LEAGUE)).rungs)


async def test_a_game_with_no_limit_to_its_scores_is_refused(store):
    with pytest.raises(InvalidInput, match="does not give its worst_score and best_score"):
        await leagues.create(store, "other", find_game("flawed"), BY_POINTS)


async def test_ladder_matches_and_challenges_seat_five(store, clock):
    ladder = Ladder(store, clock)
    ladder.settings = Settings()
    await leagues.create(store, LEAGUE, find_game("liars-dice(seats=5,dice=1)"), BY_POINTS)
    for name in "abcde":
        await bots.register(store, name, ["*"])
        ladder.ids[name] = (await store.bots.named(name)).id
    await store.leagues.enter(await leagues.find(store, LEAGUE), ladder.ids.values())
    await leagues.update(store, "main", LeagueSettings(matchmaking=False))
    await ladder.connect("abcde")
    assert await ladder.round() == [set("abcde")]
    with pytest.raises(InvalidInput, match="names 4 other bots, not 1"):
        await ladder.challenge("a", "b")
    challenge = await ladder.challenge(*"abcde")
    assert await ladder.round() == [set("abcde")]
    assert len((await store.results.get(challenge)).games) == 10
    await ladder.work(Task.RATE)
    assert [rung.games for rung in (await ratings.ladder(store, LEAGUE)).rungs] == [10] * 5
