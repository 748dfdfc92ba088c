import pytest
from playwright.async_api import expect

from arena.league.formats import Knockout, Swiss
from arena.service.access import ORGANISER, new_token
from arena.service.season import rulings
from arena.service.tasks import Task
from arena.v1.leagues_pb2 import RANK_BY_POINTS, LeagueSettings
from tests.dashboard.browser.accessibility import PHONE, assert_accessible
from tests.dashboard.site import Staged, pages_of
from tests.service.stage import create_season

pytestmark = pytest.mark.asyncio(loop_scope="session")

LONG = "example_student_second_bot"
NAMES = [LONG, "W" * 40, "زيد", "d"]


def rambling(game):
    """Its fault has a reason of full length."""
    return "x" * 300


@pytest.mark.long
async def test_the_boards_suit_any_visitor_even_with_long_names(page, stage):
    settings = LeagueSettings(rank_by=RANK_BY_POINTS, luck=True)
    first = await Staged.begin(stage, names=NAMES, deals=1, settings=settings, format=Swiss())
    await first.deal(rambling)
    await first.finish()
    await stage.finish_all()
    await rulings.void(stage.store, "1-2", "the power failed")
    await create_season(stage.store, "final", "partnership", NAMES, format=Knockout())
    await stage.connect([])
    await stage.work(Task.SCHEDULE)
    await rulings.withdraw(stage.store, "final", "d", "it left")
    await stage.work()
    await create_season(stage.store, "later", "partnership", NAMES)
    await stage.work(Task.SCHEDULE)
    await rulings.pause(stage.store, "later")
    await stage.store.tokens.add(organiser := new_token(), ORGANISER)
    await page.set_extra_http_headers({"Authorization": f"Bearer {organiser}"})
    others = (
        "/seasons/final",
        "/seasons/final/fixtures",
        "/operator",
        "/live",
        "/sign-in",
        "/nowhere",
    )
    for path in (*pages_of("partnership", "cup 2", LONG), *others):
        await page.goto(path)
        await assert_accessible(page)

    await page.set_viewport_size(PHONE)
    await page.goto("/seasons/cup 2")
    await expect(page.get_by_role("columnheader", name="Opponents' points")).to_be_in_viewport(
        ratio=1
    )
    await expect(page.get_by_role("rowheader", name=LONG)).to_contain_text(
        "Score", use_inner_text=True
    )


@pytest.mark.long
async def test_a_table_suits_any_visitor_and_a_phone_has_its_score_and_whole_faults(page, stage):
    played = await Staged.begin(stage, names=NAMES[:2], deals=1)
    await played.deal(rambling)
    await played.finish()
    await page.set_viewport_size(PHONE)
    await page.goto(f"/matches/{played.id}?move=1")
    await expect(page.locator("#sides")).to_be_in_viewport(ratio=1)
    caption = page.locator("#caption")
    await expect(caption).to_contain_text("Fault by")
    assert await caption.evaluate("box => box.scrollHeight <= box.clientHeight")
    await assert_accessible(page)
    for path in (f"/matches/{played.id}/live", "/hall"):
        await page.goto(path)
        await page.get_by_role("button", name="Pause").click()
        await assert_accessible(page)


@pytest.mark.usefixtures("installed_games")
async def test_another_games_table_suits_any_visitor(page, stage):
    played = await Staged.begin(stage, "liars-dice", NAMES[:2])
    await played.finish()
    await page.goto(f"/matches/{played.id}?move=1")
    await expect(page.locator("#tally")).to_be_visible()
    await assert_accessible(page)


@pytest.mark.long
async def test_the_check_fails_a_page_that_only_the_dark_theme_spoils(page):
    await page.goto("/sign-in")
    await page.locator("h1").evaluate("heading => heading.style.color = '#111'")
    with pytest.raises(AssertionError, match="390 px, dark: color-contrast"):
        await assert_accessible(page)
