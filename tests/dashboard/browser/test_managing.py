import pytest
import pytest_asyncio
from playwright.async_api import expect

from arena.service.access import ORGANISER, new_token
from tests.dashboard.browser.accessibility import assert_accessible
from tests.dashboard.manage.rows import COURSE, SUBMISSIONS, WORK
from tests.service.classroom import Classroom

pytestmark = [pytest.mark.asyncio(loop_scope="session"), pytest.mark.long]

LONG = "Wolfeschlegelsteinhausenbergerdorff Example"


@pytest_asyncio.fixture(loop_scope="session")
async def page(page, store):
    """The organiser's, in a zone that is far from UTC and has an old name."""
    await store.tokens.add(token := new_token(), ORGANISER)
    await page.request.post("/sign-in", form={"token": token})
    devtools = await page.context.new_cdp_session(page)
    await devtools.send("Emulation.setTimezoneOverride", {"timezoneId": "Asia/Calcutta"})
    return page


async def fill(page, button, **fields):
    for name, text in fields.items():
        await page.locator(f"[name='{name}']:visible").fill(text)
    await page.get_by_role("button", name=button).click()


async def choose(page, field, name, data):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    await page.locator(f"[name={field}]").set_input_files(file)


async def unfold(page, title):
    await page.locator("summary", has_text=title).click()


async def test_a_season_is_previewed_created_and_ruled_on(page, stage):
    await stage.upload(["W" * 40, "زيد", "c", "d"])
    await page.goto("/manage/leagues/main")
    await page.get_by_role("button", name="Take out d").click()
    await unfold(page, "Settings")
    await fill(page, "Save the settings", bank="a while")
    await expect(page.get_by_role("alert")).to_contain_text("Bank: 'a while' is not a time")
    await expect(page.get_by_label("Bank")).to_be_visible()
    await assert_accessible(page)

    await page.get_by_role("link", name="New season").click()
    await page.locator("[name=cycles]").fill("3")
    await page.get_by_role("radio", name="Swiss").check()
    await expect(page.locator("[name=cycles]")).to_be_hidden()
    await fill(page, "Preview", name="cup", rounds="2", deadline="2099-03-14T23:59")
    await expect(page.get_by_role("status")).to_contain_text("14 Mar 2099, 23:59 GMT+5:30")
    await assert_accessible(page)
    await fill(page, "Create the season")
    assert (await stage.show("cup"))["deadline"] % 86_400 // 60 == 18 * 60 + 29

    await fill(page, "Pause")
    await unfold(page, "Extend the deadline")
    await fill(page, "Extend", deadline="2099-03-20T09:00")
    await expect(page.locator(".summary")).to_contain_text("20 Mar 2099, 09:00 GMT+5:30")
    await assert_accessible(page)


async def test_a_course_is_run_from_its_class_list_to_its_marks(page, stage, tmp_path):
    await page.goto("/manage")
    await unfold(page, "New course")
    await fill(page, "Create the course", name="ai")
    await page.get_by_role("link", name="Import its class list").click()
    listed = f"Who,Email\nAda,ada@example.org\n{LONG},{LONG.replace(' ', '.')}@example.org\n"
    await choose(page, "file", "class.csv", listed.encode())
    await fill(page, "Preview")
    await fill(page, "Preview", **{"column-name": "Who"})
    await assert_accessible(page)
    await fill(page, "Import 2 people")
    async with page.expect_download() as download:
        await page.get_by_role("link", name="Download ai-logins.csv").click()
    assert (await (await download.value).path()).read_text().count("arena login") == 2

    await page.goto(f"{COURSE}/new-assignment")
    await assert_accessible(page)
    typed = {"name": "first", "deadline": "2099-03-14T23:59", "baselines": "greedy 40%=10"}
    await fill(page, "Set the assignment", **typed)
    await expect(page.get_by_role("status")).to_contain_text("23:59 (Asia/Calcutta, +0530)")

    room = Classroom(stage, tmp_path / "uploads", "ai")
    await stage.store.runners.beat("r", "r", 1, {})
    trial = await stage.store.trials.claim("r")
    await stage.store.trials.finish("r", trial, failure="", output="")
    await room.assign(max_games=2, final="FINAL_FORMAT_NONE")
    await page.goto(WORK)
    await room.submit("Ada")
    await room.play_out(11)
    await expect(page.get_by_role("row", name="Ada")).to_contain_text("Marked")
    await assert_accessible(page)

    await page.goto(f"{WORK}/collect")
    await choose(page, "zip", *SUBMISSIONS)
    await fill(page, "Preview")
    await assert_accessible(page)
    for path in ("/manage", COURSE, f"{COURSE}/people/2"):
        await page.goto(path)
        await page.evaluate("document.querySelectorAll('details').forEach((d) => (d.open = true))")
        await assert_accessible(page)
