"""The entries of the results log that come after a result, and change what it counts for.

A match has at most one of each, and no luck after a void. They are stored as results are.
"""

from msgspec import Struct


class Void(Struct, frozen=True, tag_field="kind", tag="void"):
    """The organiser's word that a match counts for nothing."""

    match: str
    reason: str
    at: float
    replay: bool = False
    """Whether a replay was ordered with it. One may also be ordered later."""


class Luck(Struct, frozen=True, tag_field="kind", tag="luck"):
    """What the cards of a match were worth."""

    match: str
    games: tuple[tuple[float, ...], ...]
    """For each game and entrant, the share of a win that the cards gave it. Its mean is zero."""
