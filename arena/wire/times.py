"""The protocol's times, which are seconds since 1970, as people read them."""

from datetime import datetime


def moment(seconds: float) -> str:
    """In the reader's time zone, with its offset."""
    return datetime.fromtimestamp(seconds).astimezone().isoformat(" ", "seconds")
