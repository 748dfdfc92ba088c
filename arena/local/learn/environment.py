"""The games as a PettingZoo AEC environment. This is the only module that imports PettingZoo.

Each reward is by side, and the sides' add up to 0.
"""

from collections.abc import Sequence
from secrets import randbits
from typing import Any, SupportsIndex

import numpy as np
from gymnasium import logger, spaces
from pettingzoo import AECEnv  # type: ignore[import-untyped]
from pettingzoo.utils import wrappers  # type: ignore[import-untyped]

from arena.local.learn.encoding import Encoding
from arena.match import Dealing
from arena.rules import EventKind, Game, View


class PinochleEnv(AECEnv):  # type: ignore[misc]
    """One agent for each seat. Without its wrappers, an illegal action raises `IllegalMove`."""

    def __init__(
        self, encoding: Encoding, *, one_deal: bool, by_points: bool, render_mode: str | None
    ) -> None:
        super().__init__()
        self.metadata = {
            "name": "pinochle_v0",
            "render_modes": ["ansi"],
            "is_parallelizable": False,
        }
        self.encoding = encoding
        self.render_mode = render_mode
        self.possible_agents = [f"seat_{seat}" for seat in range(encoding.rules.seats)]
        actions = len(encoding.moves)
        self.action_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Discrete(actions) for agent in self.possible_agents
        }
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(encoding.low, encoding.high, dtype=np.float32),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for agent in self.possible_agents
        }
        self._one_deal = one_deal
        self._by_points = by_points
        self._seed = randbits(128)
        self._episode = 0

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Begin an episode: the first that follows from `seed`, or with no seed the next."""
        if seed is not None:
            self._seed, self._episode = seed, 0
        self._episode += 1
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._game = Game(self.encoding.rules)
        self._go_on()

    def step(self, action: SupportsIndex | None) -> None:
        agent, game = self.agent_selection, self._game
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        before = game.scores
        game.apply(self.encoding.move(action))  # type: ignore[arg-type]
        self._cumulative_rewards[agent] = 0.0
        self._clear_rewards()
        if game.seat is None:
            self._end_deal(before)
        self._go_on()

    def view(self, agent: str) -> View:
        """What the agent's seat knows, as a `Bot` is shown it but with no news and no clock."""
        return self._game.view(self.possible_agents.index(agent))

    def observe(self, agent: str) -> dict[str, Any]:
        view = self.view(agent)
        return {"observation": self.encoding.observe(view), "action_mask": self.encoding.mask(view)}

    def render(self) -> str | None:
        """The table, as the selected agent sees it."""
        if self.render_mode is None:
            logger.warn('There is nothing to render: make the environment with render_mode="ansi".')
            return None
        view = self.view(self.agent_selection)
        lines = {
            "deal": f"{view.deal_number} of {view.rules.name}, to {view.target}",
            "scores": " ".join(map(str, self._game.scores)),
            "bid": view.contract or view.high_bid,
            "trump": view.trump,
            "turned": view.turned_card,
            "trick": " ".join(view.trick),
            "agent": f"{self.agent_selection} ({view.phase})",
            "hand": " ".join(view.hand),
        }
        return "\n".join(f"{name:<7}{value}" for name, value in lines.items() if value)

    def close(self) -> None:
        """There is nothing to release."""

    def _end_deal(self, before: tuple[int, ...]) -> None:
        game = self._game
        if over := game.over or self._one_deal:
            self.terminations = dict.fromkeys(self.agents, True)
        if self._by_points or over:
            paid = (
                _rewards_for_points(game, before) if self._by_points else _rewards_for_places(game)
            )
            for seat, agent in enumerate(self.possible_agents):
                self.rewards[agent] = paid[game.rules.side_of(seat)]
            self._accumulate_rewards()

    def _go_on(self) -> None:
        """Select whoever is to move, dealing if need be."""
        game, rules = self._game, self.encoding.rules
        if game.seat is None and not any(self.terminations.values()):
            dealing = Dealing.from_seed(self._seed, rules.sides)
            game.deal(dealing.shuffle(rules.pack, 1, self._episode, game.deals + 1))
        self.agent_selection = self.possible_agents[game.seat or 0]


def wrapped(environment: PinochleEnv) -> AECEnv:
    """With the guards that PettingZoo's own card games have."""
    guarded = wrappers.TerminateIllegalWrapper(environment, illegal_reward=-1)
    return wrappers.OrderEnforcingWrapper(wrappers.AssertOutOfBoundsWrapper(guarded))


def _rewards_for_places(game: Game) -> list[float]:
    """By side: 1 for first alone and -1 for last alone. Until the game's end, by score."""
    places = game.places
    return [
        sum((place < other) - (place > other) for other in places) / (len(places) - 1)
        for place in places
    ]


def _rewards_for_points(game: Game, before: Sequence[int]) -> list[float]:
    """What each side has gained on the others' mean in the deal just over, in targets."""
    rules = game.rules
    gains = [now - then for now, then in zip(game.scores, before, strict=True)]
    ending = game.events[-2]  # The last is the score.
    if ending.kind is EventKind.CLAIM and game.places[side := rules.side_of(ending.seat)] != 1:
        # It loses the game. If it cost no points, whoever was ahead would learn to claim.
        gains[side] -= rules.target
    return [(gain - (sum(gains) - gain) / (rules.sides - 1)) / rules.target for gain in gains]
