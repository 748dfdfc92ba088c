"""How much stronger `search` is than `counter`, in mirrored games on the default clock."""

from time import perf_counter
from typing import Annotated, Any

import typer

from arena.local import Comparison, compare

GOAL = 100
"""The lead in Elo that `search` is meant to have in each game."""


def run(
    games: Annotated[int, typer.Option(min=4, help="How many to play of each game.")] = 12,
    game: Annotated[
        list[str] | None, typer.Option(help="Instead of partnership and two-handed.")
    ] = None,
    seed: Annotated[int, typer.Option(help="For the cards and the bots.")] = 1,
    jobs: Annotated[int | None, typer.Option(min=1, help="By default, one for each core.")] = None,
) -> dict[str, Any]:
    """Play search against counter. `ours` and `baseline` are their shares of the games.

    It fails if a bot faults, or if the whole 95% interval is below the goal. A short run can only
    catch a collapse: it takes some hundreds of games to show that the goal is met.
    """
    by_game, failures = {}, []
    for name in game or ["partnership", "two-handed"]:
        began = perf_counter()
        result = compare(
            "search", "counter", game=name, seed=seed, max_games=games, stop_early=False, jobs=jobs
        )
        by_game[name] = _figures(result) | {"seconds": round(perf_counter() - began, 1)}
        if result.faults.total():
            failures.append(f"{name}: there were faults: {dict(result.faults)}")
        if (most := result.estimate.elo + result.estimate.error) < GOAL:
            failures.append(f"{name}: the lead is at most {most:.0f} Elo")
    ours = sum(figures["share"] for figures in by_game.values()) / len(by_game)
    return {
        "ours": round(ours, 3),
        "baseline": round(1 - ours, 3),
        "ratio": round(ours / (1 - ours), 2) if ours < 1 else None,
        "goal_elo": GOAL,
        "by_game": by_game,
        "failures": failures,
    }


def _figures(result: Comparison) -> dict[str, Any]:
    won, drawn, _ = result.results
    estimate, (points, error) = result.estimate, result.points_a_deal
    return {
        "games": result.games,
        "share": round((won + drawn / 2) / result.games, 3),
        "elo": round(estimate.elo),
        "elo_error": round(estimate.error),
        "points_a_deal": round(points, 1),
        "points_error": error and round(error, 1),
    }
