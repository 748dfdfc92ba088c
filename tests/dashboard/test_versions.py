import pytest

from arena.league.evidence import Evidence
from arena.league.fit import fit
from arena.service import leagues
from arena.service.play.open_match import OpenMatch
from arena.service.rating import ratings
from arena.service.tasks import Task
from arena.store.fits import FitScope
from arena.v1.leagues_pb2 import RANK_BY_POINTS, LeagueSettings
from arena.wire.plain import plain
from tests.dashboard.site import text_of


@pytest.fixture
async def played(stage):
    """The old version of `a` forfeits all its games against `b`, and the new one wins them so."""
    await stage.season("ab", game="two-handed", cycles=8, games=2)
    await stage.connect("ab", tables=8)
    await stage.work()
    for number, lease in enumerate(await stage.leases()):
        stage.clock.seconds += 0.1
        version, loser = ("old", "a") if number < 4 else ("new", "b")
        opened = await OpenMatch.open(stage.store, lease)
        opened.propose([version if bot.name == "a" else "1" for bot in opened.bots], ["", ""])
        await opened.begin(match := opened.match())
        while not match.over:
            (timed := match.next_game()).deal()
            while timed.game.seat is not None:
                at_fault = opened.bots[timed.lineup[timed.seat]].name == loser
                timed.answer("?" if at_fault else timed.game.legal[0], 0.0)
        await opened.finish(*opened.outcome(match, stage.clock()))
    await stage.work(Task.RATE)


@pytest.mark.usefixtures("played")
async def test_a_bots_page_has_each_versions_fitted_rating_and_its_change(site, stage):
    evidence = Evidence()
    for result in await stage.log():
        evidence.add(result)
    old, new = fit(evidence)[0].versions
    assert (
        f"Versions Version Elo From the last Games "
        f"new 8 games {new.rating:.0f} ± {new.error:.0f} "
        f"+{new.change:.0f} ± {new.change_error:.0f} better 8 "
        f"old 8 games {old.rating:.0f} ± {old.error:.0f} 8 "
    ) in text_of(site.get("/bots/a"))
    [only], rung = (site.json("/bots/b")[key] for key in ("versions", "rating"))
    assert (only["elo"], only["error"], "change" in only) == (rung["elo"], rung["error"], False)


@pytest.mark.usefixtures("played")
async def test_versions_follow_their_ladders_anchor_and_points_as_published_too(site, stage):
    store, settings = stage.store, LeagueSettings(anchor="b", rank_by=RANK_BY_POINTS)
    await leagues.update(store, "two-handed", settings)
    await stage.work(Task.RATE)
    league, bot = await store.leagues.named("two-handed"), await store.bots.named("a")
    fresh = await ratings.versions(store, league, bot)
    await ratings.publish(store, scope := FitScope("league", league.id))
    assert not any(each.versions for each in (await store.fits.published(scope)).ratings)
    page = site.json("/bots/a")
    new, old = page["versions"]
    assert [old, new] == list(map(plain, fresh))
    for figure in ("elo", "error", "points", "points_error"):
        assert new[figure] == page["rating"][figure]
    assert new["points_change"] == pytest.approx(new["points"] - old["points"], abs=1e-5)
    assert old["points"] < 0 < new["points"]
    assert "Version Points a deal From the last" in text_of(site.get("/bots/a"))
