"""A person at the table, in Chromium."""

from types import SimpleNamespace

import pytest
from playwright.async_api import expect

from arena.dashboard import practice
from arena.service.practice import tables
from tests.dashboard.browser.accessibility import PHONE, assert_accessible

pytestmark = pytest.mark.asyncio(loop_scope="session")


@pytest.fixture(autouse=True)
def same_cards(monkeypatch):
    monkeypatch.setattr(tables, "secrets", SimpleNamespace(token_hex=lambda size: "02" * size))


async def sit_down(page, game):
    await page.get_by_role("radio", name=game).check()
    await page.get_by_role("button", name="Deal the cards").click()


@pytest.mark.long
async def test_a_person_bids_passes_cards_takes_a_hint_and_resigns_on_a_phone(page):
    await page.add_init_script("const wait = setTimeout; setTimeout = (act) => wait(act, 0);")
    await page.set_viewport_size(PHONE)
    await page.goto("/play")
    await assert_accessible(page)
    await sit_down(page, "standard")
    await page.wait_for_selector("#hint")
    await page.evaluate("window.stayed = true")
    await page.get_by_label("A higher bid").select_option("600")
    await page.get_by_role("button", name="Jump").click()
    await page.get_by_role("button", name="Hearts").click()
    await page.get_by_role("checkbox").last.check(force=True)
    await expect(page.get_by_role("button", name="Choose 3 more")).to_be_disabled()
    await page.get_by_role("link", name="Hint").click()
    await expect(page.get_by_role("checkbox", checked=True)).to_have_count(4)
    await assert_accessible(page)
    await page.get_by_role("button", name="Pass them").click()
    await expect(page.locator(".own .card")).to_have_count(12)
    assert await page.evaluate("window.stayed")

    await page.reload()
    await page.get_by_text("Resign").click()
    await page.get_by_role("button", name="End the game").click()
    await page.get_by_role("link", name="Replay").click()
    await expect(page.locator("#felt .hand [role=img]")).to_have_count(48)


async def test_cards_are_played_with_no_script(browser, site, monkeypatch):
    monkeypatch.setattr(practice, "_PATIENCE_SECONDS", 0.001)  # So that the page must refresh.
    async with await browser.new_context(base_url=site.url, java_script_enabled=False) as context:
        await (page := await context.new_page()).goto("/play")
        await sit_down(page, "three-handed")
        for left in (15, 14):
            await page.locator("button.held").last.click()
            await expect(page.locator(".own .card")).to_have_count(left)
