"""Trying a bot in every kind of decision of its games.

Each game's examination begins with a short opening. That alone can fail an upload's trial.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import count
from math import inf
from time import monotonic
from typing import NamedTuple, cast

from msgspec.structs import replace

from arena.errors import one_line
from arena.games.engine import SpecEngine
from arena.games.rules import GameError, Rules
from arena.local.findings import Checked, Decisions, GameCheck, Problem
from arena.local.match_setup import terms_for
from arena.local.processes.pool import Pool
from arena.local.seats.drivers import LoadedBot
from arena.local.seats.game import LocalGame
from arena.local.tried_games import TriedGames, games_to_try
from arena.local.watchdog import BotStopped
from arena.match import Conditions, Dealing, TimedGame
from arena.rules import Game, Move, Ruleset, View

OPPONENTS = ("random", "counter", "greedy")

_OPENING_DEALS, _MOST_OPENING_DEALS = 2, 6
"""An opening goes on past the first of these only until the bot has won an auction."""
_OPENING_GAMES, _OPENING_MOVES = 2, 10
"""In a game with no deals: up to so many of its moves in each of so many games."""
_MOST_GAMES_IN_A_TRIAL = 20
"""The bot is started several times for each, however little time is left."""
_WHOLE_GAMES = 4
_ENOUGH_CHOICES = 5
"""Of each kind of decision."""
_SEARCHED_GAMES = 100
_THINKING_SECONDS = 10.0
"""A bot that has thought for this long in one game's check is asked only what it still must be."""


class CheckPlan(NamedTuple):
    conditions: Conditions
    seed: int
    upload: str = ""
    """An upload's hash. It is always dealt the same opening, so a failure can be seen again."""
    opening_seconds: float = inf
    further_seconds: float = inf
    """For all that follows the openings. The games share both of these."""


def examine(
    bots: Pool,
    plan: CheckPlan,
    rules: Rules | None,
    progress: Callable[[Checked], object] | None,
) -> Checked:
    """The first of the bots is tried, and the others are the `OPPONENTS`."""
    own = bots.infos[0]
    games, untried = TriedGames([rules], {}) if rules else games_to_try(own.games)
    if plan.upload:
        games = games[:_MOST_GAMES_IN_A_TRIAL]
    checked = Checked(own.name, plan.conditions, len(games), untried=untried)
    shares = max(len(games), 1)
    plan = plan._replace(
        opening_seconds=plan.opening_seconds / shares, further_seconds=plan.further_seconds / shares
    )
    try:
        for found in bots.map(partial(_try_game, plan), games):
            checked.trials.append(found)
            if found.game_error:
                checked.untried[found.game] = found.game_error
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


def _try_game(plan: CheckPlan, bots: Sequence[LoadedBot], rules: Rules) -> GameCheck:
    if isinstance(rules, Ruleset):
        return _PinochleExaminer(rules, plan, bots, decisions_in(rules)).examine()
    return _SpecExaminer(rules, plan, bots, ["move"]).examine()


class _Asked(NamedTuple):
    decision: str
    when: str
    position: Callable[[], str]


