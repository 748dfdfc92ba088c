"""Numbers, sizes, times and the protocol's choices, as people say them."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from google.protobuf.message import Message


def so_many(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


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


def word(message: "Message", field: str) -> str:
    """The value of an enum as people say it, such as `set aside`."""
    from arena.wire.choices import words_of

    enum: Any = message.DESCRIPTOR.fields_by_name[field].enum_type
    return words_of(enum).get(getattr(message, field), "unspecified").replace("_", " ")
