"""The protocol's times, which are seconds since 1970, as people read them."""

from datetime import datetime

END_OF_SECOND = 0.99999
"""As near to the next second as a float can tell from it, up to the year 3000."""


def closing_time(deadline: float) -> float:
    """The last moment that is in time. A deadline on a whole minute covers that minute."""
    return deadline if deadline % 60 else deadline + 59 + END_OF_SECOND


def moment(seconds: float) -> str:
    """In the reader's time zone, with its offset."""
    return datetime.fromtimestamp(seconds).astimezone().isoformat(" ", "seconds")
