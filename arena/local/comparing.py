"""Whether one bot is better than another: mirrored pairs of games, until a test decides."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from math import sqrt
from typing import NamedTuple

from arena.errors import InvalidInput
from arena.games.registry import DEFAULT_GAME
from arena.games.rules import Rules, Score, Spec
from arena.league import Z_95, Estimate, Sprt, Verdict, estimate
from arena.local.match_setup import DEFAULT_CONDITIONS, new_seed, rules_of, terms_for
from arena.local.named_bots import BotSpec, name_bots
from arena.local.processes.pool import open_pool
from arena.local.seats.drivers import LoadedBot
from arena.local.seats.game import BotFailure, FailurePrinter, LocalGame
from arena.match import Conditions, Dealing, Terms

DEFAULT_TEST = Sprt(elo0=0, elo1=20)
DEFAULT_MAX_GAMES = 20_000


class Half(NamedTuple):
    """One game of a pair, from the new bot's side."""

    halves: int
    """2 if it was placed above the old one, 1 if level and 0 if below."""
    lead: Score
    """Its score, less the old one's."""
    deals: int
    """A game that has none counts as one."""


class Comparison:
    """What the pairs so far say of the new bot."""

    def __init__(self, new: str, old: str, rules: Rules, seed: int, test: Sprt) -> None:
        self.new, self.old, self.rules, self.seed, self.test = new, old, rules, seed, test
        self.pairs: list[tuple[Half, Half]] = []
        self.counts = [0] * 5
        """The pairs in which it took 0, ½, 1, 1½ and 2 points."""
        self.faults = Counter({new: 0, old: 0})
        self.verdict: Verdict = "undecided"

    @property
    def games(self) -> int:
        return 2 * len(self.pairs)

    @property
    def estimate(self) -> Estimate:
        return estimate(self.counts)

    @property
    def llr(self) -> float:
        return self.test.llr(self.counts)

    @property
    def results(self) -> tuple[int, int, int]:
        """The games that it won, drew and lost."""
        games = Counter(half.halves for pair in self.pairs for half in pair)
        return games[2], games[1], games[0]

    @property
    def points_a_deal(self) -> tuple[float, float | None]:
        """Its lead in score, and half the 95% interval, which a single pair cannot give."""
        pairs = [(one.lead + other.lead, one.deals + other.deals) for one, other in self.pairs]
        deals = sum(deals for _, deals in pairs)
        mean = sum(lead for lead, _ in pairs) / max(deals, 1)
        if len(pairs) < 2:
            return mean, None
        # Deals of one pair depend on each other, so the variance is that between pairs.
        squares = sum((lead - mean * deals) ** 2 for lead, deals in pairs)
        return mean, Z_95 * sqrt(squares * len(pairs) / (len(pairs) - 1)) / deals

    def add(self, one: Half, other: Half) -> None:
        self.pairs.append((one, other))
        self.counts[one.halves + other.halves] += 1
        self.verdict = self.test.verdict(self.counts)


def compare(
    new: BotSpec,
    old: BotSpec,
    *,
    game: str | Rules = DEFAULT_GAME,
    seed: int | None = None,
    test: Sprt = DEFAULT_TEST,
    max_games: int = DEFAULT_MAX_GAMES,
    stop_early: bool = True,
    conditions: Conditions = DEFAULT_CONDITIONS,
    jobs: int | None = None,
    progress: Callable[[Comparison], object] | None = None,
) -> Comparison:
    """Play pairs until the test decides, or up to `max_games`. `progress` follows each pair.

    With more than two sides, copies of the old bot keep their seats while the two swap theirs.
    """
    if max_games < 2:
        raise InvalidInput(f"a comparison takes at least 2 games, not {max_games}")
    rules, pairs = rules_of(game), max_games // 2
    named = name_bots([new, *[old] * (rules.sides - 1)])
    seed = new_seed() if seed is None else seed
    comparison = Comparison(named[0].name, named[1].name, rules, seed, test)
    printer = FailurePrinter()
    with open_pool(named, conditions, jobs) as pool:
        first, second, *rest = pool.infos
        task = partial(
            _play_pair,
            terms_for([first, second, *rest], rules, max_games, conditions),
            terms_for([second, first, *rest], rules, max_games, conditions),
            Dealing.from_seed(seed, rules.sides),
        )
        # In the order of their numbers: short games finish first, and are no fair sample.
        for halves, failures in pool.map(task, range(1, pairs + 1)):
            printer.tell(failures)
            comparison.faults.update(failed.bot for failed in failures if failed.fault)
            comparison.add(*halves)
            if progress:
                progress(comparison)
            if stop_early and comparison.verdict != "undecided":
                break
    return comparison


def _play_pair(
    terms: Terms, swapped: Terms, dealing: Dealing, bots: Sequence[LoadedBot], number: int
) -> tuple[list[Half], list[BotFailure]]:
    """The game of that number in two matches that differ only in who sits where."""
    halves, failures = [], []
    for match, new, old in ((terms, 0, 1), (swapped, 1, 0)):
        played = LocalGame(match, dealing, number, [bots[new], bots[old], *bots[2:]]).play()
        places, scores = played.record.places, played.record.scores
        outcome = (places[new] <= places[old]) + (places[new] < places[old])
        deals = 1 if isinstance(match.rules, Spec) else len(played.record.deals)
        halves.append(Half(outcome, scores[new] - scores[old], deals))
        failures += played.failures
    return halves, failures
