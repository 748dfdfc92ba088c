import re

import pytest
from playwright.async_api import expect

from arena.links import sign_in_link
from arena.service.access import ORGANISER, identify, new_token
from arena.service.people import owners
from tests.dashboard.browser.accessibility import assert_accessible
from tests.service.classroom import Classroom

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def press(page, name):
    await page.get_by_role("button", name=name, exact=True).click()


@pytest.mark.long
async def test_an_organiser_invites_somebody_who_signs_up_and_is_banned(page, site, store):
    await store.tokens.add(organiser := new_token(), ORGANISER)
    await owners.create(store, "W" * 40)
    await page.goto(sign_in_link(site.url, organiser).replace("/my", "/manage/site"))
    await press(page, "Sign in")
    await page.get_by_label("Title").fill("The Example School's Spring Pinochle Ladder")
    await page.get_by_label("Announcement").fill("The final is on Friday.\nhttps://example.org/f")
    await page.get_by_label("Contact").fill("organiser@example.org")
    await press(page, "Save the site")
    await expect(page).to_have_title(re.compile("Spring Pinochle Ladder"))
    await page.get_by_label("Who may sign up").select_option("invitation")
    await press(page, "Save registration")
    invitation = await page.locator(".secret").inner_text()
    await assert_accessible(page)

    await press(page, "Sign out")
    await expect(page.get_by_role("link", name="Sign up")).to_be_visible()
    await page.goto(invitation)
    await assert_accessible(page)
    await page.get_by_label("Your name").fill("Team Dix")
    await press(page, "Sign up")
    await expect(page.get_by_role("status").first).to_contain_text("arena login --token")
    await page.get_by_role("link", name="Account").click()
    await page.get_by_label("Label").fill("laptop")
    await press(page, "Make a token")
    token = (await page.locator(".secret").inner_text()).split()[3]
    assert await identify(store, token)
    await assert_accessible(page)

    await page.goto(sign_in_link(site.url, organiser).replace("/my", "/manage/site"))
    await press(page, "Sign in")
    await page.locator("summary", has_text="Team Dix").click()
    await press(page, "Ban Team Dix")
    await expect(page.get_by_role("row", name="Team Dix")).to_contain_text("Banned")
    assert await store.tokens.refused([token]) == [token]


async def test_a_sign_in_link_sends_no_token_until_its_button_is_pressed(page, site, store):
    _, token = await owners.create(store, "Ada")
    sent = []
    page.on("request", lambda request: sent.append(f"{request.url} {request.headers}"))
    for _ in range(2):  # A mail scanner has been there first.
        await page.goto(sign_in_link(site.url, token))
        await expect(page.get_by_text("Your link has filled in")).to_be_visible()
        assert (await page.context.cookies(), page.url) == ([], f"{site.url}/sign-in")
    await page.keyboard.press("Enter")
    await expect(page).to_have_url("/my")
    assert token not in "".join(sent)


@pytest.mark.long
async def test_a_student_signs_in_at_the_provider_and_switches_course(
    browser, site, fresh_site, provider, stage, tmp_path
):
    site = fresh_site(provider=provider.client_of(site))
    provider.add("ada", "ada@example.org")
    for course in ("ai", "games"):
        await Classroom(stage, tmp_path, course).open(Ada="")
    async with await browser.new_context(base_url=site.url) as context:
        # The provider's page would fetch its styles from the internet.
        await context.route("https://**", lambda route: route.abort())
        page = await context.new_page()
        await page.goto("/account")
        await assert_accessible(page)
        await page.get_by_role("link", name="Sign in with Example School").click()
        await page.locator("input[name=sub]").fill("ada")
        await page.keyboard.press("Enter")
        await expect(page.get_by_role("heading")).to_have_text("Choose a course")
        await assert_accessible(page)
        await press(page, "ai")
        await expect(page.get_by_text("You are signed in as")).to_contain_text("in ai.")
        await page.get_by_role("link", name="Switch course").click()
        await press(page, "games")
        await page.get_by_role("link", name="Account").click()
        await expect(page.get_by_text("You are signed in as")).to_contain_text("in games.")


@pytest.mark.long
async def test_the_tutorial_leads_to_the_rules_which_suit_any_visitor(page):
    await page.goto("/tutorial")
    await page.locator("article").get_by_role("link", name="the rules").click()
    await expect(page.get_by_role("heading", level=1)).to_have_text("The rules")
    await assert_accessible(page)
