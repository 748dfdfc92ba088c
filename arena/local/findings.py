"""What a check of a bot has found."""

from dataclasses import dataclass, field

from arena.match import Conditions
from arena.sdk import Failure


@dataclass
class Decisions:
    """How a bot did in one kind of decision."""

    asked: int = 0
    choices: int = 0
    """How many of those had more than one legal move."""
    faults: int = 0
    seconds: float = 0.0
    slowest: float = 0.0


@dataclass(frozen=True)
class Problem:
    decision: str
    """Its kind, such as "bid"; or "finish", for an error in that method."""
    failure: Failure
    position: str = ""
    trial_failure: str = ""
    """Why it would fail an upload's trial, if it is a fault in the opening."""


@dataclass
class GameCheck:
    """How a bot did in one game."""

    game: str
    decisions: dict[str, Decisions]
    problems: list[Problem] = field(default_factory=list)
    bank_used: float = 0.0
    """The most seconds that one seat took from its bank in one game."""
    times: list[float] = field(default_factory=list, repr=False)
    """The seconds that each move took."""
    game_error: str = ""
    """How the game's own code failed, if it did. The bot is not to blame."""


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
    untried: dict[str, str] = field(default_factory=dict)
    """By game, why it could not be tried, or not to the end. The bot is not to blame."""

    def __repr__(self) -> str:
        tried = ", ".join(each.game for each in self.trials) or "no game"
        notes = [f"{self.faults:,} faults in {tried}", self.stopped]
        notes += [f"could not try {game}" for game in self.untried]
        return f"<Checked {self.bot}: {'; '.join(filter(None, notes))}>"

    @property
    def faults(self) -> int:
        return sum(len(each.problems) for each in self.trials) + bool(self.stopped)

    @property
    def trial_failure(self) -> str:
        """Why an upload's trial would fail, going by what was found; empty if it would pass."""
        failures = (problem.trial_failure for each in self.trials for problem in each.problems)
        return next(filter(None, failures), self.stopped)
