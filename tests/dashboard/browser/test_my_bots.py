"""From no bot to one that plays, in a browser."""

import pytest
from playwright.async_api import expect

from arena.service import leagues
from arena.service.people import owners
from arena.v1.leagues_pb2 import ENTRY_CLOSED, LeagueSettings
from tests.dashboard.browser.accessibility import assert_accessible
from tests.files.uploads.samples import BOT
from tests.referee.pretend_runner import RUNTIME
from tests.service.classroom import Classroom
from tests.service.stage import upload

pytestmark = pytest.mark.asyncio(loop_scope="session")

_DROP = """(files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of Object.entries(files)) dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


async def sign_in(page, site, token):
    name, _, value = site.sign_in(token).cookie.partition("=")
    await page.context.add_cookies([{"name": name, "value": value, "url": site.url}])


@pytest.mark.long
async def test_a_new_owner_drops_files_watches_the_trial_and_rolls_back(page, site, stage, store):
    await stage.runner(**RUNTIME)
    await sign_in(page, site, (await owners.create(store, "someone"))[1])
    await page.goto("/my")
    await page.evaluate(_DROP, {"a.py": BOT.decode(), "b.py": BOT.decode()})
    await expect(page.get_by_label("Bot's name")).to_be_focused()
    await page.keyboard.type("ada/1.0\n")
    await expect(page.get_by_role("alert")).to_contain_text("several bots")
    await assert_accessible(page)
    await page.get_by_label("Entry file").fill("b.py")
    await page.get_by_role("button", name="Upload").dblclick()
    await expect(step := page.locator("[aria-current=step]")).to_have_text("Queue")
    first = await store.trials.claim("u1")
    assert (first.entry, first.files, len(first.times)) == ("b.py", 2, 1)
    await expect(step).to_have_text("Trial")
    await store.trials.finish("u1", first, failure="", output="", warnings=("it is slow",))
    await expect(page.locator(".verdict")).to_have_text("It passed its trial, and plays now.")
    await upload(store, first.bot, "2")
    await leagues.update(store, "main", LeagueSettings(entry=ENTRY_CLOSED))
    await page.locator("[data-ask]").click()  # Playwright answers no, so it stays in the league.
    await page.get_by_role("button", name="Roll back").click()
    await expect(page.locator(".notice.done")).to_contain_text(f"by version {first.label}")
    await assert_accessible(page)
    await page.get_by_role("link", name="Challenge").click()
    await page.get_by_label("Opponent").select_option(index=1)
    await assert_accessible(page)
    await page.get_by_role("button", name="Challenge").click()
    await page.wait_for_url("**/matches/*/live?*")


async def test_a_student_sees_their_mark_and_a_double_click_sends_one_form(
    page, site, stage, tmp_path
):
    room = await Classroom(stage, tmp_path, "ai").open(2, Ada="", Bo="")
    await room.submit("Ada")
    await room.assign(max_games=2, released=True, late_days=1)
    await room.play_out(11)
    await sign_in(page, site, room.tokens["Ada"])
    await page.goto("/my")
    await expect(page.locator(".mark")).to_contain_text("of 10 points")
    await assert_accessible(page)
    await page.get_by_label("That team's code").fill("mistyped")
    stopped = await page.locator("[action='/my/team/join']").evaluate("""(form) => {
      const stopped = [];
      addEventListener("submit", (event) => stopped.push(event.defaultPrevented));
      form.requestSubmit();
      form.requestSubmit();
      return stopped;
    }""")
    assert stopped == [False, True]
    await expect(page.get_by_role("alert")).to_contain_text("No team of your course has that code")
    await expect(page.get_by_label("That team's code")).to_have_value("mistyped")
