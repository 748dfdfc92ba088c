"""Trying a bot in every kind of decision of its games."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count

from arena.local.entries import BotSpec, entries_for
from arena.local.post_mortem import BotStopped
from arena.local.processes.crew import gather
from arena.local.setting import DEFAULT_CONDITIONS, rules_of, terms_for
from arena.local.tables.chairs import Contestant
from arena.local.tables.mishaps import Mishap
from arena.local.tables.table import Table
from arena.match import Conditions, Dealing
from arena.rules import GAMES, Game, Move, Ruleset, View
from arena.sdk import Failure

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


@dataclass
class Trial:
    """How a bot did in one game."""

    game: str
    decisions: dict[str, Decisions]
    problems: list[Problem] = field(default_factory=list)
    bank_used: float = 0.0
    """The most seconds that one seat took from its bank in one game."""


@dataclass
class Checked:
    bot: str
    conditions: Conditions
    games: int
    """How many were to be tried."""
    trials: list[Trial] = field(default_factory=list)
    stopped: str = ""
    """Why the check could not go on, if the bot hung or its process ended."""

    @property
    def faults(self) -> int:
        return sum(len(trial.problems) for trial in self.trials) + bool(self.stopped)


def check(
    bot: BotSpec,
    *,
    game: str | Ruleset | None = None,
    seed: int = 0,
    conditions: Conditions = DEFAULT_CONDITIONS,
    jobs: int | None = None,
    progress: Callable[[Checked], object] | None = None,
) -> Checked:
    """Try the bot in that game, or in each that it plays. `progress` follows each trial."""
    chosen = [] if game is None else [rules_of(game)]
    entries = entries_for([bot, "random", "counter"])
    with gather(entries, conditions, jobs) as crew:
        own = crew.introductions[0].games
        games = chosen or [rules for name, rules in GAMES.items() if not own or name in own]
        checked = Checked(entries[0].name, conditions, len(games))
        try:
            for trial in crew.map(partial(_try_game, seed, conditions), games):
                checked.trials.append(trial)
                if progress:
                    progress(checked)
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


def _try_game(
    seed: int, conditions: Conditions, bots: Sequence[Contestant], rules: Ruleset
) -> Trial:
    return _Examiner(rules, seed, conditions, bots).examine()


class _Examiner:
    def __init__(
        self, rules: Ruleset, seed: int, conditions: Conditions, bots: Sequence[Contestant]
    ) -> None:
        self._bot, self._random, self._counter = bots
        seated = [bot.introduction for bot in bots[: rules.sides]]
        games = _WHOLE_GAMES + _SEARCHED_GAMES * len(decisions_in(rules))
        self._terms = terms_for(seated, rules, games, conditions)
        self._dealing = Dealing.from_seed(seed, rules.sides)
        self._numbers = count(1)
        self._trial = Trial(rules.name, {kind: Decisions() for kind in decisions_in(rules)})
        self._thought = 0.0

    def examine(self) -> Trial:
        for opponent in [self._random, self._counter] * (_WHOLE_GAMES // 2):
            if not self._tired():
                self._play_whole_game(opponent)
        for kind, tried in list(self._trial.decisions.items()):
            for _ in range(_SEARCHED_GAMES):
                if tried.choices >= (1 if self._tired() else _ENOUGH):
                    break
                self._set_up(kind)
        return self._trial

    def _play_whole_game(self, opponent: Contestant) -> None:
        table = self._table([self._bot, opponent, opponent])
        # A bot that draws on its bank plays on, since it may yet run out.
        while not table.timed.game.over and (self._trial.bank_used or not self._tired()):
            self._turn(table)
        self._finish(table)

    def _set_up(self, kind: str) -> None:
        """Let others play until the bot's side faces that decision, and give it the seats there.

        It then plays to the end of the deal, as a bot would that had come back after a restart.
        """
        table = self._table([self._random] * 3)
        timed, game = table.timed, table.timed.game
        while not game.over:
            ours = timed.lineup[timed.seat] == 0
            if ours and len(game.legal) > 1 and _decision(game, timed.seat) == kind:
                break
            table.turn()
        else:
            return
        for seat, player in enumerate(timed.lineup):
            if player == 0:
                table.hand_over(seat, self._bot)
        deal = game.deals
        self._turn(table)
        while not game.over and game.deals == deal and not self._tired():
            self._turn(table)
        self._finish(table)

    def _table(self, players: Sequence[Contestant]) -> Table:
        return Table(self._terms, self._dealing, next(self._numbers), players)

    def _turn(self, table: Table) -> None:
        timed, seat, trial = table.timed, table.timed.seat, self._trial
        if timed.lineup[seat] != 0:
            table.turn()
            return
        kind, view = _decision(timed.game, seat), timed.game.view(seat)
        table.mishaps.clear()
        table.turn()
        took, clock = timed.charged[seat], self._terms.conditions
        tried = trial.decisions.setdefault(kind, Decisions())
        tried.asked += 1
        tried.choices += len(view.legal) > 1
        tried.faults += len(table.mishaps)
        tried.seconds += took
        tried.slowest = max(tried.slowest, took)
        self._thought += took
        if took > clock.move_ms / 1000:
            used = (clock.move_ms + clock.bank_ms) / 1000 - timed.time_left(seat)
            trial.bank_used = max(trial.bank_used, used)
        self._note(table.mishaps, kind, view)

    def _finish(self, table: Table) -> None:
        if not table.timed.game.over:
            table.timed.award([], "the check has seen enough of this game")
        table.mishaps.clear()
        table.finish()
        self._note(table.mishaps, "finish")

    def _note(self, mishaps: list[Mishap], kind: str, view: View | None = None) -> None:
        for mishap in mishaps:
            self._trial.problems.append(Problem(kind, mishap.failure, _position(view)))

    def _tired(self) -> bool:
        return self._thought > _THINKING_SECONDS


def _position(view: View | None) -> str:
    if view is None:
        return ""
    legal = view.legal if len(view.legal) <= 12 else (*view.legal[:3], "…", view.legal[-1])
    parts = {
        "hand": " ".join(view.hand),
        "trump": view.trump,
        "trick": " ".join(view.trick),
        "legal": ", ".join(legal),
    }
    return "; ".join(f"{name}: {text}" for name, text in parts.items() if text)
