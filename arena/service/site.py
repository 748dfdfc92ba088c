"""The web site's title, announcement and the like, and the addresses that it gives out."""

import re

from msgspec.structs import asdict

from arena.errors import InvalidInput, quoted
from arena.names import is_printable
from arena.store import Store
from arena.v1 import site_pb2

LONGEST = {
    "title": 60,
    "description": 2000,
    "contact": 200,
    "announcement": 500,
    "install": 300,
    "address": 200,
}
_PARAGRAPHS = ("description", "announcement")
_ADDRESS = re.compile(r"(https?://([\w.-]+|\[[0-9a-f:.]+\])(:[0-9]{1,5})?)/?")


async def show(store: Store) -> site_pb2.Site:
    return site_pb2.Site(**asdict(await store.site.details()))


async def update(store: Store, change: site_pb2.Site) -> site_pb2.Site:
    given = {field.name: _checked(field.name, text) for field, text in change.ListFields()}
    await store.site.change(given)
    return await show(store)


async def login_url(store: Store) -> str:
    """For `arena login`. Any referee will do. Empty while none is running."""
    referees = await store.referees.live()
    return min(
        (f"grpcs://{r.address}" if r.presence.tls else r.address for r in referees), default=""
    )


def _checked(name: str, text: str) -> str:
    # A pasted text brings tabs and non-breaking spaces, and a browser ends its lines with CR LF.
    lines = [" ".join(line.split()) for line in text.strip().splitlines()]
    if len(text := "\n".join(lines)) > (most := LONGEST[name]):
        raise InvalidInput(f"the site's {name} has at most {most:,} characters, not {len(text):,}")
    if len(lines) > 1 and name not in _PARAGRAPHS:
        raise InvalidInput(f"the site's {name} must be one line")
    if not all(map(is_printable, lines)):
        raise InvalidInput(f"the site's {name} must be printable, and {quoted(text)} is not")
    if name == "address" and text:
        if not (found := _ADDRESS.fullmatch(text.lower())):
            raise InvalidInput(
                "the site's address is like https://arena.example.org, with no path, and "
                f"{quoted(text)} is not"
            )
        return found[1]
    return text
