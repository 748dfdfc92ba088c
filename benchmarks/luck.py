"""How many fewer games a rating needs with the luck of the cards taken out, and that it is fair."""

from concurrent.futures import ProcessPoolExecutor
from enum import StrEnum
from functools import partial
from math import log, sqrt
from typing import Annotated, Any

import numpy as np
import typer
from numpy.typing import NDArray

from arena.local import play
from arena.pinochle import quick_play
from arena.pinochle.worth import luck_of_game
from arena.rules import game_named
from arena.sdk import Bot, Card, View
from sample_bots import Counter, Greedy, Player, RandomBot

WITHIN_ELO = 20
_GAMES_A_MATCH = 12


class Style(StrEnum):
    COUNTER = "counter"
    GREEDY = "greedy"


def run(
    games: Annotated[int, typer.Option(min=48, help="Of the bots of near strength.")] = 360,
    game: str = "partnership",
    style: Annotated[
        Style, typer.Option(help="The sample that they are built on.")
    ] = Style.COUNTER,
    mirrored: bool = False,
    seed: int = 1,
) -> dict[str, Any]:
    """Play two bots of near strength, and then `counter` against `random`.

    `ours` is the games that measure the near bots' gap to within 20 Elo, and `baseline` those that
    it takes by plain wins, not mirrored. The mean luck must be zero for both pairs.
    """
    score, luck = _sample(style, game, games, mirrored, seed)
    _, lopsided = _sample(None, game, games // 3, mirrored, seed)

    def variances(sets: NDArray[np.intp]) -> tuple[float, float]:
        """Of one game's score: plain, and as we count it."""
        return score[sets].var(), (score - luck)[sets].mean(1).var() * score.shape[1]

    rng, count = np.random.default_rng(seed), len(score)
    again = [np.divide(*variances(rng.integers(count, size=count))) for _ in range(2000)]
    plain, ours = variances(np.arange(count))
    games_a_variance = (1.96 * 1600 / log(10) / WITHIN_ELO) ** 2
    bias = {"near": _mean(luck), "unequal": _mean(lopsided)}
    return {
        "ours": round(ours * games_a_variance),
        "baseline": round(plain * games_a_variance),
        "ratio": round(plain / ours, 2),
        "interval": np.percentile(again, [2.5, 97.5]).round(2).tolist(),
        **({"mirrored_alone": round(plain / _mirrored(score), 2)} if mirrored else {}),
        "score": round(score.mean(), 3),
        "mean_luck": bias,
        # Twice the 95% interval, which chance alone passes once in 10,000 runs.
        "failures": [name for name, each in bias.items() if abs(each["mean"]) > 2 * each["error"]],
    }


def _mirrored(score: NDArray[np.float64]) -> float:
    return float(score.mean(1).var() * score.shape[1])


def _mean(luck: NDArray[np.float64]) -> dict[str, float]:
    error = 1.96 * luck.mean(1).std() / sqrt(len(luck))
    return {"mean": round(luck.mean(), 4), "error": round(error, 4)}


def _sample(
    style: Style | None, game: str, games: int, mirrored: bool, seed: int
) -> NDArray[np.float64]:
    """The first bot's scores and its luck, each with a row for the games that share their cards."""
    seeds = [seed * 10**6 + match for match in range(games // _GAMES_A_MATCH)]
    with ProcessPoolExecutor() as pool:
        figures = np.concatenate([*pool.map(partial(_match, style, game, mirrored), seeds)])
    return figures.T.reshape(2, -1, game_named(game).sides if mirrored else 1)


def _match(style: Style | None, game: str, mirrored: bool, seed: int) -> NDArray[np.float64]:
    first: type[Bot] = _unlike(style, 1.08) if style else Counter
    other: type[Bot] = _unlike(style, 0.95) if style else RandomBot
    bots = first, *[other] * (game_named(game).sides - 1)
    record = play(
        *bots, game=game, games=_GAMES_A_MATCH, seed=seed, mirrored=mirrored, jobs=1
    ).record
    figures = []
    for number, played in enumerate(record.games, 1):
        own, *others = played.places
        score = np.mean([(own < place) + (own == place) / 2 for place in others])
        figures.append((score, luck_of_game(record, number, quick_play())[0]))
    return np.array(figures)


def _unlike(style: Style, boldness: float) -> type[Player]:
    """It bids otherwise than a sample, and plays one card in ten by chance.

    The rollouts bid as `counter` does, so `counter` itself would flatter them.
    """

    class Unlike(Counter if style is Style.COUNTER else Greedy):  # type: ignore[misc]
        def bid_limit(self, view: View) -> float:
            return boldness * float(super().bid_limit(view))

        def play(self, view: View) -> Card:
            slips = self.rng.random() < 0.1
            card: Card = self.rng.choice(view.playable) if slips else super().play(view)
            return card

    return Unlike
