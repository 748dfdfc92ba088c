"""Games other than Pinochle, in the same viewer."""

import re

import pytest
from playwright.async_api import expect

from arena.games import GameError, isolation
from arena.games.running import Picture
from tests.dashboard.browser.test_table import MARKUP, forfeit, hurry
from tests.dashboard.site import Staged

pytestmark = [
    pytest.mark.asyncio(loop_scope="session"),
    pytest.mark.usefixtures("installed_games"),
    pytest.mark.long,
]

SCRIPTED = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9" onload="top.document.title = 1">'
    "<script>top.document.title = 1</script></svg>"
)


async def drawn(page):
    await page.locator(".drawing").evaluate("image => image.decode()")


async def test_a_replay_steps_through_a_whole_game_and_any_move_has_a_link(page, stage):
    await page.set_viewport_size({"width": 360, "height": 740})
    played = await Staged.begin(stage, "openspiel:connect_four", [MARKUP, "W" * 40])
    await played.deal(lambda game: "what?" if game.moves == 2 else game.legal[0])
    await played.deal(lambda game: "what?" if game.moves == 11 else game.legal[0])
    await played.finish()
    where = page.locator("#where")
    await page.goto(f"/matches/{played.id}?move=8")
    await drawn(page)
    for key, move in (
        ("ArrowRight", 9),
        ("ArrowLeft", 8),
        ("Shift+ArrowLeft", 0),
        ("Shift+ArrowRight", 10),
    ):
        await page.keyboard.press(key)
        await expect(where).to_have_text(f"Game 1 of 2, move {move}")
    await expect(page).to_have_url(re.compile(r"\?game=1&move=10$"))
    await expect(page.locator("#story li")).to_have_count(10 + 1)
    await expect(page.locator(".to-move small")).to_have_text("Seat 0")
    assert MARKUP in await page.locator("#seats bdi").all_text_contents()
    assert await page.evaluate("document.documentElement.scrollWidth") == 360

    await page.locator("#move").fill("3")
    await expect(page.locator("#caption")).to_contain_text("Fault by")
    await page.get_by_role("link", name="Game 1, move 12").click()
    await expect(page.locator("#caption")).to_contain_text("Fault by")
    await page.keyboard.press("]")
    await expect(where).to_have_text("Game 2 of 2, move 0")
    await hurry(page)
    await page.keyboard.press(" ")
    await expect(page.locator(".verdict")).to_contain_text("Game 2 won by")


async def test_the_live_table_follows_a_game_in_its_middle(page, stage):
    played = await Staged.begin(stage, "openspiel:spades", games=1)
    await page.goto(f"/matches/{played.id}/live")
    await expect(page.get_by_text("There is nothing to show yet")).to_be_visible()
    await hurry(page)
    for move in (8, 16):
        await played.deal()
        await expect(page.locator("#where")).to_have_text(f"Game 1 of 1, move {move}")
        await expect(page.locator("#caption")).to_have_text("Waiting for the next move…")
    await expect(page.locator(".nothing")).to_contain_text("The replay shows everything")
    await played.finish()
    await expect(page.locator("#caption")).to_have_text("The match is over.")


async def test_the_hall_goes_between_pinochle_and_another_game(page, stage):
    other = await Staged.begin(stage, "liars-dice")
    await other.finish()
    await page.goto("/hall")
    await expect(page.locator(".position")).to_be_visible()
    await page.keyboard.press(" ")
    await (await Staged.begin(stage, "two-handed")).deal(forfeit)
    await page.keyboard.press("n")
    await expect(page.locator("#target")).to_be_visible()
    await expect(page.locator(".position, #seats li:visible")).to_have_count(0)
    await page.keyboard.press("n")
    await expect(page.locator(".position")).to_be_visible()
    await expect(page.locator(".card, #target:visible")).to_have_count(0)


async def test_a_games_drawing_and_text_put_nothing_in_the_page(page, stage, monkeypatch):
    played = await Staged.begin(stage, "flawed", games=1)
    await played.finish()
    shown = {True: Picture(MARKUP, SCRIPTED), False: Picture(MARKUP, "<p>")}
    monkeypatch.setattr(isolation.IsolatedGame, "picture", lambda _, reveal: shown[reveal])
    await page.goto(f"/matches/{played.id}")
    await drawn(page)
    assert "Arena" in await page.title()
    await page.goto(f"/matches/{played.id}/live")
    await expect(page.locator(".position")).to_have_text(MARKUP)
    assert await page.locator("main img").count() == 0


async def test_a_game_that_fails_gives_a_plain_message(page, stage, monkeypatch):
    def fail(game, reveal):
        raise GameError("it broke")

    played, loads = await Staged.begin(stage, "flawed", games=1), []
    await played.finish()
    monkeypatch.setattr(isolation.IsolatedGame, "picture", fail)
    page.on("load", loads.append)
    for end, reason in (("/live", "the code of flawed failed here"), ("", "it broke")):
        await page.goto(f"/matches/{played.id}{end}")
        await expect(page.locator("#waiting")).to_have_text(f"This game cannot be shown: {reason}.")
    assert len(loads) == 2
