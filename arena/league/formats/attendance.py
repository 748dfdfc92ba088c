"""Who has never turned up."""

from collections.abc import Iterable

from arena.league.formats.values import Meeting
from arena.league.table import Standing


def no_shows(meetings: Iterable[Meeting]) -> set[str]:
    """The bots that have lost by walkover, and have come to no match that counts.

    To win a walkover is to have come. A bye, or a match that is void or set aside, says nothing.
    """
    absent: set[str] = set()
    present: set[str] = set()
    for meeting in meetings:
        for game in meeting.result.games if meeting.result else ():
            for at, bot in enumerate(meeting.bots):
                (absent if game.last(at) and not game.deals else present).add(bot)
    return absent - present


def is_no_show(line: Standing) -> bool:
    """The same, for a format that keeps only totals: it has lost, with no score and no fault."""
    return bool(line.lost) and not (line.won or line.drawn or line.faults or line.score_difference)
