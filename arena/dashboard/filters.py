"""Names, figures and times as the templates write them.

`{{ name | segment }}` writes a name in a URL, and `{bot:name}` in a route reads it.
"""

import re
from datetime import UTC, datetime
from urllib.parse import quote

from markupsafe import Markup
from starlette.convertors import Convertor, IntegerConvertor, register_url_convertor

from arena.league.fitted import decimals
from arena.v1.ladders_pb2 import Rung
from arena.wire.ratings import version_words
from arena.words import so_many

# Percent signs will not do for these: servers decode `%2F` before they route, browsers drop
# `%2E%2E` with the segment before it, and some proxies decode twice.
_AWKWARD = re.compile(r"[/\\.%~]")
_ESCAPED = re.compile("~(2F|5C|2E|25|7E)")


def segment(name: str) -> str:
    return quote(_AWKWARD.sub(lambda found: f"~{ord(found[0]):02X}", name), safe="")


class _Name(Convertor[str]):
    regex = "[^/]+"

    def convert(self, value: str) -> str:
        return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), value)


class _Count(IntegerConvertor):
    """Starlette's `int` fails on a number with thousands of digits."""

    regex = "[0-9]{1,9}"


register_url_convertor("name", _Name())
register_url_convertor("count", _Count())


_QUARTERS = {0: "", 1: "¼", 2: "½", 3: "¾"}
_FORMS = {
    "moment": "%d %b %Y, %H:%M UTC",
    "day": "%d %b",
    "minute": "%H:%M",
    "second": "%H:%M:%S",
}
"""`times.js` has the same forms, for the visitor's own time zone."""


def upper_first(text: str) -> str:
    """Unlike `capitalize`, it leaves the names in the text as they are."""
    return text[:1].upper() + text[1:]


def sentence(message: str) -> str:
    return upper_first(message) + ("" if message.endswith((".", "?")) else ".")


def points(number: float) -> str:
    if number < 0 or number * 4 % 1:
        return f"{number:,.2f}".replace("-", "−")
    whole, quarters = divmod(round(number * 4), 4)
    return f"{whole:,}{_QUARTERS[quarters]}" if whole or not quarters else _QUARTERS[quarters]


def signed(number: float, places: int = 0) -> str:
    return (
        f"{number:+,.{places}f}".replace("-", "−") if round(number, places) else f"{0:.{places}f}"
    )


def rating(rung: Rung) -> tuple[str, str]:
    """The figure that it is ranked by, and its error."""
    if not rung.HasField("points"):
        return f"{rung.elo:.0f}", f"{rung.error:.0f}"
    places = decimals([rung.points_error])
    return signed(rung.points, places), f"{rung.points_error:,.{places}f}"


def percent(part: float, whole: float) -> str:
    return f"{part / whole if whole else 0:.2%}"


def duration(ms: float) -> str:
    for unit, size in (("h", 3_600_000), ("min", 60_000), ("s", 1_000)):
        if ms >= size:
            return f"{round(ms / size, 2):g} {unit}"
    return f"{ms:.3g} ms" if ms < 100 else f"{ms:.0f} ms"


def moment(seconds: float, form: str = "moment") -> Markup:
    at = datetime.fromtimestamp(int(seconds), UTC)
    element = Markup('<time datetime="{}" data-form="{}">{}</time>')
    return element.format(at.isoformat(), form, at.strftime(_FORMS[form]))


FILTERS = {
    each.__name__: each
    for each in (
        segment,
        upper_first,
        sentence,
        version_words,
        so_many,
        points,
        signed,
        rating,
        percent,
        duration,
        moment,
    )
}
