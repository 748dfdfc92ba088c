"""What every page must be, for any visitor: `await assert_accessible(page)` once it is drawn."""

from axe_playwright_python.async_playwright import Axe

PHONE, DESKTOP = {"width": 390, "height": 844}, {"width": 1280, "height": 800}

_ALL_RULES = {"reporter": "no-passes"}
_COLOURS = _ALL_RULES | {"runOnly": ["color-contrast", "link-in-text-block"]}
# A theme changes only colours, so each size is given the other rules once.
_VIEWS = [
    (DESKTOP, "light", _ALL_RULES),
    (DESKTOP, "dark", _COLOURS),
    (PHONE, "light", _ALL_RULES),
    (PHONE, "dark", _COLOURS),
]
_OVERFLOWING = """() => [...document.querySelectorAll("html, .scroll, .panel")]
  .filter((box) => !box.matches(".bracket, :has(> .cross)"))
  .filter((box) => box.scrollWidth > box.clientWidth + 1)
  .map((box) => box.outerHTML.slice(0, 200))"""


async def assert_accessible(page):
    """In both themes, on a desktop and on a phone, axe finds nothing serious or critical.

    Nor need anything be scrolled sideways, but for a cross-table or a bracket.
    """
    size_before, findings, axe = page.viewport_size, [], Axe()
    for size, theme, options in _VIEWS:
        await page.set_viewport_size(size)
        await page.emulate_media(color_scheme=theme)
        view = f"{page.url} at {size['width']} px, {theme}"
        findings += [
            f"{view}: {each['id']} ({each['help']}): {node['html'][:200]}"
            for each in (await axe.run(page, options=options)).response["violations"]
            if each["impact"] in ("serious", "critical")
            for node in each["nodes"]
        ]
        findings += [f"{view}: too wide: {box}" for box in await page.evaluate(_OVERFLOWING)]
        axe = Axe("null")  # Its script is in the page by now.
    await page.set_viewport_size(size_before)
    await page.emulate_media(color_scheme="null")
    assert not findings, "\n".join(findings)
