"""Who holds the seats of a game played in pairs, and how they change from game to game."""

from typing import Literal

from arena.errors import InvalidInput
from arena.rules import Ruleset

Seating = Literal["team", "house", "mixed"]
"""Who holds a pair's two seats: one bot, an entrant and the house's bot, or two entrants."""

_WITH_THE_HOUSE = (0, 1, 2, 2)
_PARTNERSHIPS = ((0, 1, 2, 3), (0, 2, 3, 1), (0, 3, 1, 2))


def check_seating(rules: Ruleset, seating: Seating) -> None:
    if seating != "team" and (rules.seats, rules.sides) != (4, 2):
        raise InvalidInput(
            f"{seating} seating is for games played in pairs, and in {rules.name} nobody has a "
            "partner: use team"
        )


def entrants_in_a_match(rules: Ruleset, seating: Seating) -> int:
    """The house's bot is not one of them."""
    return rules.seats if seating == "mixed" else rules.sides


def games_in_a_set(rules: Ruleset, seating: Seating, mirrored: bool) -> int:
    """A match's games are a multiple of this, so that all get the same cards and partners."""
    return (rules.sides if mirrored else 1) * (len(_PARTNERSHIPS) if seating == "mixed" else 1)


def check_games(rules: Ruleset, seating: Seating, mirrored: bool, games: int) -> None:
    if games < 1:
        raise InvalidInput(f"a match has at least one game, not {games}")
    if games % (size := games_in_a_set(rules, seating, mirrored)) == 0:
        return
    if seating == "mixed":
        raise InvalidInput(
            f"with mixed seating each bot partners each other, so games come in sets of {size}: "
            f"a match cannot have {games}"
        )
    raise InvalidInput(f"mirrored games come in sets of {size}")


def lineup(rules: Ruleset, seating: Seating, mirrored: bool, game: int) -> tuple[int, ...]:
    """The player in each seat, in the game of that number (from 1)."""
    played = game - 1
    if seating == "team":
        # Three change direction every lap, to sit as often to another's left as to its right.
        laps, step = divmod(played, rules.sides)
        way = -1 if laps % 2 else 1
        return tuple((way * seat + step) % rules.sides for seat in range(rules.seats))
    # Partners stay together for both halves of a mirrored pair of games.
    partners = _PARTNERSHIPS[(played // 2 if mirrored else played) % len(_PARTNERSHIPS)]
    players = _WITH_THE_HOUSE if seating == "house" else partners
    # The low bit makes the pairs change sides, and the high bit makes partners change seats.
    return tuple(players[seat ^ (played % 4)] for seat in range(rules.seats))
