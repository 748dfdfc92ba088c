"""One real Chromium for the session. Mark a test that uses it `asyncio(loop_scope="session")`."""

import shutil

import pytest_asyncio
from playwright.async_api import async_playwright, expect

from arena.service.setup import open_store
from arena.store import Store
from arena.store.database import Database, connect
from tests.needs import need

_PATIENCE_MS = 60_000


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def browser():
    # The whole browser draws a window around each page, which costs more than the page.
    chromium = shutil.which("chromium-headless-shell") or need("chromium")
    expect.set_options(timeout=_PATIENCE_MS)
    async with async_playwright() as playwright:
        # With no GPU it would emulate one, which is slower than doing without.
        flags = ["--no-proxy-server", "--disable-gpu", "--disable-software-rasterizer"]
        async with await playwright.chromium.launch(executable_path=chromium, args=flags) as opened:
            yield opened


@pytest_asyncio.fixture(loop_scope="session")
async def store(redis_server, clock):
    """As everywhere, but on the browser's loop."""
    redis_server.client.flushall()
    async with Store(Database(connect(redis_server.url), clock)) as opened:
        await open_store(opened)
        yield opened


@pytest_asyncio.fixture(loop_scope="session")
async def page(browser, site):
    """A tab on `site`. A script's error, a breach of the policy or a call elsewhere fails it."""
    wrongs = []

    def note_message(message):
        if "Content Security Policy" in message.text:
            wrongs.append(message.text)

    def note_request(request):
        if not request.url.startswith(site.url):
            wrongs.append(request.url)

    async with await browser.new_context(base_url=site.url, reduced_motion="reduce") as context:
        context.set_default_timeout(_PATIENCE_MS)
        tab = await context.new_page()
        tab.on("pageerror", lambda error: wrongs.append(error))
        tab.on("console", note_message)
        tab.on("request", note_request)
        yield tab
    assert not wrongs
