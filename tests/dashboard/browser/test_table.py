import re

import pytest
from playwright.async_api import expect

from arena.rules import GAMES
from arena.service.access import ORGANISER, new_token
from arena.v1 import leagues_pb2
from tests.dashboard.site import Staged

pytestmark = pytest.mark.asyncio(loop_scope="session")

MARKUP = '<img src=x> "a"'


def forfeit(game):
    """Three faults make a game of a few moves."""
    return "what?"


async def hurry(page):
    """Far faster than a person may choose."""
    await page.locator("#speed option:checked").evaluate("option => option.value = 1000")


@pytest.mark.long
async def test_every_game_is_replayed_with_open_hands_and_fits_a_phone(page, stage):
    await page.set_viewport_size({"width": 360, "height": 740})
    for game, rules in GAMES.items():
        played = await Staged.begin(stage, game, [MARKUP, "W" * 40, "زيد"][: rules.sides], deals=1)
        await played.finish()
        await page.goto(f"/matches/{played.id}")
        await expect(page.locator(".hand [role=img]")).to_have_count(rules.seats * rules.hand_size)
        assert MARKUP in await page.locator(".plate bdi").all_text_contents()
        assert await page.locator("main img").count() == 0
        assert await page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.long
async def test_a_replay_is_worked_by_keyboard_and_any_move_has_a_link(page, stage):
    played = await Staged.begin(stage, "single-pack")
    await played.deal()
    await played.deal(forfeit)
    await played.deal(forfeit)
    where, caption = page.locator("#where"), page.locator("#caption")
    await page.goto(f"/matches/{played.id}")
    await expect(where).to_have_text("Game 1 of 2, deal 1")
    for key in ("ArrowRight", "ArrowRight", "ArrowLeft"):
        await page.keyboard.press(key)
    await expect(page).to_have_url(re.compile(r"\?game=1&deal=1&move=1$"))
    await expect(page.locator("#count")).to_contain_text("Move 1 of")
    said = await caption.text_content()
    assert "played" in said
    await page.reload()
    await expect(caption).to_have_text(said)

    await page.keyboard.press("Shift+ArrowRight")
    await expect(where).to_have_text("Game 1 of 2, deal 2")
    await page.keyboard.press("]")
    await expect(where).to_have_text("Game 2 of 2, deal 1")
    await hurry(page)
    await page.keyboard.press(" ")
    await expect(page.locator(".verdict")).to_contain_text("Game 2 won by")
    await expect(page.locator("#play")).to_have_text("Play")

    await page.get_by_role("link", name="Game 1, deal 2, move 1").click()
    await expect(caption).to_contain_text(re.compile("Fault by .*malformed"))


async def test_a_watcher_is_shown_each_deal_as_it_comes_and_the_end(page, site, stage):
    await page.goto("/live")
    await expect(page.get_by_text("No match is in play")).to_be_visible()
    played = await Staged.begin(stage, "two-handed", games=3)
    await page.get_by_role("link", name="Watch match").click()
    await expect(page.get_by_text("No deal has been played yet")).to_be_visible()
    await hurry(page)
    await played.deal(forfeit)
    await expect(page.locator("#caption")).to_have_text("Waiting for the next deal…")
    await expect(page.locator(".hand .card").first).to_be_visible()
    assert await page.locator(".hand [role=img]").count() == 0
    await played.deal(forfeit)
    await played.deal(forfeit)
    await expect(page.locator("#caption")).to_have_text("The match is over.")
    await expect(page.locator("#where")).to_have_text("Game 3 of 3, deal 1")
    won = site.json(f"/matches/{played.id}")["match"]["won"]
    await expect(page.locator("#tally b")).to_have_text(list(map(str, won)))
    await expect(page.get_by_role("link", name="Replay")).to_be_visible()


@pytest.mark.long
async def test_the_halls_screen_moves_on_by_itself(page, stage):
    first = await Staged.begin(stage, "two-handed")
    await first.deal(forfeit)
    await page.goto("/hall")
    await expect(page.locator("#title")).to_contain_text("two-handed")
    second = await Staged.begin(stage, "single-pack")
    await second.deal(forfeit)
    await second.deal(forfeit)
    async with page.expect_response(f"**/{second.id}/live/2/1") as later_game:
        await page.select_option("#speed", "16")
    assert (await later_game.value).ok


async def test_signing_in_shows_a_private_league_and_signing_out_hides_it(page, stage):
    await Staged.begin(stage, league="hush", settings=leagues_pb2.LeagueSettings(private=True))
    await stage.store.tokens.add(token := new_token(), ORGANISER)
    await page.goto("/live")
    await page.get_by_role("button", name="Sign in").click()
    await page.get_by_label("Token").fill(token)
    await page.keyboard.press("Enter")
    await expect(page.locator(".tile")).to_contain_text("hush")
    assert await page.evaluate("document.cookie") == ""
    await page.get_by_role("button", name="Sign out").click()
    await expect(page.get_by_role("button", name="Sign in")).to_be_visible()
    assert "hush" not in await page.content()