class _Examiner(ABC):
    def __init__(
        self, rules: Rules, plan: CheckPlan, bots: Sequence[LoadedBot], decisions: Sequence[str]
    ) -> None:
        self._bot, self._random, self._counter, self._greedy = bots
        self._plan = plan
        seated = [bot.info for bot in (self._bot, *self._opponents(rules.sides - 1))]
        games = _WHOLE_GAMES + _SEARCHED_GAMES * len(decisions)
        self._terms = terms_for(seated, rules, games, plan.conditions)
        if plan.upload:
            self._terms = replace(self._terms, match="trial")
        self._dealing = Dealing.from_seed(plan.seed, rules.sides)
        self._openings_dealing = Dealing(plan.upload or f"opening {plan.seed}", ("",) * rules.sides)
        self._numbers = count(1)
        self._found = GameCheck(rules.name, {kind: Decisions() for kind in decisions})
        self._thought = 0.0
        self._deadline = inf
        self._in_opening = False

    def examine(self) -> GameCheck:
        plan = self._plan
        try:
            self._deadline, self._in_opening = monotonic() + plan.opening_seconds, True
            self._play_opening()
            if not (plan.upload and any(each.trial_failure for each in self._found.problems)):
                self._deadline, self._in_opening = monotonic() + plan.further_seconds, False
                self._play_further()
        except GameError as error:
            self._found.game_error = str(error)
        return self._found

    @abstractmethod
    def _opponents(self, count: int) -> list[LoadedBot]:
        """The bots whose names are in the terms."""

    @abstractmethod
    def _play_opening(self) -> None: ...

    @abstractmethod
    def _play_further(self) -> None: ...

    @abstractmethod
    def _asked(self, timed: TimedGame) -> _Asked: ...

    def _play_out(self, local: LocalGame) -> None:
        # A bot that draws on its bank plays on, since it may yet run out.
        while not local.timed.game.over and not self._out_of_time():
            if self._should_hurry() and not self._found.bank_used:
                break
            self._turn(local)

    def _turn(self, local: LocalGame) -> None:
        timed, seat, found = local.timed, local.timed.seat, self._found
        if timed.lineup[seat] != 0:
            local.turn()
            return
        (kind, when, position), legal = self._asked(timed), timed.game.legal
        local.failures.clear()
        local.turn()
        took, clock = timed.seats[seat].charged, self._terms.conditions
        tried = found.decisions.setdefault(kind, Decisions())
        tried.asked += 1
        tried.choices += len(legal) > 1
        tried.faults += len(local.failures)
        tried.seconds += took
        tried.slowest = max(tried.slowest, took)
        found.times.append(took)
        self._thought += took
        if took > clock.move_ms / 1000:
            used = (clock.move_ms + clock.bank_ms) / 1000 - timed.time_left(seat)
            found.bank_used = max(found.bank_used, used)
        for failed in local.failures:
            trial_failure = ""
            if self._in_opening and (fault := failed.fault):
                trial_failure = f"a fault ({fault.kind}) in {found.game}, {when}: {fault.reason}"
            found.problems.append(Problem(kind, failed.failure, position(), trial_failure))

    def _finish(self, local: LocalGame) -> None:
        if not local.timed.game.over:
            local.timed.award([], "the check has seen enough of this game")
        local.failures.clear()
        local.finish()
        self._found.problems += (Problem("finish", failed.failure) for failed in local.failures)

    def _opening_must_end(self) -> bool:
        """At its first problem, or for lack of time once the bot has made a move."""
        return bool(self._found.problems or (self._found.times and self._should_hurry()))

    def _should_hurry(self) -> bool:
        """Whether to ask only what must be asked. An upload's opening goes by its time alone."""
        if self._in_opening and self._plan.upload:
            return self._out_of_time()
        return self._out_of_time() or self._thought > _THINKING_SECONDS

    def _out_of_time(self) -> bool:
        return monotonic() > self._deadline


