"""Numbers, sizes, times and exit statuses, as people say them."""

import signal
from contextlib import suppress


def so_many(number: float, one: str = "", many: str = "") -> str:
    return f"{number:,.0f} {one if number == 1 else many or (one and one + 's')}".rstrip()


def size(count: int) -> str:
    for unit, scale in (("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)):
        if count >= scale:
            return f"{count / scale:,.1f}".removesuffix(".0") + f" {unit}"
    return f"{count} B"


def duration(ms: int) -> str:
    """A time as `read_duration` takes it, in the largest unit that keeps it whole."""
    for unit, scale in (("h", 3_600_000), ("m", 60_000), ("s", 1000)):
        if ms and ms % scale == 0:
            return f"{ms // scale}{unit}"
    return f"{ms}ms" if ms else "0s"


def with_error(value: float | None, error: float | None, places: int) -> tuple[str, str]:
    """A table's two cells, which are empty if there is no value."""
    return ("", "") if value is None else (f"{value:+z.{places}f}", f"{error:.{places}f}")


def ending_in_words(status: int) -> str:
    """How a process ended. The status is negative for a signal."""
    with suppress(ValueError):
        return f"was killed by {signal.Signals(-status).name}"
    return f"exited with status {status}"
