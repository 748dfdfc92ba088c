"""Trying a bot in every kind of decision of its games.

Each game's examination begins with a few opening deals. Those alone can fail an upload's trial.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from math import inf
from time import monotonic
from typing import NamedTuple

from msgspec.structs import replace

from arena.local.match_setup import terms_for
from arena.local.processes.pool import ProcessPool
from arena.local.seats.drivers import LoadedBot
from arena.local.seats.game import LocalGame
from arena.local.seats.loading import LoadedBots
from arena.local.watchdog import BotStopped
from arena.match import Conditions, Dealing
from arena.rules import GAMES, Game, Move, Ruleset, View
from arena.sdk import Failure

OPPONENTS = ("random", "counter", "greedy")

_OPENING_DEALS, _MOST_OPENING_DEALS = 2, 6
"""It has more than the least only until the bot has won an auction."""
_WHOLE_GAMES = 4
_ENOUGH = 5
"""Real choices of each kind."""
_SEARCHED_GAMES = 100
_THINKING_SECONDS = 10.0
"""A bot that has thought for this long in one game's trial is asked only what it still must be."""


@dataclass
class Decisions:
    """How a bot did in one kind of decision."""

    asked: int = 0
    choices: int = 0
    """Those of them with more than one legal move."""
    faults: int = 0
    seconds: float = 0.0
    slowest: float = 0.0


@dataclass(frozen=True)
class Problem:
    decision: str
    """Or "finish"."""
    failure: Failure
    position: str = ""
    verdict: str = ""
    """Why it would fail an upload's trial, if it is a fault in the opening deals."""


@dataclass
class GameCheck:
    """How a bot did in one game."""

    game: str
    decisions: dict[str, Decisions]
    problems: list[Problem] = field(default_factory=list)
    bank_used: float = 0.0
    """The most seconds that one seat took from its bank in one game."""
    times: list[float] = field(default_factory=list)
    """The seconds that each move took."""


@dataclass
class Checked:
    bot: str
    conditions: Conditions
    games: int
    """How many were to be tried."""
    trials: list[GameCheck] = field(default_factory=list)
    stopped: str = ""
    """Why the check could not go on, if the bot hung or its process ended."""
    output: str = ""
    """What it printed, if it was in a sandbox."""

    @property
    def faults(self) -> int:
        return sum(len(trial.problems) for trial in self.trials) + bool(self.stopped)

    @property
    def trial_failure(self) -> str:
        """Why an upload's trial would fail, going by what was found; empty if it would pass."""
        verdicts = (problem.verdict for trial in self.trials for problem in trial.problems)
        return next(filter(None, verdicts), self.stopped)


class CheckPlan(NamedTuple):
    conditions: Conditions
    seed: int
    upload: str = ""
    """An upload's hash. It is always dealt the same opening, so a failure can be seen again."""
    seconds: tuple[float, float] = (inf, inf)
    """For the openings and for all the rest. The games share each."""


def examine(
    bots: ProcessPool | LoadedBots,
    plan: CheckPlan,
    rules: Ruleset | None,
    progress: Callable[[Checked], object] | None,
) -> Checked:
    """The first of the bots is tried, and the others are the `OPPONENTS`."""
    own = bots.infos[0]
    played = [each for name, each in GAMES.items() if not own.games or name in own.games]
    games = [rules] if rules else played
    checked = Checked(own.name, plan.conditions, len(games))
    opening, further = (seconds / max(len(games), 1) for seconds in plan.seconds)
    try:
        for trial in bots.map(partial(_try_game, plan._replace(seconds=(opening, further))), games):
            checked.trials.append(trial)
            if progress:
                progress(checked)
            if plan.upload and checked.trial_failure:
                break
    except BotStopped as error:
        checked.stopped = str(error)
    return checked


def decisions_in(rules: Ruleset) -> list[str]:
    """The kinds of decision that a game holds, in the order of play."""
    held = {
        "bid": rules.has_auction,
        "trump": rules.has_auction,
        "give": rules.pass_cards,
        "concede": rules.may_concede,
        "exchange": not rules.has_auction,
        "meld": rules.talon_size,
        "play": True,
        "claim": rules.may_claim,
    }
    return [kind for kind, present in held.items() if present]


def _decision(game: Game, seat: int) -> str:
    if Move.EXCHANGE in game.legal:
        return "exchange"
    if Move.CLAIM in game.legal:
        # A claim is legal at nearly every turn, but a question only when it would win.
        view = game.view(seat)
        if view.running_scores[view.side] >= view.target:
            return "claim"
    return View(game.rules, seat, (), game.legal, ()).phase.value


def _try_game(plan: CheckPlan, bots: Sequence[LoadedBot], rules: Ruleset) -> GameCheck:
    return _Examiner(rules, plan, bots).examine()


