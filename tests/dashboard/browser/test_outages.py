from contextlib import contextmanager
from unittest.mock import patch

import pytest
from playwright.async_api import expect

from arena.errors import Unavailable
from tests.dashboard.browser.test_table import forfeit
from tests.dashboard.site import Staged

pytestmark = [pytest.mark.asyncio(loop_scope="session"), pytest.mark.long]


@contextmanager
def outage(site):
    """As the store reports a Redis that is away."""

    async def fail(*_, **__):
        raise Unavailable("Redis is away")

    with patch.multiple(site.database, call=fail, run=fail, read=fail):
        yield


async def test_a_page_that_is_loaded_during_an_outage_comes_back_by_itself(page, site):
    await page.clock.install()
    with outage(site):
        assert (await page.goto("/leagues/main?page=1")).status == 503
        async with page.expect_response("**/main?page=1") as retried:
            await page.clock.fast_forward(3000)
        assert (await retried.value).status == 503
    await expect(page.get_by_role("heading", name="Ladder")).to_be_visible()


async def test_the_hall_fills_the_screen_before_its_first_match_and_shows_an_outage_there(
    page, site, stage
):
    await page.clock.install()
    async with page.expect_response("**/events/hall*") as stream:
        await page.goto("/hall")
    assert (await stream.value).ok
    await page.keyboard.press("f")
    await expect(page.locator(":fullscreen")).to_contain_text("no match to show yet")
    await page.get_by_role("button", name="Full screen").click()
    await expect(page.locator(":fullscreen")).to_have_count(0)
    await page.get_by_role("button", name="Full screen").click()

    await (await Staged.begin(stage, "two-handed")).deal(forfeit)
    await page.clock.fast_forward(3000)
    await expect(page.locator(":fullscreen #felt")).to_be_in_viewport(ratio=0.99)
    await page.get_by_role("button", name="Pause").click()
    notice = page.locator(":fullscreen").get_by_text("The arena does not answer")
    await expect(notice).to_be_hidden()
    with outage(site):
        await expect(notice).to_be_in_viewport()
    await expect(notice).to_be_hidden()


async def test_a_replay_says_that_it_waits_for_the_arena(page, site, stage):
    played = await Staged.begin(stage, "two-handed")
    await played.deal(forfeit)
    await played.deal(forfeit)
    await page.clock.install()
    await page.goto(f"/matches/{played.id}")
    await expect(page.locator("#where")).to_have_text("Game 1 of 2, deal 1")
    with outage(site):
        await page.keyboard.press("]")
        await expect(page.locator("#stale")).to_be_visible()
    await page.clock.fast_forward(3000)
    await expect(page.locator("#where")).to_have_text("Game 2 of 2, deal 1")
    await expect(page.locator("#stale")).to_be_hidden()
