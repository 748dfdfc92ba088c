"""Whether one bot is better than another: mirrored pairs of games, until a test decides."""

from collections import Counter
from collections.abc import Callable
from heapq import nlargest
from math import ceil
from typing import NamedTuple

from arena.errors import InvalidInput, Refused
from arena.games.registry import DEFAULT_GAME
from arena.games.rules import Rules, Score
from arena.league import Estimate, PairSums, PointsSprt, Sprt, Verdict, estimate
from arena.local.checkpoints import Checkpoint, setup_of
from arena.local.match_setup import DEFAULT_CONDITIONS, points_text, rules_of
from arena.local.named_bots import BotSpec, name_bots
from arena.local.pairs import Half, Pairing, PlayedPair
from arena.local.processes.pool import open_pool
from arena.match import Conditions, GameRecord, Record
from arena.match.record import moves_before
from arena.rules import Ruleset

DEFAULT_TEST = Sprt(elo0=0, elo1=20)
DEFAULT_MAX_GAMES = 20_000


class Swing(NamedTuple):
    """A pair of games that the two bots played differently, to one's cost."""

    game: int
    """The pair's number, which is the same in both records."""
    lead: Score
    """The new bot's lead over both games."""
    deal: int | None
    move: int
    """Where the two games first differ, from 1. Only Pinochle has deals."""


class Comparison:
    """What the pairs so far say of the new bot."""

    def __init__(
        self, new: str, old: str, rules: Rules, seed: int, test: Sprt | PointsSprt
    ) -> None:
        self.new, self.old, self.rules, self.seed, self.test = new, old, rules, seed, test
        self.pairs: list[tuple[Half, Half]] = []
        self.counts = [0] * 5
        """The pairs in which it took 0, ½, 1, 1½ and 2 points."""
        self.faults = Counter({new: 0, old: 0})
        self.verdict: Verdict = "undecided"
        self._alike = 0
        self._sums = PairSums()
        self._pairing: Pairing | None = None
        self._kept: list[tuple[GameRecord, ...]] = []

    def __repr__(self) -> str:
        points = points_text(self.rules, *self.points_a_deal)
        elo = f"{self.estimate.elo:+z.0f} ± {self.estimate.error:.0f} Elo"
        return (
            f"<Comparison of {self.new} with {self.old}: {self.verdict}, {elo}, "
            f"{points} points a {self.rules.scoring_unit}, "
            f"{self.games:,} games of {self.rules.name}, seed {self.seed}"
            f"{', the same moves throughout' * self.same_moves}"
            f"{', unreliable after faults' * bool(self.caveat)}>"
        )

    @property
    def games(self) -> int:
        return 2 * len(self.pairs)

    @property
    def same_moves(self) -> bool:
        """Whether the two bots have made the same moves throughout."""
        return 0 < self._alike == len(self.pairs)

    @property
    def caveat(self) -> str:
        """Why a verdict by points may be wrong more often than the test allows, if it may."""
        faulty = " and ".join(bot for bot, faults in self.faults.items() if faults)
        if not faulty or isinstance(self.test, Sprt):
            return ""
        return (
            f"Do not rely on this: {faulty} faulted, and a rare forfeit costs more points than "
            "the test allows for. Mend the faults, or compare by wins."
        )

    @property
    def estimate(self) -> Estimate:
        return estimate(self.counts)

    @property
    def llr(self) -> float:
        test = self.test
        return test.llr(self.counts) if isinstance(test, Sprt) else test.llr(self._sums)

    @property
    def more_games(self) -> int | None:
        """About how many more the test will need if the lead is as it seems; None if unknown."""
        if self.verdict != "undecided":
            return 0
        test = self.test
        more = test.to_go(self.counts) if isinstance(test, Sprt) else test.to_go(self._sums)
        return None if more is None else 2 * max(ceil(more * len(self.pairs)), 1)

    @property
    def results(self) -> tuple[int, int, int]:
        """The games that it won, drew and lost."""
        games = Counter(half.halves for pair in self.pairs for half in pair)
        return games[2], games[1], games[0]

    @property
    def points_a_deal(self) -> tuple[float, float | None]:
        """Its lead in score, and half the 95% interval, which a single pair cannot give."""
        return self._sums.mean, self._sums.error

    @property
    def lead(self) -> tuple[float, float | None]:
        """Likewise in the test's own measure: Elo, or points a deal."""
        if isinstance(self.test, Sprt):
            return self.estimate.elo, self.estimate.error
        return self.points_a_deal

    @property
    def records(self) -> list[Record]:
        """The games so far: a match of the first of each pair, and a match of the second."""
        return self._recorded().records(self._kept)

    def swings(self, most: int = 5) -> list[Swing]:
        """The pairs that went furthest either way, furthest first. It needs `keep_record`."""
        self._recorded()
        leads = [one.lead + other.lead for one, other in self.pairs]
        uneven = (index for index, lead in enumerate(leads) if lead)
        return [
            Swing(index + 1, leads[index], *_first_difference(self.rules, *self._kept[index]))
            for index in nlargest(most, uneven, key=lambda index: abs(leads[index]))
        ]

    def add(self, one: Half, other: Half) -> None:
        self.pairs.append((one, other))
        self.counts[one.halves + other.halves] += 1
        self._sums.add((one.lead, other.lead), one.deals + other.deals)
        self.verdict = self.test.verdict_at(self.llr)

    def add_played(self, pair: PlayedPair, pairing: Pairing) -> None:
        self.faults.update(pair.faults)
        self._alike += pair.same_moves
        if pair.games:
            self._pairing = pairing
            self._kept.append(pair.games)
        self.add(*pair.halves)

    def _recorded(self) -> Pairing:
        if self._pairing is None:
            raise Refused("no record was kept of this comparison")
        return self._pairing


