"""A match between any bots, with no server."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from arena.errors import InvalidInput, Refused
from arena.games.registry import DEFAULT_GAME
from arena.games.rules import Rules
from arena.league import Entrant, Standing, head_to_head, standings, tally
from arena.local.match_setup import DEFAULT_CONDITIONS, new_seed, rules_of, terms_for
from arena.local.named_bots import YOU, BotInfo, BotSpec, NamedBot, name_bots
from arena.local.processes.pool import open_pool
from arena.local.results import local_result, result_of
from arena.local.seats.drivers import Ask, LoadedBot
from arena.local.seats.game import FailurePrinter, LocalGame, PlayedGame
from arena.match import Conditions, Dealing, GameRecord, Record, Terms, commitment_to


class Played:
    """A match's games so far, from the first on."""

    def __init__(self, terms: Terms, seed: int, keep_record: bool) -> None:
        self.terms = terms
        self.seed = seed
        self.dealing = Dealing.from_seed(seed, len(terms.players))
        self.games = 0
        self.forfeits = 0
        self._kept: list[GameRecord] | None = [] if keep_record else None
        self._totals: Counter[tuple[str, str]] = Counter()
        self._versus: Counter[tuple[str, str]] = Counter()

    def __repr__(self) -> str:
        wins = ", ".join(f"{line.bot} won {line.won:,}" for line in self.standings)
        return (
            f"<Played {self.games:,} games of {self.terms.rules.name}, seed {self.seed}: {wins}; "
            f"{sum(self.faults.values()):,} faults>"
        )

    @property
    def standings(self) -> list[Standing]:
        """Best first."""
        return standings([player.name for player in self.terms.players], self._totals, self._versus)

    @property
    def faults(self) -> dict[str, int]:
        """By name, in the order in which the bots were given."""
        return {each.name: self._totals[each.name, "faults"] for each in self.terms.players}

    @property
    def record(self) -> Record:
        """The games so far, as a whole match. A mirrored set that is not complete is left out."""
        if self._kept is None:
            raise Refused("no record was kept of this match")
        games = self._kept[: self.terms.cards_of(len(self._kept) + 1) - 1]
        terms = replace(self.terms, games=len(games))
        return Record(terms, commitment_to(self.dealing.secret), self.dealing, tuple(games))

    def add(self, game: GameRecord) -> None:
        entrants = (Entrant(player.name, player.version) for player in self.terms.players)
        result = local_result(entrants, [result_of(game)], game.faults())
        self._totals.update(tally(result))
        self._versus.update(head_to_head(result))
        if self._kept is not None:
            self._kept.append(game)
        self.games += 1
        self.forfeits += bool(game.forfeit)


def check_match(
    bots: Sequence[BotSpec],
    rules: Rules,
    games: int,
    conditions: Conditions,
    mirrored: bool,
    partner: str,
) -> None:
    """Refuse wrong numbers before any bot is loaded."""
    infos = (BotInfo(each.name, plays_as_told=True) for each in name_bots(bots))
    terms_for(infos, rules, games, conditions, mirrored)
    if [*bots, partner].count(YOU) > 1:
        raise InvalidInput("a person can hold only one seat")


def play(
    *bots: BotSpec,
    game: str | Rules = DEFAULT_GAME,
    games: int = 100,
    seed: int | None = None,
    mirrored: bool = False,
    conditions: Conditions = DEFAULT_CONDITIONS,
    jobs: int | None = None,
    keep_record: bool = True,
    progress: Callable[[Played], object] | None = None,
    person: Ask | None = None,
    partner: str = "",
) -> Played:
    """Play a match, one bot to a side. Faults are told on standard error.

    `progress` is called after each game. `person` answers for the bot called "you", whose pair
    `partner` completes: by default `counter` in Pinochle, and `random` in any other game.
    """
    rules, named = rules_of(game), name_bots(bots)
    check_match(bots, rules, games, conditions, mirrored, partner)
    if YOU not in bots:
        person = None
    elif rules.seats > rules.sides:
        named += (NamedBot("partner", partner or rules.default_bot),)
    with open_pool(named, conditions, jobs, person) as pool:
        for partners in pool.infos[len(bots) :]:
            partners.check_plays(rules)
        terms = terms_for(pool.infos[: len(bots)], rules, games, conditions, mirrored)
        played = Played(terms, new_seed() if seed is None else seed, keep_record)
        printer = FailurePrinter()
        for each in pool.map(partial(_play_game, terms, played.dealing), range(1, games + 1)):
            printer.tell(each.failures)
            played.add(each.record)
            if progress:
                progress(played)
    return played


def _play_game(
    terms: Terms, dealing: Dealing, bots: Sequence[LoadedBot], number: int
) -> PlayedGame:
    return LocalGame(terms, dealing, number, bots).play()
