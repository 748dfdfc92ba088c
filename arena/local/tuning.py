"""Finding a bot's best parameters by play, and then what they gain on fresh cards."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from math import isqrt
from typing import TYPE_CHECKING

from arena.errors import InvalidInput, Refused, quoted
from arena.games.registry import DEFAULT_GAME
from arena.games.rules import Rules
from arena.league import Z_95, PairSums
from arena.local.checkpoints import Checkpoint, setup_of
from arena.local.match_setup import DEFAULT_CONDITIONS, points_text, rules_of
from arena.local.named_bots import BotInfo, BotSpec, name_bots
from arena.local.pairs import Half, Pairing, PlayedPair
from arena.local.processes.pool import open_pool
from arena.local.seats.drivers import LoadedBot
from arena.local.seats.game import BotFailure
from arena.local.seats.loading import LoadedBots
from arena.match import Conditions
from arena.sdk.loader import with_parameters
from arena.sdk.parameters import join_parameters

if TYPE_CHECKING:
    from arena.local.optimiser import Range, Values

Bounds = Mapping[str, tuple[float, float]]
"""The lowest and the highest value to try, by the parameter's name."""

DEFAULT_GAMES = 4_000
FEWEST_GAMES = 20
_SHARE_TO_CHECK = 0.2
_LARGEST_BOUND = 1e15
_BOT, _OPPONENT, _FIRST_CANDIDATE = 0, 1, 2
"""Their places among the bots that are loaded."""


@dataclass
class Tuning:
    """What has been found so far."""

    bot: str
    opponent: str
    rules: Rules
    seed: int
    planned: int
    """How many games there are to be in all."""
    best: "Values"
    games: int = 0
    faults: Counter[str] = field(default_factory=Counter)
    check: PairSums = field(default_factory=PairSums)
    """The games of the bot with `best` against the bot as it was. They come last."""

    def __repr__(self) -> str:
        gain = "not checked"
        if self.gain:
            gain = f"gains {points_text(self.rules, *self.gain)} points a {self.rules.scoring_unit}"
        return (
            f"<Tuning of {self.bot} against {self.opponent}: {self.best} {gain}, "
            f"{self.games:,} games of {self.rules.name}, seed {self.seed}>"
        )

    @property
    def gain(self) -> tuple[float, float] | None:
        """Points a deal over the untuned bot, and half the 95% interval; None before the check."""
        from scipy.special import stdtrit

        if (error := self.check.error) is None:
            return None
        # A short run has a check of only a few pairs, which show their own scatter poorly.
        return self.check.mean, error * float(stdtrit(self.check.pairs - 1, 0.975)) / Z_95


def check_tuning(vary: Bounds, games: int) -> None:
    """Refuse wrong numbers before any bot is loaded."""
    if not vary:
        raise InvalidInput("name at least one parameter to vary")
    for name, (low, high) in vary.items():
        if not -_LARGEST_BOUND <= low < high <= _LARGEST_BOUND:
            raise InvalidInput(
                f"{quoted(name)} must run from a lower number to a higher one, "
                f"within ±{_LARGEST_BOUND:g}, and not from {low} to {high}"
            )
    if games < FEWEST_GAMES:
        raise InvalidInput(f"tuning takes at least {FEWEST_GAMES} games, not {games}")


