"""The games as a PettingZoo AEC environment. This is the only module that imports PettingZoo."""

from operator import attrgetter
from secrets import randbits
from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv  # type: ignore[import-untyped]
from pettingzoo.utils.env_logger import EnvLogger  # type: ignore[import-untyped]
from pettingzoo.utils.wrappers import BaseWrapper, OrderEnforcingWrapper  # type: ignore[import-untyped]

from arena.errors import InvalidInput
from arena.local.learn.episode import ILLEGAL_REWARD, Episode, Task
from arena.local.learn.layout import Observation
from arena.match import Dealing
from arena.rules import Game, View


class PinochleEnv(AECEnv):  # type: ignore[misc]
    """One agent for each seat. Without its wrappers, an illegal action raises `IllegalMove`."""

    def __init__(self, task: Task, render_mode: str | None) -> None:
        super().__init__()
        self.metadata = {
            "name": "pinochle_v0",
            "render_modes": ["ansi"],
            "is_parallelizable": False,
        }
        self.encoding = encoding = task.encoding
        self.render_mode = render_mode
        self.possible_agents = [f"seat_{seat}" for seat in range(encoding.rules.seats)]
        actions = len(encoding.moves)
        self.action_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Discrete(actions) for agent in self.possible_agents
        }
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=task.observation_space(),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for agent in self.possible_agents
        }
        self.state_space = task.state_space()
        self._task = task
        self._seed = randbits(128)
        self._episodes = 0

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Begin an episode: the first that follows from `seed`, or with no seed the next."""
        if seed is not None:
            self._seed, self._episodes = seed, 0
        self._episodes += 1
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._game = Game(self.encoding.rules)
        self._episode = Episode(self._task, self._game)
        self._go_on()

    def step(self, action: SupportsIndex | None) -> None:
        agent, game = self.agent_selection, self._game
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        game.apply(self.encoding.move(action, self._movers_view))  # type: ignore[arg-type]
        self._cumulative_rewards[agent] = 0.0
        self._clear_rewards()
        if game.seat is None:
            self._end_deal()
        self._go_on()

    def allows(self, action: SupportsIndex) -> bool:
        """Whether the selected agent's mask is 1 at that action."""
        return self.encoding.allows(action, self._movers_view)

    def disqualify(self) -> None:
        """End the episode, at the cost of the selected agent alone."""
        agent = self.agent_selection
        self.terminations = dict.fromkeys(self.agents, True)
        self.truncations = dict.fromkeys(self.agents, True)
        self._cumulative_rewards[agent] = 0.0
        self._clear_rewards()
        self.rewards[agent] = ILLEGAL_REWARD
        self._accumulate_rewards()
        self._deads_step_first()

    def view(self, agent: str) -> View:
        """What the agent's seat knows, as a `Bot` is shown it but with no news and no clock."""
        if (seat := self.possible_agents.index(agent)) == self._game.seat:
            return self._movers_view
        return self._game.view(seat)

    def observe(self, agent: str) -> dict[str, Any]:
        view = self.view(agent)
        return {"observation": self._episode.observe(view), "action_mask": self.encoding.mask(view)}

    def state(self) -> Observation:
        """All that a central critic may know, from seat 0 on."""
        return self._episode.state(0)

    def render(self) -> str | None:
        """The table, as the selected agent sees it."""
        seat = self.possible_agents.index(self.agent_selection)
        return self._episode.render(seat, self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""

    def _end_deal(self) -> None:
        if self._episode.over:
            self.terminations = dict.fromkeys(self.agents, True)
        paid = self._episode.pay()
        for seat, agent in enumerate(self.possible_agents):
            self.rewards[agent] = paid[self.encoding.rules.side_of(seat)]
        self._accumulate_rewards()

    def _go_on(self) -> None:
        """Select whoever is to move, dealing if need be."""
        game, rules = self._game, self.encoding.rules
        if game.seat is None and not any(self.terminations.values()):
            dealing = Dealing.from_seed(self._seed, rules.sides)
            game.deal(dealing.shuffle(rules.pack, 1, self._episodes, game.deals + 1))
        self.agent_selection = self.possible_agents[game.seat or 0]
        self._movers_view = game.view(game.seat or 0)


class _Wrapper(BaseWrapper):  # type: ignore[misc]
    """A wrapper would find these only after a look-up that fails, which is slow."""

    agents = property(attrgetter("env.agents"))
    agent_selection = property(attrgetter("env.agent_selection"))

    def last(self, observe: bool = True) -> Any:
        return self.env.last(observe) if self.agents else super().last(observe)

    def __str__(self) -> str:
        return str(self.env)


class _CheckingActions(_Wrapper):
    """As PettingZoo's `AssertOutOfBoundsWrapper` and `TerminateIllegalWrapper`, but quicker."""

    def step(self, action: SupportsIndex | None) -> None:
        table = self.env
        try:
            allowed = table.terminations[table.agent_selection] or table.allows(action)
        except InvalidInput as error:
            raise AssertionError(f"action is not in action space: {error}") from None
        if allowed:
            table.step(action)
        else:
            EnvLogger.warn_on_illegal_move()
            table.disqualify()


class _EnforcingOrder(_Wrapper, OrderEnforcingWrapper):  # type: ignore[misc]
    pass


def wrapped(environment: PinochleEnv) -> AECEnv:
    """With the guards that PettingZoo's own card games have."""
    return _EnforcingOrder(_CheckingActions(environment))