def compare(
    new: BotSpec,
    old: BotSpec,
    *,
    game: str | Rules = DEFAULT_GAME,
    seed: int | None = None,
    test: Sprt | PointsSprt = DEFAULT_TEST,
    max_games: int = DEFAULT_MAX_GAMES,
    stop_early: bool = True,
    conditions: Conditions = DEFAULT_CONDITIONS,
    jobs: int | None = None,
    progress: Callable[[Comparison], object] | None = None,
    keep_record: bool = False,
    checkpoint: Checkpoint | None = None,
) -> Comparison:
    """Play pairs until the test decides, or up to `max_games`. `progress` follows each pair.

    With more than two sides, copies of the old bot keep their seats while the two swap theirs.
    A run that is resumed may have another test, and another `max_games`.
    """
    if max_games < 2:
        raise InvalidInput(f"a comparison takes at least 2 games, not {max_games}")
    rules, checkpoint = rules_of(game), checkpoint or Checkpoint()
    named, seed = name_bots([new, *[old] * (rules.sides - 1)]), checkpoint.seed_for(seed)
    comparison = Comparison(named[0].name, named[1].name, rules, seed, test)
    with open_pool(named, conditions, jobs) as pool:
        pairing = Pairing(pool.infos, rules, conditions, seed, keep_record)
        setup = setup_of("compare", pool.infos, rules, conditions)
        setup["record"] = "asked for" if keep_record else "not asked for"
        with checkpoint.recording(seed, setup):
            pairs = range(1, max_games // 2 + 1)
            for pair in checkpoint.map(pool, pairing.play, pairs, PlayedPair):
                comparison.add_played(pair, pairing)
                if progress:
                    progress(comparison)
                if stop_early and comparison.verdict != "undecided":
                    break
    return comparison


def small_lead(rules: Rules) -> float:
    """Points a deal, or a game, that are worth about the 20 Elo of the default test."""
    if isinstance(rules, Ruleset):
        return rules.deal_points / 50
    if not rules.widest_lead:
        raise InvalidInput(
            f"{rules.name} has no limits to its scores, so say what lead is better with --points1"
        )
    return round(0.03 * rules.widest_lead, 9)


def _first_difference(rules: Rules, one: GameRecord, other: GameRecord) -> tuple[int | None, int]:
    """The first deal and move in which two games differ, or else the last that both have."""
    shared = (
        (deal, move, ours == theirs)
        for deal, both in enumerate(zip(one.deals, other.deals, strict=False), 1)
        for move, (ours, theirs) in enumerate(zip(*(d.each_move() for d in both), strict=False), 1)
    )
    place = (1, 1)
    for deal, move, alike in shared:
        place = deal, moves_before(rules, deal) + move
        if not alike:
            break
    return place[0] if rules.has_deals else None, place[1]
