"""A round robin of mirrored games among any number of bots, rated as a league would rate it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

from msgspec.structs import replace

from arena.errors import InvalidInput
from arena.games.registry import DEFAULT_GAME
from arena.games.rules import Rules, places_by
from arena.league import Entrant, GameResult, contests, schedule
from arena.league.evidence import Evidence, PointsEvidence
from arena.league.points import cost_of_a_forfeit
from arena.local.checkpoints import Checkpoint, setup_of
from arena.local.match_setup import DEFAULT_CONDITIONS, rules_of, terms_for
from arena.local.named_bots import BotSpec, name_bots
from arena.local.processes.pool import open_pool
from arena.local.results import local_result, result_of
from arena.local.seats.drivers import LoadedBot
from arena.local.seats.game import BotFailure, LocalGame
from arena.match import Conditions, Dealing

DEFAULT_GAMES = 100


class Rung(NamedTuple):
    """A bot's line in the ladder. Each error is half a 95% interval."""

    place: int
    bot: str
    elo: float
    """The field's mean is 1500."""
    error: float
    points: float | None
    """A deal, or a game, above the field's mean. None if the game's scores have no limits."""
    points_error: float | None
    games: int
    faults: int


class Versus(NamedTuple):
    """The games in which one bot was placed above another, level with it, and below it."""

    won: int
    drawn: int
    lost: int

    @property
    def share(self) -> float:
        return (self.won + self.drawn / 2) / sum(self)


class PlayedSet(NamedTuple):
    """The games in which the bots of a match took turns with the same cards."""

    bots: tuple[int, ...]
    games: tuple[GameResult, ...]
    faults: tuple[int, ...]


class Tournament:
    """What the games so far say of the bots."""

    def __init__(
        self, bots: Sequence[str], rules: Rules, seed: int, planned: int, by_points: bool
    ) -> None:
        self.bots, self.rules, self.seed, self.by_points = tuple(bots), rules, seed, by_points
        self.games = 0
        self.planned = planned
        """How many games there are to be in all."""
        self.faults = dict.fromkeys(bots, 0)
        self._outcomes: Counter[tuple[int, int, float]] = Counter()
        self._wins = Evidence()
        self._points = None if rules.widest_lead is None else PointsEvidence(rules=rules)

    def __repr__(self) -> str:
        ladder = ", ".join(f"{each.bot} {each.elo:.0f} ± {each.error:.0f}" for each in self.ladder)
        return (
            f"<Tournament of {self.games:,} games of {self.rules.name}, seed {self.seed}: {ladder}>"
        )

    @property
    def ladder(self) -> list[Rung]:
        """The bots that have played, best first. Bots that are level share a place."""
        from arena.league.fit import fit  # They load numpy and scipy.
        from arena.league.fit_points import fit_points

        points = fit_points(self._points, self.rules) if self._points else {}
        rungs = []
        for rated in fit(self._wins):
            name, scored = self.bots[int(rated.bot)], points.get(rated.bot)
            mean, error = (scored.mean, scored.error) if scored else (None, None)
            rungs.append(
                Rung(0, name, rated.elo, rated.error, mean, error, rated.games, self.faults[name])
            )
        places = places_by(
            [round(each.points or 0, 6) if self.by_points else round(each.elo, 1) for each in rungs]
        )
        return sorted(each._replace(place=place) for each, place in zip(rungs, places, strict=True))

    @property
    def cross_table(self) -> dict[str, dict[str, Versus]]:
        """By bot, and then by each opponent that it has met."""
        table: dict[str, dict[str, Versus]] = {bot: {} for bot in self.bots}
        for ours, theirs in sorted({key[:2] for key in self._outcomes}):
            counts = (self._outcomes[ours, theirs, score] for score in (1, 0.5, 0))
            table[self.bots[ours]][self.bots[theirs]] = Versus(*counts)
        return table

    def add(self, played: PlayedSet) -> None:
        # The fit takes an id with no space in it, and a match as its unit of chance.
        entrants = (Entrant(str(bot), version="") for bot in played.bots)
        result = local_result(entrants, played.games, played.faults)
        self._wins.add(result)
        if self._points:
            self._points.add(result)
        for contest in contests(result):
            ours, theirs = played.bots[contest.ours[0]], played.bots[contest.theirs[0]]
            self._outcomes[ours, theirs, contest.score] += 1
            self._outcomes[theirs, ours, 1 - contest.score] += 1
        for bot, faults in zip(played.bots, played.faults, strict=True):
            self.faults[self.bots[bot]] += faults
        self.games += len(played.games)


