"""How a league's matches are played: the rules, the clock, the cards and who sits where."""

from typing import Any, Literal

from msgspec import Struct

from arena.errors import InvalidInput
from arena.games.rules import Rules

Seating = Literal["team", "house", "mixed"]
"""Who holds a pair's two seats: one bot, an entrant and the house's bot, or two entrants."""

_WITH_THE_HOUSE = (0, 1, 2, 2)
_PARTNERSHIPS = ((0, 1, 2, 3), (0, 2, 3, 1), (0, 3, 1, 2))
_DAY_MS = 24 * 60 * 60 * 1000


class Conditions(Struct, frozen=True):
    """A league's clock and its patience."""

    move_ms: int = 1_000
    bank_ms: int = 10_000
    """Each seat's bank for a game, which pays for what a move takes beyond `move_ms`."""
    fault_limit: int = 3
    """A bot forfeits a game with this many faults in it."""
    absence_ms: int = 30_000
    """How long a table waits, in all, for a bot that is not connected, reading or ready."""

    def __post_init__(self) -> None:
        for what, value, least in (
            ("the time for a move", self.move_ms, 1),
            ("the bank", self.bank_ms, 0),
            ("the allowance for absence", self.absence_ms, 1_000),
        ):
            if not least <= value <= _DAY_MS:
                raise InvalidInput(
                    f"{what} must be from {least / 1000:g} s to a day, not {value / 1000:g} s"
                )
        if not 1 <= self.fault_limit <= 1000:
            raise InvalidInput(f"the fault limit must be from 1 to 1000, not {self.fault_limit}")


class MatchSettings(Struct, frozen=True, kw_only=True):
    """Leagues, seasons and fixtures extend this, and so store it flat.

    A record's `Terms` and an archive's heading list the same fields in their formats' own order.
    """

    rules: Rules
    conditions: Conditions = Conditions()
    mirrored: bool = False
    """The players take turns with the same cards, in a set of as many games as there are sides."""
    seating: Seating = "team"

    @property
    def entrants_in_a_match(self) -> int:
        """The house's bot is not one of them."""
        return self.rules.seats if self.seating == "mixed" else self.rules.sides

    @property
    def games_in_a_set(self) -> int:
        """A match's games are a multiple of this, so that all get the same cards and partners."""
        partnerships = len(_PARTNERSHIPS) if self.seating == "mixed" else 1
        return (self.rules.sides if self.mirrored else 1) * partnerships

    def check_seating(self) -> None:
        if self.seating != "team" and (self.rules.seats, self.rules.sides) != (4, 2):
            raise InvalidInput(
                f"{self.seating} seating is for games played in pairs, and in {self.rules.name} "
                "nobody has a partner: use team"
            )

    def check_games(self, games: int) -> None:
        if games < 1:
            raise InvalidInput(f"a match has at least one game, not {games}")
        if games % (size := self.games_in_a_set) == 0:
            return
        if self.seating == "mixed":
            raise InvalidInput(
                f"with mixed seating each bot partners each other, so games come in sets of "
                f"{size}: a match cannot have {games}"
            )
        raise InvalidInput(f"mirrored games come in sets of {size}")

    def lineup(self, game: int) -> tuple[int, ...]:
        """The player in each seat, in the game of that number (from 1)."""
        rules, played = self.rules, game - 1
        if self.seating == "team":
            # Three change direction every lap, to sit as often to another's left as to its right.
            laps, step = divmod(played, rules.sides)
            way = -1 if laps % 2 else 1
            return tuple((way * seat + step) % rules.sides for seat in range(rules.seats))
        # Partners stay together for both halves of a mirrored pair of games.
        partners = _PARTNERSHIPS[(played // 2 if self.mirrored else played) % len(_PARTNERSHIPS)]
        players = _WITH_THE_HOUSE if self.seating == "house" else partners
        # The low bit makes the pairs change sides, and the high bit makes partners change seats.
        return tuple(players[seat ^ (played % 4)] for seat in range(rules.seats))


def settings_of(holder: object) -> dict[str, Any]:
    """The settings of a league, season, fixture, record or archive, as keyword arguments."""
    return {name: getattr(holder, name) for name in MatchSettings.__struct_fields__}
