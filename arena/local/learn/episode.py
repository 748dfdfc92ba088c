"""A game as both environments show it: observations, rewards, the whole state and a drawing.

Each reward is by side, and the sides' add up to 0.
"""

from dataclasses import dataclass

import numpy as np
from gymnasium import logger, spaces

from arena.local.learn.encoding import Encoding
from arena.local.learn.layout import Observation
from arena.local.learn.observing import Observer
from arena.rules import EventKind, Game, View

ILLEGAL_REWARD = -1.0


@dataclass(frozen=True)
class Task:
    """What is to be learnt: the options that every episode of an environment shares."""

    encoding: Encoding
    one_deal: bool
    by_points: bool

    def observation_space(self) -> spaces.Box:
        return spaces.Box(self.encoding.low, self.encoding.high, dtype=np.float32)

    def state_space(self) -> spaces.Box:
        encoding, rules = self.encoding, self.encoding.rules
        talon = np.ones(rules.talon_size * len(encoding.cards), np.float32)
        low = np.concatenate([*[encoding.low] * rules.seats, 0 * talon])
        high = np.concatenate([*[encoding.high] * rules.seats, talon])
        return spaces.Box(low, high, dtype=np.float32)


class Episode:
    """It only watches the game. Its owner deals and makes the moves."""

    def __init__(self, task: Task, game: Game) -> None:
        self.game = game
        self._task = task
        self._observer: Observer | None = None
        self._observed_deal = 0
        self._scores = game.scores

    @property
    def over(self) -> bool:
        """Between deals: whether none is to follow."""
        return self.game.over or self._task.one_deal

    def observe(self, view: View) -> Observation:
        """As `Encoding.observe`, for a view of the game as it now stands."""
        if self._observer is None or self._observed_deal != self.game.deals:
            self._observed_deal = self.game.deals
            self._observer = Observer(self._task.encoding.layout, view)
        return self._observer.observe(view)

    def state(self, first_seat: int) -> Observation:
        """Every seat's observation, from that one to the left; then the talon, from the top."""
        game, layout = self.game, self._task.encoding.layout
        seats = [(first_seat + step) % game.rules.seats for step in range(game.rules.seats)]
        talon = np.zeros((game.rules.talon_size, len(layout.cards)), np.float32)
        for depth, card in enumerate(game.talon):
            talon[depth, layout.cards[card]] = 1
        return np.concatenate([*(self.observe(game.view(seat)) for seat in seats), talon.ravel()])

    def pay(self) -> list[float]:
        """Each side's reward for the deal that has just ended. Call it once for each deal."""
        before, self._scores = self._scores, self.game.scores
        if self._task.by_points:
            return _rewards_for_points(self.game, before)
        return _rewards_for_places(self.game) if self.over else [0.0] * self.game.rules.sides

    def render(self, seat: int, render_mode: str | None) -> str | None:
        """The table, as that seat sees it."""
        if render_mode is None:
            logger.warn('There is nothing to render: make the environment with render_mode="ansi".')
            return None
        view = self.game.view(seat)
        lines = {
            "deal": f"{view.deal_number} of {view.rules.name}, to {view.target}",
            "scores": " ".join(map(str, self.game.scores)),
            "bid": view.contract or view.high_bid,
            "trump": view.trump,
            "turned": view.turned_card,
            "trick": " ".join(view.trick),
            "agent": f"seat_{seat} ({view.phase})",
            "hand": " ".join(view.hand),
        }
        return "\n".join(f"{name:<7}{value}" for name, value in lines.items() if value)


def _rewards_for_places(game: Game) -> list[float]:
    """By side: 1 for first alone and -1 for last alone. Until the game's end, by score."""
    places = game.places
    return [
        sum((place < other) - (place > other) for other in places) / (len(places) - 1)
        for place in places
    ]


def _rewards_for_points(game: Game, before: tuple[int, ...]) -> list[float]:
    """What each side has gained on the others' mean in the deal just over, in targets."""
    rules = game.rules
    gains = [now - then for now, then in zip(game.scores, before, strict=True)]
    ending = game.events[-2]  # The last is the score.
    if ending.kind is EventKind.CLAIM and game.places[side := rules.side_of(ending.seat)] != 1:
        # It loses the game. If it cost no points, whoever was ahead would learn to claim.
        gains[side] -= rules.target
    return [(gain - (sum(gains) - gain) / (rules.sides - 1)) / rules.target for gain in gains]
