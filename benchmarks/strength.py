"""Whether the sample bots form a ladder: in every game, each beats the one below it."""

from itertools import pairwise
from typing import Annotated, Any

import typer

from arena.local import compare
from arena.rules import GAMES

LADDER = ("counter", "greedy", "random")


def run(
    games: Annotated[int, typer.Option(min=2, help="For each step, in each game.")] = 200,
    seed: int = 1,
) -> dict[str, Any]:
    """Play each sample bot against the next, in mirrored games of all seven kinds.

    `ours` is the least lead in Elo of any step, and `baseline` is half its 95% interval.
    """
    steps: list[dict[str, Any]] = []
    for game in GAMES:
        for stronger, weaker in pairwise(LADDER):
            comparison = compare(
                stronger, weaker, game=game, seed=seed, max_games=games, stop_early=False
            )
            estimate = comparison.estimate
            won, drawn, lost = comparison.results
            steps.append(
                {
                    "step": f"{stronger} over {weaker} in {game}",
                    "elo": round(estimate.elo),
                    "error": round(estimate.error),
                    "won": won,
                    "drawn": drawn,
                    "lost": lost,
                    "faults": comparison.faults.total(),
                    # The interval is symmetric in score, not in Elo: this asks if it is above 0.
                    "clear": estimate.los > 0.975,
                }
            )
    closest = min(steps, key=lambda step: step["elo"])
    return {
        "ours": closest["elo"],
        "baseline": closest["error"],
        "ratio": round(closest["elo"] / max(closest["error"], 1), 2),
        "closest": closest["step"],
        "steps": steps,
        "failures": [step["step"] for step in steps if step["faults"] or not step["clear"]],
    }
