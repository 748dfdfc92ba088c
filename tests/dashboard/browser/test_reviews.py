"""From a bot's page to a costly move, by a real worker; and a record's file with no arena."""

import signal
import sys
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.async_api import expect

from arena.match import seal
from arena.service.access import ORGANISER, new_token
from tests.dashboard.browser.accessibility import assert_accessible
from tests.dashboard.site import Site, Staged
from tests.harness import NO_LADDER, Part
from tests.local.commands import start
from tests.match.playing import record_of

pytestmark = [pytest.mark.asyncio(loop_scope="session"), pytest.mark.long]

MARKUP = '<img src=x> "a"'


@pytest.fixture
def clock(clock):
    """It stays behind the real worker's, whatever the date."""
    clock.seconds = 1_700_000_000.0
    return clock


async def test_a_worker_judges_what_a_visit_asks_for_and_the_replay_has_the_marks(
    page, stage, store, redis_server, tmp_path
):
    played = await Staged.begin(stage, names=[MARKUP, "bob"])
    await played.finish()
    await stage.work()
    await store.tokens.add(token := new_token(), ORGANISER)
    await page.goto("/sign-in")
    await page.locator("input[name=token]").fill(token)
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    await page.goto("/leagues/partnership")
    await page.get_by_role("link", name=MARKUP).first.click()
    await page.get_by_role("link", name="Review").click()
    await expect(page.locator("#judging")).to_contain_text("Judging 2 games")

    env = {"ARENA_REDIS_URL": redis_server.url, **NO_LADDER}
    worker = Part([sys.executable, "-m", "workers"], tmp_path / "worker.log", env)
    try:
        await expect(page.locator("#losses")).to_contain_text("play")
        assert worker.logged("slow worker started")
    finally:
        worker.kill()
    await expect(page.locator("#judging")).to_have_count(0)
    await expect(page.locator("h1")).to_have_text(f"Review of {MARKUP}")
    await assert_accessible(page)

    worst = page.locator("#costliest tbody tr").first
    _, _, move, better, cost = await worst.locator("td").all_text_contents()
    await worst.get_by_role("link").click()
    words = f"“{better}” was {cost} points better than “{move}”"
    await expect(page.locator("#caption")).to_have_text(f"Review: {words}")
    await expect(page.locator("#marks")).to_contain_text(words)
    await page.keyboard.press("ArrowLeft")
    await expect(page.locator("#story")).not_to_contain_text(words)


async def test_a_file_is_replayed_on_loopback_with_no_arena(browser, tmp_path, monkeypatch):
    (tmp_path / "match.json").write_bytes(seal(record_of("standard", 0.02)).data)
    monkeypatch.setenv("BROWSER", "true")
    place = ("--game", 2, "--deal", 3, "--move", 4)
    with start("replay", "match.json", *place, "--web", cwd=tmp_path) as command:
        try:
            address = command.stdout.readline().strip()
            [listening] = psutil.Process(command.pid).net_connections()
            assert listening.laddr == ("127.0.0.1", urlsplit(address).port)
            async with await browser.new_page() as page:
                await page.goto(address)
                await expect(page.locator("#where")).to_have_text("Game 2 of 2, deal 3")
                await expect(page.locator("#count")).to_contain_text("Move 4 of")
                await page.keyboard.press("[")
                await expect(page.locator("#where")).to_have_text("Game 1 of 2, deal 1")
                await expect(page.get_by_text("Sign in")).to_have_count(0)
            site = Site(listening.laddr.port, None)
            assert site.get("/", Host="elsewhere.example").status == 400
            assert site.get("/api/matches/local/replay/9/9").status == 404
        finally:
            command.send_signal(signal.SIGINT)
        assert "Traceback" not in command.communicate()[1]
    assert command.returncode == 0
