"""The manual, from its own files, with this arena's address and install line filled in."""

import re
import shlex
from functools import cache, lru_cache, partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from arena.dashboard.pages import page
from arena.dashboard.rendering import Data
from arena.dashboard.visits import Visit
from arena.errors import NotFound
from arena.service import site

_INSTALL = "pip install git+https://HOST/pinochle-arena.git"
_OWN_ADDRESSES = ("tutorial", "rules")
_markdown = MarkdownIt("commonmark", {"html": False}).enable("table")


def shipped(name: str) -> Path:
    """A folder that a wheel has beside this file, and a checkout at its root."""
    here = Path(__file__).parent
    return here / name if (here / name).is_dir() else here.parent.parent / name


class Rendered(NamedTuple):
    title: str
    sections: dict[str, str]
    """Their headings, by anchor."""
    html: str


@cache
def _files() -> dict[str, Path]:
    return {file.stem: file for file in shipped("docs").glob("*.md")}


async def _read(visit: Visit, name: str = "") -> Data:
    if (name := name or visit.path["name"]) not in _files():
        raise NotFound
    install, url = (await visit.store.site.details()).install, await site.login_url(visit.store)
    return _render(name, install, url)._asdict()


@lru_cache(maxsize=64)
def _render(name: str, install: str, url: str) -> Rendered:
    filled = {_INSTALL: install, "ADDRESS": url and shlex.quote(url)}
    blanks = re.compile(rf"{re.escape(_INSTALL)}|\bADDRESS\b")
    tokens, title = _markdown.parse(_files()[name].read_text("utf-8")), ""
    sections: dict[str, str] = {}
    for token, following in pairwise([*tokens, Token("end", "", 0)]):
        if token.type == "fence":
            token.content = blanks.sub(lambda found: filled[found[0]] or found[0], token.content)
        elif token.type == "inline":
            _mend_links(token.children or [])
        elif token.type == "heading_open":
            words = following.content.replace("`", "")
            token.attrSet("id", anchor := re.sub(r"[^\w -]", "", words).lower().replace(" ", "-"))
            title = title or words
            sections |= {anchor: words} if token.tag == "h2" else {}
    html = _markdown.renderer.render(tokens, _markdown.options, {})
    # Either may have to be scrolled sideways, which the keyboard must be able to do.
    return Rendered(title, sections, re.sub("<(pre|table)>", r'<\1 tabindex="0">', html))


def _mend_links(tokens: list[Token]) -> None:
    """One to a file that the site does not have, such as an example, becomes plain text."""
    hidden = False
    for token in tokens:
        if token.type == "image":
            token.attrSet("src", f"/manual/{token.attrGet('src')}")
        elif token.type == "link_open":
            token.attrSet("href", address := _address(str(token.attrGet("href"))))
            token.hidden = hidden = not address
        elif token.type == "link_close":
            token.hidden = hidden


def _address(link: str) -> str:
    if found := re.fullmatch(r"([\w-]+)\.md(#.*)?", link):
        return f"{'' if found[1] in _OWN_ADDRESSES else '/manual'}/{found[1]}{found[2] or ''}"
    if link.startswith("../proto"):
        return "/protos.zip"
    return "" if link.startswith("../") else link


_PAGES = [
    *(page(f"/{name}", "manual.html")(partial(_read, name=name)) for name in _OWN_ADDRESSES),
    page("/manual/{name}", "manual.html")(_read),
]
ROUTES = [
    Mount("/manual/images", StaticFiles(directory=shipped("docs") / "images")),
    *(route for each in _PAGES for route in each.routes()),
]
