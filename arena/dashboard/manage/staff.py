"""What the pages and forms of staff have in common.

Each reads and writes through `staff_store`, in which an assistant finds only their own course.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from arena.dashboard.forms import Act, Done, Form, Sent
from arena.dashboard.pages import Page, page
from arena.errors import ArenaError, quoted
from arena.service.access import require_staff
from arena.store import Caller

staff_page = partial(page, personal=True)

_ADVICE = {
    "; '' for none": "",
    "It needs --admit uploads": "It is only for a league of uploads",
    "give --admit uploads or --no-mirrored": "set Admit to uploads, or Mirrored to no",
    "drop --luck": "set Luck to no",
    "give --no-matchmaking": "set Matchmaking to no",
    "end it with one, such as": "give one, such as",
    "give yours with --column name=HEADER": "give yours under Columns",
    "give --column role=": "write - for Role under Columns",
    "with --column team=": "by writing - for Team under Columns",
    "with --not-team, such as --not-team": "under Not teams, such as",
    "with --not-team": "under Not teams",
    "--timezone": "Time zone",
}
_PHRASES = re.compile(
    "|".join(map(re.escape, _ADVICE))
    + r"""|(?<!\w)(['"`])(?:\\.|(?!\1).)*\1|(?<![\w-])--(?P<flag>[a-z-]+)|^(?P<key>[a-z_]+(?=: ))"""
)


def on_a_page(message: str) -> str:
    """Messages advise the flags of commands, for which a page has fields of the same names.

    What is in quotation marks, such as a user's text or a whole command, stays as it is.
    """

    def reworded(found: re.Match[str]) -> str:
        if name := found["flag"] or found["key"]:
            return re.sub("[-_]", " ", name).capitalize()
        return _ADVICE.get(found[0], found[0])

    return _PHRASES.sub(reworded, message)


def staff_form(
    page: Page,
    end: str,
    call: str = "",
    by: Callable[[Caller | None], object] = require_staff,
    **options: Any,
) -> Callable[[Act], Form]:
    """Its address is its page's, and then `/end`."""

    def decorate(act: Act) -> Form:
        async def worded(sent: Sent) -> Done:
            try:
                return await act(sent)
            except ArenaError as refusal:
                refusal.args = (on_a_page(str(refusal)) + _files_again(sent),)
                raise

        return Form(f"{page.path}/{end}", page, worded, by, call, **options)

    return decorate


def _files_again(sent: Sent) -> str:
    """No page can fill in a file, and without its house rules a form would mean another game."""
    names = ", ".join(quoted(name) for field in sent.fields for name, _ in sent.files(field))
    return names and f". Choose {names} again, since no file is kept"
