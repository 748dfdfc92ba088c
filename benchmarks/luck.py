"""How many fewer games a ranking needs with the cards' luck taken out, and that it is fair."""

from concurrent.futures import ProcessPoolExecutor
from enum import StrEnum
from functools import partial
from math import log, sqrt
from typing import Annotated, Any, NamedTuple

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
_Floats = NDArray[np.float64]


class _Sample(NamedTuple):
    """The first bot's figures, each with a row for the games that share their cards."""

    score: _Floats
    luck: _Floats
    lead: _Floats
    """In points, over the mean of its opponents."""
    lucky_lead: _Floats
    deals: _Floats

    @property
    def lead_a_deal(self) -> float:
        return float((self.lead - self.lucky_lead).sum() / self.deals.sum())

    @property
    def wins_a_point(self) -> float:
        """What one more point a deal adds to the share of wins.

        Near bots differ too little to show it. But a lead that chance brings wins as one that skill
        brings does, so it is the slope of the score on the lead, times the deals of a game.
        """
        lead = self.lead - self.lead_a_deal * self.deals
        slope = ((self.score - self.score.mean()) * lead).sum() / (lead**2).sum()
        return float(slope * self.deals.mean())

    def variances(self) -> tuple[float, float, float]:
        """Of a share of wins, from one game: by plain wins, by wins less luck, and by points."""
        surprise = self.lead - self.lucky_lead - self.lead_a_deal * self.deals
        as_wins = surprise / self.deals.mean() * self.wins_a_point
        return float(self.score.var()), _in_sets(self.score - self.luck), _in_sets(as_wins)


class Style(StrEnum):
    COUNTER = "counter"
    GREEDY = "greedy"


def run(
    games: Annotated[int, typer.Option(min=48, help="Of the bots of near strength.")] = 1_200,
    game: str = "partnership",
    style: Annotated[
        Style, typer.Option(help="The sample that they are built on.")
    ] = Style.COUNTER,
    mirrored: bool = True,
    seed: int = 1,
) -> dict[str, Any]:
    """Play two bots of near strength, and then `counter` against `random`.

    `ours` is the games in which points a deal measure the near bots' gap to within 20 Elo, and
    `baseline` those that it takes by plain wins, not mirrored. `elo` is the same ratio for wins
    with luck taken out. The mean luck must be zero for both pairs.
    """
    near = _sample(style, game, games, mirrored, seed)
    # Mirrored cards would cancel, and hide a bias.
    lopsided = _sample(None, game, max(games // 10, _GAMES_A_MATCH), False, seed)

    rng, count = np.random.default_rng(seed), len(near.score)
    draws = (rng.integers(count, size=count) for _ in range(2000))
    again = np.array([_Sample(*(each[sets] for each in near)).variances() for sets in draws])
    of_elo, of_points = np.percentile(again[:, :1] / again[:, 1:], [2.5, 97.5], axis=0).round(2).T
    plain, by_elo, by_points = near.variances()
    games_a_variance = (1.96 * 1600 / log(10) / WITHIN_ELO) ** 2
    bias = {
        "near": _mean(near.luck),
        "unequal": _mean(lopsided.luck),
        "near, in points": _mean(near.lucky_lead),
        "unequal, in points": _mean(lopsided.lucky_lead),
    }
    return {
        "ours": round(by_points * games_a_variance),
        "baseline": round(plain * games_a_variance),
        "ratio": round(plain / by_points, 2),
        "interval": of_points.tolist(),
        "elo": {"ratio": round(plain / by_elo, 2), "interval": of_elo.tolist()},
        **({"mirrored_alone": round(plain / _in_sets(near.score), 2)} if mirrored else {}),
        "score": round(near.score.mean(), 3),
        "points_a_deal": round(near.lead_a_deal, 1),
        "score_by_points": round(0.5 + near.lead_a_deal * near.wins_a_point, 3),
        "mean_luck": bias,
        # Twice the 95% interval, which chance alone passes once in 10,000 runs.
        "failures": [name for name, each in bias.items() if abs(each["mean"]) > 2 * each["error"]],
    }


def _in_sets(figures: _Floats) -> float:
    """The variance that one game adds, with games that share their cards taken together."""
    return float(figures.mean(1).var() * figures.shape[1])


def _mean(luck: _Floats) -> dict[str, float]:
    error = 1.96 * luck.mean(1).std() / sqrt(len(luck))
    return {"mean": round(luck.mean(), 4), "error": round(error, 4)}


def _sample(style: Style | None, game: str, games: int, mirrored: bool, seed: int) -> _Sample:
    seeds = [seed * 10**6 + match for match in range(games // _GAMES_A_MATCH)]
    with ProcessPoolExecutor() as pool:
        figures = np.concatenate([*pool.map(partial(_match, style, game, mirrored), seeds)])
    in_a_set = game_named(game).sides if mirrored else 1
    return _Sample(*figures.T.reshape(len(_Sample._fields), -1, in_a_set))


def _match(style: Style | None, game: str, mirrored: bool, seed: int) -> _Floats:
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
        luck = luck_of_game(record, number, quick_play())
        lead, lucky_lead = (each[0] - np.mean(each[1:]) for each in (played.scores, luck.points))
        figures.append((score, luck.shares[0], lead, lucky_lead, len(played.deals)))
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
