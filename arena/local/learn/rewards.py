"""What an agent is paid. Each reward is by side, and the sides' add up to 0."""

from collections.abc import Sequence

from arena.rules import EventKind, Game


def for_places(game: Game) -> list[float]:
    """1 for first alone and -1 for last alone. In a game that is not over, places are by score."""
    places = game.places
    return [
        sum((place < other) - (place > other) for other in places) / (len(places) - 1)
        for place in places
    ]


def for_points(game: Game, before: Sequence[int]) -> list[float]:
    """What each side has gained on the others' mean in the deal just over, in targets."""
    rules = game.rules
    gains = [now - then for now, then in zip(game.scores, before, strict=True)]
    ending = game.events[-2]  # The last is the score.
    if ending.kind is EventKind.CLAIM and game.places[side := rules.side_of(ending.seat)] != 1:
        # It loses the game. If it cost no points, whoever was ahead would learn to claim.
        gains[side] -= rules.target
    return [(gain - (sum(gains) - gain) / (rules.sides - 1)) / rules.target for gain in gains]
