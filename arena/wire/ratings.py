"""A version's rating in words, for a terminal or a page."""

from typing import NamedTuple

from arena.league.fitted import decimals
from arena.v1.ladders_pb2 import VersionRating


class VersionWords(NamedTuple):
    """In what its league is ranked by. The first version has no change, and no verdict."""

    unit: str
    rating: str
    change: str = ""
    verdict: str = ""


def version_words(version: VersionRating) -> VersionWords:
    if version.HasField("points"):
        unit, places = f"Points a {version.points_per}", decimals([version.points_error])
        rating = f"{version.points:+z.{places}f} ± {version.points_error:.{places}f}"
        change, error = version.points_change, version.points_change_error
    else:
        unit, places, rating = "Elo", 0, f"{version.elo:.0f} ± {version.error:.0f}"
        change, error = version.change, version.change_error
    if not version.previous:
        return VersionWords(unit, rating)
    verdict = "better" if change > error else "worse" if change < -error else "too close to call"
    return VersionWords(unit, rating, f"{change:+z.{places}f} ± {error:.{places}f}", verdict)