def tune(
    bot: BotSpec,
    opponent: BotSpec,
    vary: Bounds,
    *,
    game: str | Rules = DEFAULT_GAME,
    games: int = DEFAULT_GAMES,
    seed: int | None = None,
    conditions: Conditions = DEFAULT_CONDITIONS,
    jobs: int | None = None,
    progress: Callable[[Tuning], object] | None = None,
    checkpoint: Checkpoint | None = None,
) -> Tuning:
    """Find the values that score most points a deal against the opponent, and check them.

    `games` includes the check. A parameter takes whole numbers if its class attribute is an `int`,
    or for a program if both its bounds are. `progress` follows each pair of games.
    """
    check_tuning(vary, games)
    from arena.local import optimiser  # It loads numpy and scipy.

    rules, checkpoint = rules_of(game), checkpoint or Checkpoint()
    seed = checkpoint.seed_for(seed)
    # Loading both ends shows at once any name or value that the bot does not take.
    ends = [_varied(bot, {name: vary[name][end] for name in vary}) for end in (0, 1)]
    with open_pool(name_bots([bot, opponent, *ends]), conditions, jobs) as pool:
        infos = pool.infos[:_FIRST_CANDIDATE]
    for info in infos:
        info.check_plays(rules)
    ranges = _ranges(vary, infos[_BOT])

    pairs = games // 2
    to_search = pairs - round(pairs * _SHARE_TO_CHECK)
    population, generations = _shape(to_search)
    search = optimiser.Optimiser(ranges, population, seed)
    tuning = Tuning(infos[_BOT].name, infos[_OPPONENT].name, rules, seed, 2 * pairs, search.best)
    tryouts = _Tryouts((bot, opponent), infos, tuning, conditions, jobs, checkpoint)
    setup = setup_of("tune", infos, rules, conditions) | {
        "list of ranges": " ".join(f"{name}={r.low}:{r.high}" for name, r in ranges.items()),
        "number of games": str(tuning.planned),
        "optimiser": optimiser.NAME,
    }

    def play(candidates: Sequence["Values"], rival: int, sums: list[PairSums], most: int) -> None:
        for candidate, (one, other) in tryouts.play(candidates, rival, most // len(candidates)):
            sums[candidate].add((one.lead, other.lead), one.deals + other.deals)
            if progress:
                progress(tuning)

    with checkpoint.recording(seed, setup):
        for left in range(generations, 0, -1):
            asked = search.ask()
            distinct = [each for at, each in enumerate(asked) if asked.index(each) == at]
            sums = [PairSums() for _ in distinct]
            if len(distinct) > 1:
                play(distinct, _OPPONENT, sums, (to_search - tuning.games // 2) // left)
            search.tell([sums[distinct.index(each)].mean for each in asked])
            tuning.best = search.best
        play([tuning.best], _BOT, [tuning.check], pairs - tuning.games // 2)
    return tuning


@dataclass
class _Tryouts:
    """Plays candidates. Each is loaded by its name, so it is the bot that this name will give."""

    bots: tuple[BotSpec, BotSpec]
    infos: Sequence[BotInfo]
    tuning: Tuning
    conditions: Conditions
    jobs: int | None
    checkpoint: Checkpoint

    def play(
        self, candidates: Sequence["Values"], rival: int, pairs: int
    ) -> Iterator[tuple[int, tuple[Half, Half]]]:
        """So many pairs for each, on cards that they share and that no earlier tryout has had."""
        tuning, varied = self.tuning, [_varied(self.bots[_BOT], each) for each in candidates]
        others = [self.bots[rival]] * (tuning.rules.sides - 2)
        named = name_bots([*self.bots, *varied, *others])
        own = range(_FIRST_CANDIDATE, _FIRST_CANDIDATE + len(varied))
        tables = [(each, rival, *range(own.stop, len(named))) for each in own]
        first = tuning.games // 2 + 1
        items = list(product(range(len(tables)), range(first, first + pairs)))
        # A resumed run loads no bots for the games that it has already.
        saved = self.checkpoint.holds(len(items))
        opening = (
            nullcontext(LoadedBots([])) if saved else open_pool(named, self.conditions, self.jobs)
        )
        with opening as pool:
            for before, now in zip(self.infos, pool.infos, strict=False):
                if before.version != now.version:
                    raise Refused(f"{before.name} was changed during the run: tune a copy of it")
            names = [tuning.bot, tuning.opponent] + [tuning.bot] * len(varied)
            names += [names[rival]] * len(others)
            task = partial(_play_pair, tables, names, tuning.rules, self.conditions, tuning.seed)
            played = self.checkpoint.map(pool, task, items, PlayedPair)
            for (candidate, _), pair in zip(items, played, strict=True):
                tuning.games += 2
                tuning.faults.update(pair.faults)
                yield candidate, pair.halves


def _play_pair(
    tables: Sequence[Sequence[int]],
    names: Sequence[str],
    rules: Rules,
    conditions: Conditions,
    seed: int,
    bots: Sequence[LoadedBot],
    item: tuple[int, int],
) -> tuple[PlayedPair, list[BotFailure]]:
    """All candidates play under the bot's own name, so a fault that they share is told once."""
    table, pair = tables[item[0]], item[1]
    infos = [replace(bots[each].info, name=names[each]) for each in table]
    return Pairing(infos, rules, conditions, seed).play([bots[each] for each in table], pair)


def _varied(bot: BotSpec, values: Mapping[str, float]) -> BotSpec:
    if not isinstance(bot, str):
        return with_parameters(bot, values)
    if bot.startswith("exec:"):
        raise InvalidInput("an exec: program takes no parameters, so it cannot be tuned")
    return join_parameters(bot, values)


def _ranges(vary: Bounds, bot: BotInfo) -> dict[str, "Range"]:
    from arena.local.optimiser import Range

    # As the loader reads a name: in any case, unless that leaves a doubt.
    kinds = {name.lower(): kind for name, kind in bot.numbers} | dict(bot.numbers)
    ranges = {}
    for name, (low, high) in vary.items():
        kind = kinds.get(name) or kinds.get(name.lower()) or type(low + high)
        ranges[name] = Range(low, high, whole=kind is int)
    return ranges


def _shape(pairs: int) -> tuple[int, int]:
    """The candidates of a generation, and the generations, for a search of so many pairs.

    Under noise, many candidates with few games each do better than few with many.
    """
    population = min(max(isqrt(pairs) // 2 * 2, 4), 16)
    return population, min(max(isqrt(pairs) // 4, 12), pairs // population)
