from datetime import UTC, datetime

import pytest
from playwright.async_api import expect

from arena.dashboard.filters import segment
from arena.league.formats import Groups
from arena.service.access import ORGANISER, new_token
from arena.service.rating import ratings
from arena.service.season import rulings
from arena.v1.leagues_pb2 import RANK_BY_POINTS, LeagueSettings
from tests.dashboard.site import Staged, pages_of
from tests.service.stage import create_season

pytestmark = pytest.mark.asyncio(loop_scope="session")

MARKUP = '<img src=x> "a"/..?'
NAMES = [MARKUP, "W" * 40, "زيد", "d"]


@pytest.mark.long
async def test_every_page_fits_a_phone_and_names_stay_text(page, stage):
    first = await Staged.begin(stage, names=NAMES, deals=1, league=MARKUP, format=Groups())
    await first.finish()
    await stage.finish_all()
    await rulings.void(stage.store, first.id, MARKUP)
    await create_season(stage.store, MARKUP, MARKUP, NAMES)
    await stage.work()
    await page.set_viewport_size({"width": 360, "height": 740})
    await stage.store.tokens.add(organiser := new_token(), ORGANISER)
    await page.set_extra_http_headers({"Authorization": f"Bearer {organiser}"})
    for path in (*pages_of(MARKUP, "cup 2", MARKUP), f"/seasons/{segment(MARKUP)}", "/operator"):
        assert (await page.goto(path)).ok
        assert await page.locator("main img[src=x]").count() == 0
        assert MARKUP in await page.locator("main bdi").all_text_contents() or path == "/operator"
        assert await page.evaluate("document.documentElement.scrollWidth") == 360, path


async def test_a_season_is_reached_by_keyboard_and_stays_current(page, stage):
    await stage.season("ab")
    await page.goto("/")
    await page.get_by_role("link", name="spring").press("Enter")
    await expect(page.get_by_text("0 of 1 fixture played")).to_be_visible()
    await page.get_by_role("link", name="Fixtures").press("Enter")
    await page.get_by_label("Bot", exact=True).fill("half typed")
    await stage.connect("ab")
    await stage.work()
    await expect(page.get_by_role("link", name="Watch")).to_be_visible()
    await stage.finish_all()
    await expect(page.get_by_role("link", name="Replay")).to_have_attribute("href", "/matches/1-1")
    await expect(page.get_by_label("Bot", exact=True)).to_have_value("half typed")

    await page.goto("/leagues/partnership")
    in_legend = page.locator(".legend a").last
    await in_legend.focus()
    await stage.register("c")
    await stage.store.leagues.enter(
        await stage.store.leagues.named("partnership"), [stage.ids["c"]]
    )
    await expect(page.get_by_text("Yet to play")).to_be_visible()
    await expect(in_legend).to_be_focused()
    lines = page.locator(".plot polyline")
    dashes = await lines.evaluate_all("all => all.map(e => getComputedStyle(e).strokeDasharray)")
    assert len(set(dashes)) == 2


async def test_a_start_is_given_in_the_visitors_time_zone(browser, site, stage):
    await stage.season("ab", start=datetime(2030, 1, 2, 20, 0, tzinfo=UTC))
    async with await browser.new_context(timezone_id="Asia/Tokyo") as context:
        page = await context.new_page()
        await page.goto(f"{site.url}/seasons/spring")
        await expect(page.locator("time")).to_contain_text("3 Jan 2030, 05:00")


@pytest.mark.long
async def test_a_ladder_by_points_shows_them_beside_elo_and_fits_a_phone(page, stage):
    by_points = LeagueSettings(rank_by=RANK_BY_POINTS)
    first = await Staged.begin(stage, names=NAMES, deals=1, settings=by_points, games=4)
    await first.finish()
    await stage.finish_all()
    await page.set_viewport_size({"width": 360, "height": 740})
    for path in pages_of("partnership", "cup 2", "d"):
        assert (await page.goto(path)).ok
        assert await page.evaluate("document.documentElement.scrollWidth") == 360, path
    await page.goto("/leagues/partnership")
    await expect(page.locator(".ladder thead .number")).to_have_text(
        ["#", "Points a deal", "Elo", "Games"]
    )
    shown = await page.locator(".ladder tbody b").all_text_contents()
    rungs = (await ratings.ladder(stage.store, "partnership")).rungs
    figures = [float(each.replace("−", "-")) for each in shown]
    assert figures == pytest.approx([rung.points for rung in rungs], abs=0.5)
    assert any(figures)
