"""The games as a Gymnasium environment, in which bots take the other seats; and many at once."""

import random
import weakref
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import VectorWrapper

from arena.errors import InvalidInput, Refused
from arena.local.learn.encoding import Mask
from arena.local.learn.episode import ILLEGAL_REWARD, Episode, Task
from arena.local.learn.layout import Observation
from arena.local.match_setup import DEFAULT_CONDITIONS, terms_for
from arena.local.named_bots import YOU, BotInfo, BotSpec, name_bots
from arena.local.seats.drivers import LoadedBot, SeatDriver
from arena.local.seats.loading import load_bots
from arena.match import Dealing, TimedGame
from arena.rules import Game, View
from arena.sdk import Failure
from arena.sdk.workdir import restoring_cwd

_LEARNER = BotInfo(YOU, plays_as_told=True)


class BotTableEnv(gymnasium.Env[Observation, SupportsIndex]):
    """The learner's seat is drawn anew for each episode."""

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self, task: Task, opponent: BotSpec, partner: BotSpec | None, render_mode: str | None
    ) -> None:
        self.encoding = task.encoding
        self.render_mode = render_mode
        self.observation_space = task.observation_space()  # type: ignore[assignment]
        self.action_space = spaces.Discrete(len(self.encoding.moves))
        self.state_space = task.state_space()
        self._task = task
        self._rules = rules = self.encoding.rules
        self._table: _Table | None = None

        if opponent == YOU:
            raise InvalidInput(f"the opponent must be a bot, not {YOU!r}: for self-play, use env()")
        if partner is not None and rules.seats == rules.sides:
            raise InvalidInput(f"{rules.name} has no partners, so leave out `partner`")
        specs = [opponent] if partner is None or partner == YOU else [opponent, partner]
        with ExitStack() as stack, _keeping_shared_generators():
            bots = stack.enter_context(load_bots(name_bots(specs))).bots
            for bot in bots:
                bot.info.check_plays(rules)
            self._unload = weakref.finalize(self, _unload, stack.pop_all())
        self._opponent = bots[0]
        self._partner = None if partner == YOU else bots[-1]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        table = self._new_table()
        while table.over:  # The bots ended the episode before the learner had a turn.
            table = self._new_table()
        return table.episode.observe(table.view), self._info()

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """An action that the mask forbids ends the episode, as in the PettingZoo environment."""
        table = self._seated()
        if table.over:
            raise ResetNeeded("the episode is over: call reset() to begin the next")
        if self.encoding.allows(action, table.view):
            reward = table.play(self.encoding.move(action, table.view))
        else:
            table.end()
            reward = ILLEGAL_REWARD
        return table.episode.observe(table.view), reward, table.over, False, self._info()

    def action_masks(self) -> Mask:
        """For each action, 1 if it may be taken now. sb3-contrib looks for this name."""
        return self.encoding.mask(self.view())

    def view(self) -> View:
        """What the learner's seat knows."""
        return self._seated().view

    def state(self) -> Observation:
        """All that a central critic may know, from the learner's seat on."""
        return self._seated().episode.state(self.view().seat)

    def render(self) -> Any:
        return self._seated().episode.render(self.view().seat, self.render_mode)

    def close(self) -> None:
        """Stop any bots that are programs."""
        self._table = None
        self._unload()

    def _new_table(self) -> "_Table":
        if self._table and not self._table.over:
            self._table.end()
        rules, chance = self._rules, self.np_random
        seat = int(chance.integers(rules.seats))
        players: list[LoadedBot | None] = [self._opponent] * rules.seats
        if (partners_seat := rules.partner_of(seat)) is not None:
            players[partners_seat] = self._partner
        players[seat] = None
        self._table = _Table(self._task, players, seat, chance)
        self._table.begin()
        return self._table

    def _seated(self) -> "_Table":
        if self._table is None:
            raise ResetNeeded("no episode has begun: call reset() first")
        return self._table

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self.action_masks(), "seat": self.view().seat}


class _Table:
    """One episode. The bots sit as in `arena play`, but the time that they take is not charged."""

    view: View
    """The learner's, at its turn or at the end."""

    def __init__(
        self,
        task: Task,
        players: Sequence[LoadedBot | None],
        seat: int,
        chance: np.random.Generator,
    ) -> None:
        """`players` is by seat, with None for the learner, whose first seat is `seat`."""
        rules = task.encoding.rules
        cards, *seeds = chance.integers(2**63, size=1 + rules.seats).tolist()
        own_side = rules.side_of(seat)
        sides = [
            player.info if player and side != own_side else _LEARNER
            for side, player in enumerate(players[: rules.sides])
        ]
        terms = terms_for(sides, rules, 1, DEFAULT_CONDITIONS)
        self._timed = timed = TimedGame(terms, Dealing.from_seed(cards, rules.sides), 1)
        assert isinstance(timed.game, Game)
        self.episode = Episode(task, timed.game)
        self.over = False
        self._seat = seat
        self._reward = 0.0
        self._bots: dict[int, tuple[str, SeatDriver]] = {
            place: (player.info.name, player.sit(terms, timed, place, seeds[place]))
            for place, player in enumerate(players)
            if player
        }

    def begin(self) -> None:
        self._timed.deal()
        self._go_on()

    def play(self, move: str) -> float:
        """Make the learner's move, and the bots' that follow. Returns the reward since its last."""
        self._timed.answer(move, 0.0)
        self._go_on()
        reward, self._reward = self._reward, 0.0
        return reward

    def end(self) -> None:
        """Tell the bots that the game is over, even if it was cut short."""
        self.over, game = True, self.episode.game
        if not game.over:
            self._timed.award((), "the episode has ended")
        self.view = game.view(self._seat)
        with restoring_cwd():
            failures = [(name, driver.finish()) for name, driver in self._bots.values()]
        for name, failure in failures:
            if failure:
                raise _stopped_by(name, failure)

    def _go_on(self) -> None:
        """Until the learner's next turn, or the end."""
        game = self.episode.game
        with restoring_cwd():
            while game.seat is None or game.seat in self._bots:
                if game.seat is not None:
                    self._ask(*self._bots[game.seat])
                    continue
                self._reward += self.episode.pay()[game.rules.side_of(self._seat)]
                if self.episode.over:
                    self.end()
                    return
                self._timed.deal()
        self._seat = game.seat
        self.view = game.view(self._seat)

    def _ask(self, name: str, driver: SeatDriver) -> None:
        """A fault stops the training, which would otherwise learn to beat a broken bot."""
        answer, _ = driver.answer()
        if not isinstance(answer, Failure):
            if not (fault := self._timed.answer(answer, 0.0)):
                return
            answer = Failure(fault.reason)
        self.end()
        raise _stopped_by(name, answer)


class BotTablesEnv(VectorWrapper):
    """Gymnasium's own vector environment, with a row for each table in these too."""

    def action_masks(self) -> Mask:
        return np.stack(self.env.call("action_masks"))  # type: ignore[attr-defined]

    def state(self) -> Observation:
        return np.stack(self.env.call("state"))  # type: ignore[attr-defined]


def _stopped_by(name: str, failure: Failure) -> Refused:
    return Refused(f"the bot {name} failed: {failure.error}\n{failure.traceback}".strip())


def _unload(bots: ExitStack) -> None:
    with _keeping_shared_generators():
        bots.close()


@contextmanager
def _keeping_shared_generators() -> Iterator[None]:
    """Loading and unloading bots sets them, which must not undo the trainer's own seed."""
    plain, numpys = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(plain)
        np.random.set_state(numpys)