class _PinochleExaminer(_Examiner):
    def _opponents(self, count: int) -> list[LoadedBot]:
        return [self._random, self._counter, self._greedy][:count]

    def _play_opening(self) -> None:
        """Against `greedy`, which bids in the first deal, and then leaves the bot to win."""
        rules, trump = self._terms.rules, self._found.decisions.get("trump")
        players = [self._bot, *[self._greedy] * (rules.sides - 1)]
        seated = terms_for((each.info for each in players), rules, 1, self._plan.conditions)
        terms = replace(seated, match=self._terms.match)
        local = LocalGame(terms, self._openings_dealing, 1, players)
        timed, game = local.timed, local.timed.game
        while not (game.over or self._opening_must_end()):
            # Naming trump, and all that follows from it, is asked only of the highest bidder.
            must_win = trump is not None and not trump.asked
            if game.deals > (_MOST_OPENING_DEALS if must_win else _OPENING_DEALS):
                break
            yielding = must_win and game.deals > 1 and timed.lineup[timed.seat] != 0
            if yielding and Move.PASS in game.legal:
                local.turn(Move.PASS)
            else:
                self._turn(local)
        self._finish(local)

    def _play_further(self) -> None:
        # With little time, the rare decisions matter more than whole games do.
        stages = [self._play_whole_games, self._set_up_each_decision]
        for stage in reversed(stages) if self._plan.upload else stages:
            stage()

    def _asked(self, timed: TimedGame) -> _Asked:
        game, seat = cast(Game, timed.game), timed.seat
        position = partial(_position, game.view(seat))
        return _Asked(_decision(game, seat), f"deal {game.deals}", position)

    def _play_whole_games(self) -> None:
        for opponent in [self._random, self._counter] * (_WHOLE_GAMES // 2):
            if self._should_hurry():
                return
            self._play_out(local := self._new_game([self._bot, opponent, opponent]))
            self._finish(local)

    def _set_up_each_decision(self) -> None:
        for kind, tried in list(self._found.decisions.items()):
            for _ in range(_SEARCHED_GAMES):
                enough = 1 if self._should_hurry() else _ENOUGH_CHOICES
                if tried.choices >= enough or self._out_of_time():
                    break
                self._set_up(kind)

    def _set_up(self, kind: str) -> None:
        """Let others play until the bot's side faces that decision, and give it the seats there.

        It then plays to the end of the deal, as a bot would that had come back after a restart.
        """
        local = self._new_game([self._random] * 3)
        timed, game = local.timed, cast(Game, local.timed.game)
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
        while not game.over and game.deals == deal and not self._should_hurry():
            self._turn(local)
        self._finish(local)

    def _new_game(self, players: Sequence[LoadedBot]) -> LocalGame:
        return LocalGame(self._terms, self._dealing, next(self._numbers), players)


class _SpecExaminer(_Examiner):
    """Any game but Pinochle, against `random`."""

    def _opponents(self, count: int) -> list[LoadedBot]:
        return [self._random] * count

    def _play_opening(self) -> None:
        times = self._found.times
        for number in range(1, _OPENING_GAMES + 1):
            enough = len(times) + _OPENING_MOVES
            with self._game(self._openings_dealing, number) as local:
                while not (local.timed.game.over or len(times) == enough):
                    if self._opening_must_end():
                        return
                    self._turn(local)

    def _play_further(self) -> None:
        for number in range(1, max(_WHOLE_GAMES, self._terms.rules.sides) + 1):
            if self._should_hurry():
                return
            with self._game(self._dealing, number) as local:
                self._play_out(local)

    def _asked(self, timed: TimedGame) -> _Asked:
        game = cast(SpecEngine, timed.game)
        view, legal = game.known_view(timed.seat), game.legal

        def position() -> str:
            return f"view: {one_line(view, 300)}; legal: {_abridged(legal)}"

        return _Asked("move", f"move {game.moves + 1}", position)

    @contextmanager
    def _game(self, dealing: Dealing, number: int) -> Iterator[LocalGame]:
        players = [self._bot, *self._opponents(self._terms.rules.sides - 1)]
        # Nobody is there to interrupt an upload's trial if the game hangs.
        local = LocalGame(self._terms, dealing, number, players, isolated=bool(self._plan.upload))
        try:
            yield local
        except GameError:
            self._finish(local)
            raise
        self._finish(local)


def _abridged(legal: Sequence[str]) -> str:
    return ", ".join(legal if len(legal) <= 12 else (*legal[:3], "…", legal[-1]))


def _position(view: View) -> str:
    parts = {
        "hand": " ".join(view.hand),
        "trump": view.trump,
        "trick": " ".join(view.trick),
        "legal": _abridged(view.legal),
    }
    return "; ".join(f"{name}: {text}" for name, text in parts.items() if text)
