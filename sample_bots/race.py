"""Choosing among moves by trying each in the same imagined games."""

from collections.abc import Callable, Iterable, Sequence
from math import inf, sqrt

from arena.rules import Game
from arena.sdk import Move
from sample_bots.rollout import Effort, after

HEAT = 10
"""How many games are tried before the moves are compared again."""
OUT_OF_THE_RACE = 1.8
"""A move is dropped when it is so many standard errors behind the leader."""
CONVINCING = 0.5
"""The favourite is given up only for a move that is so many standard errors ahead of it."""


def race(
    moves: Sequence[Move], games: Iterable[Game], worth: Callable[[Game], float], effort: Effort
) -> Move:
    """The move whose rollouts are worth most. The first is the favourite: it must be beaten."""
    results: dict[Move, list[float]] = {move: [] for move in moves}
    favourite = moves[0]
    for tried, game in enumerate(games, 1):
        for move, values in results.items():
            if effort.spent:
                return _winner(results, favourite)
            values.append(worth(effort.roll_out(after(game, move))))
        if tried % HEAT == 0:
            leader = max(results, key=lambda move: sum(results[move]))
            results = {
                move: values
                for move, values in results.items()
                if move is leader or _sure_lead(results[leader], values, OUT_OF_THE_RACE) < 0
            }
            if favourite not in results:
                favourite = leader
            if len(results) == 1:
                break
    return _winner(results, favourite)


def _winner(results: dict[Move, list[float]], favourite: Move) -> Move:
    leads = {move: _sure_lead(results[move], results[favourite], CONVINCING) for move in results}
    challenger = max(leads, key=leads.__getitem__)
    return challenger if leads[challenger] > 0 else favourite


def _sure_lead(one: list[float], other: list[float], errors: float) -> float:
    """The mean lead of one move over another in the same games, less so many standard errors."""
    leads = [a - b for a, b in zip(one, other, strict=False)]
    if (count := len(leads)) < HEAT:
        return -inf
    mean = sum(leads) / count
    variance = sum([(lead - mean) ** 2 for lead in leads]) / (count - 1)
    return mean - errors * sqrt(variance / count)