def check_tournament(bots: int, rules: Rules, games: int | None, by_points: bool) -> None:
    """Refuse wrong numbers before any bot is loaded."""
    if bots < rules.sides:
        raise InvalidInput(
            f"a tournament of {rules.name} takes at least {rules.sides} bots, not {bots}: "
            "one can be named twice"
        )
    if games is not None and (games < 1 or games % rules.sides):
        raise InvalidInput(f"mirrored games come in sets of {rules.sides}, so not {games}")
    if by_points:
        cost_of_a_forfeit(rules)


def tournament(
    *bots: BotSpec,
    game: str | Rules = DEFAULT_GAME,
    games: int | None = None,
    seed: int | None = None,
    by_points: bool = False,
    conditions: Conditions = DEFAULT_CONDITIONS,
    jobs: int | None = None,
    progress: Callable[[Tournament], object] | None = None,
    checkpoint: Checkpoint | None = None,
) -> Tournament:
    """Play a round robin, with `games` in each match: by default about 100.

    `progress` follows each mirrored set. A run that is resumed may have more games.
    """
    rules, checkpoint = rules_of(game), checkpoint or Checkpoint()
    check_tournament(len(bots), rules, games, by_points)
    games = games or ceil(DEFAULT_GAMES / rules.sides) * rules.sides
    named, seed = name_bots(bots), checkpoint.seed_for(seed)
    matches = [seats for _, seats in schedule(range(len(bots)), rules.sides, cycles=1)]
    result = Tournament([each.name for each in named], rules, seed, games * len(matches), by_points)
    plan = _Plan(matches, rules, conditions, Dealing.from_seed(seed, rules.sides))
    with open_pool(named, conditions, jobs) as pool:
        for bot in pool.infos:
            bot.check_plays(rules)
        sets = range(result.planned // rules.sides)
        with checkpoint.recording(seed, setup_of("tournament", pool.infos, rules, conditions)):
            for played in checkpoint.map(pool, plan.play, sets, PlayedSet):
                result.add(played)
                if progress:
                    progress(result)
    return result


@dataclass(frozen=True)
class _Plan:
    """The matches take turns, a set at a time, so that a run that is cut short is still fair."""

    matches: Sequence[tuple[int, ...]]
    rules: Rules
    conditions: Conditions
    dealing: Dealing

    def play(self, bots: Sequence[LoadedBot], index: int) -> tuple[PlayedSet, list[BotFailure]]:
        lap, match = divmod(index, len(self.matches))
        seats, sides = self.matches[match], self.rules.sides
        seated = [bots[each] for each in seats]
        terms = terms_for((bot.info for bot in seated), self.rules, sides, self.conditions, True)
        # The fit takes matches to be independent, so each has cards of its own.
        dealing = replace(self.dealing, secret=f"{self.dealing.secret}/{match}")
        numbers = range(lap * sides + 1, (lap + 1) * sides + 1)
        games = [LocalGame(terms, dealing, number, seated).play() for number in numbers]
        faults = zip(*(game.record.faults() for game in games), strict=True)
        results = tuple(result_of(game.record) for game in games)
        failures = [failure for game in games for failure in game.failures]
        return PlayedSet(seats, results, tuple(map(sum, faults))), failures
