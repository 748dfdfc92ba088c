"""The words around a table, whatever its game."""

from collections.abc import Sequence
from typing import Any

from arena.league.from_record import games_won
from arena.match import Fault, Record
from arena.rules.narration import side_names
from arena.service.viewing.watching import Spot, WatchedMatch

VERDICT_BEATS = 8


def navigation(match: WatchedMatch, spot: Spot) -> dict[str, Any]:
    """What the page's script needs to go from this spot to the others."""
    heading = match.heading
    title = filter(None, (heading.league, heading.season, heading.game))
    return {
        "match": heading.id,
        "title": " · ".join(map(isolated, title)),
        "spot": spot,
        "before": match.before(spot),
        "after": match.after(spot),
        "games": heading.games,
        "deals": match.deals_in(spot.game),
        "last_of_game": match.ends_game(spot),
        "over": match.over,
        "tally": _tally(match, spot.game),
    }


def _tally(match: WatchedMatch, game: int) -> list[dict[str, Any]]:
    """The games that each entrant has won before that game, and after it."""
    assert match.record
    before, after = (games_won(match.record, count) for count in (game - 1, game))
    return [
        {"bot": bot, "before": before[entrant], "after": after[entrant]}
        for entrant, bot in enumerate(match.heading.bots)
    ]


def seat_labels(names: Sequence[str], places: Sequence[str]) -> list[str]:
    """A bot that holds two seats is called by its place as well."""
    return [
        isolated(name) + (f" ({place})" if names.count(name) > 1 else "")
        for name, place in zip(names, places, strict=True)
    ]


def fault_line(fault: Fault | None, labels: Sequence[str]) -> str:
    if not fault:
        return ""
    return f"Fault by {labels[fault.seat]} ({fault.kind}): {isolated(fault.reason)}"


def verdict(record: Record, number: int) -> str:
    places, forfeit = record.by_side(number)[0], record.games[number - 1].forfeit
    sides = side_names(list(map(isolated, record.names(number))), len(places))
    first = [side for side, place in zip(sides, places, strict=True) if place == 1]
    line = f"Game {number} {'drawn' if len(first) > 1 else 'won'} by {', '.join(first) or 'nobody'}"
    return f"{line}: {isolated(forfeit)}" if forfeit else line


def isolated(text: str) -> str:
    """So that a name written from right to left does not turn the words around it."""
    return f"\u2068{text}\u2069"