class _Examiner:
    def __init__(self, rules: Ruleset, plan: CheckPlan, bots: Sequence[LoadedBot]) -> None:
        self._bot, self._random, self._counter, self._greedy = bots
        self._plan = plan
        seated = [bot.info for bot in bots[: rules.sides]]
        games = _WHOLE_GAMES + _SEARCHED_GAMES * len(decisions_in(rules))
        self._terms = terms_for(seated, rules, games, plan.conditions)
        if plan.upload:
            self._terms = replace(self._terms, match="trial")
        self._dealing = Dealing.from_seed(plan.seed, rules.sides)
        self._numbers = count(1)
        self._trial = GameCheck(rules.name, {kind: Decisions() for kind in decisions_in(rules)})
        self._thought = 0.0
        self._deadline = inf
        self._in_opening = False

    def examine(self) -> GameCheck:
        opening, further = self._plan.seconds
        self._deadline = monotonic() + opening
        self._play_opening()
        if self._plan.upload and any(problem.verdict for problem in self._trial.problems):
            return self._trial
        self._deadline = monotonic() + further
        # With little time, the rare decisions matter more than whole games do.
        stages = [self._play_whole_games, self._set_up_each_decision]
        for stage in reversed(stages) if self._plan.upload else stages:
            stage()
        return self._trial

    def _play_opening(self) -> None:
        """Against `greedy`, which bids in the first deal, and then leaves the bot to win."""
        rules, trump = self._terms.rules, self._trial.decisions.get("trump")
        players = [self._bot, *[self._greedy] * (rules.sides - 1)]
        seated = terms_for((each.info for each in players), rules, 1, self._plan.conditions)
        secret = self._plan.upload or f"opening {self._plan.seed}"
        dealing = Dealing(secret, ("",) * rules.sides)
        local = LocalGame(replace(seated, match=self._terms.match), dealing, 1, players)
        timed, game, self._in_opening = local.timed, local.timed.game, True
        while not (game.over or self._trial.problems or (self._trial.times and self._tired())):
            # Naming trump, and all that follows from it, is asked only of the highest bidder.
            must_win = trump is not None and not trump.asked
            if game.deals > (_MOST_OPENING_DEALS if must_win else _OPENING_DEALS):
                break
            yielding = must_win and game.deals > 1 and timed.lineup[timed.seat] != 0
            if yielding and Move.PASS in game.legal:
                local.turn(Move.PASS)
            else:
                self._turn(local)
        self._in_opening = False
        self._finish(local)

    def _play_whole_games(self) -> None:
        for opponent in [self._random, self._counter] * (_WHOLE_GAMES // 2):
            if self._tired():
                return
            local = self._new_game([self._bot, opponent, opponent])
            # A bot that draws on its bank plays on, since it may yet run out.
            while not local.timed.game.over and not self._out_of_time():
                if self._tired() and not self._trial.bank_used:
                    break
                self._turn(local)
            self._finish(local)

    def _set_up_each_decision(self) -> None:
        for kind, tried in list(self._trial.decisions.items()):
            for _ in range(_SEARCHED_GAMES):
                if tried.choices >= (1 if self._tired() else _ENOUGH) or self._out_of_time():
                    break
                self._set_up(kind)

    def _set_up(self, kind: str) -> None:
        """Let others play until the bot's side faces that decision, and give it the seats there.

        It then plays to the end of the deal, as a bot would that had come back after a restart.
        """
        local = self._new_game([self._random] * 3)
        timed, game = local.timed, local.timed.game
        while not game.over:
            ours = timed.lineup[timed.seat] == 0
            if ours and len(game.legal) > 1 and _decision(game, timed.seat) == kind:
                break
            local.turn()
        else:
            return
        for seat, player in enumerate(timed.lineup):
            if player == 0:
                local.hand_over(seat, self._bot)
        deal = game.deals
        self._turn(local)
        while not game.over and game.deals == deal and not self._tired():
            self._turn(local)
        self._finish(local)

    def _new_game(self, players: Sequence[LoadedBot]) -> LocalGame:
        return LocalGame(self._terms, self._dealing, next(self._numbers), players)

    def _turn(self, local: LocalGame) -> None:
        timed, seat, trial = local.timed, local.timed.seat, self._trial
        if timed.lineup[seat] != 0:
            local.turn()
            return
        kind, view, deal = _decision(timed.game, seat), timed.game.view(seat), timed.game.deals
        local.failures.clear()
        local.turn()
        took, clock = timed.charged[seat], self._terms.conditions
        tried = trial.decisions.setdefault(kind, Decisions())
        tried.asked += 1
        tried.choices += len(view.legal) > 1
        tried.faults += len(local.failures)
        tried.seconds += took
        tried.slowest = max(tried.slowest, took)
        trial.times.append(took)
        self._thought += took
        if took > clock.move_ms / 1000:
            used = (clock.move_ms + clock.bank_ms) / 1000 - timed.time_left(seat)
            trial.bank_used = max(trial.bank_used, used)
        for failed in local.failures:
            verdict = ""
            if self._in_opening and (fault := failed.fault):
                verdict = f"a fault ({fault.kind}) in {trial.game}, deal {deal}: {fault.reason}"
            trial.problems.append(Problem(kind, failed.failure, _position(view), verdict))

    def _finish(self, local: LocalGame) -> None:
        if not local.timed.game.over:
            local.timed.award([], "the check has seen enough of this game")
        local.failures.clear()
        local.finish()
        self._trial.problems += (Problem("finish", failed.failure) for failed in local.failures)

    def _tired(self) -> bool:
        """An upload's opening is bounded by its time alone."""
        bounded = self._in_opening and self._plan.upload
        return self._out_of_time() or (self._thought > _THINKING_SECONDS and not bounded)

    def _out_of_time(self) -> bool:
        return monotonic() > self._deadline


def _position(view: View) -> str:
    legal = view.legal if len(view.legal) <= 12 else (*view.legal[:3], "…", view.legal[-1])
    parts = {
        "hand": " ".join(view.hand),
        "trump": view.trump,
        "trick": " ".join(view.trick),
        "legal": ", ".join(legal),
    }
    return "; ".join(f"{name}: {text}" for name, text in parts.items() if text)
