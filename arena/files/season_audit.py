"""Checking a season's archive: every record, result, fixture and standing, with no arena."""

from collections import Counter
from collections.abc import Callable
from itertools import zip_longest
from os import PathLike
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import asdict, replace

from arena.errors import InvalidInput, OverLimit, about, quoted, tamed
from arena.files.records import using_the_game
from arena.files.season_archive import (
    ArchivedMatch,
    ArchiveReader,
    PublishedStandings,
    SeasonHeading,
)
from arena.files.text import shown
from arena.league import Result, Void, head_to_head, standings, tally
from arena.league.audit import Draws, Written
from arena.league.formats import History, Meeting, Report
from arena.league.from_record import as_recorded
from arena.limits import limits
from arena.match import Player, Record, Terms, settings_of, unseal, verify
from arena.names import is_printable

_STATES = ("playing", "paused", "cancelled", "finished")


class ArchiveCounts(Struct):
    """What an archive holds, counted in matches but for the last three."""

    fixtures: int = 0
    unplayed: int = 0
    walkovers: int = 0
    set_aside: int = 0
    void: int = 0
    replays: int = 0
    renamed: int = 0
    games: int = 0
    deals: int = 0
    turns: int = 0


class Audited(NamedTuple):
    heading: SeasonHeading
    found: ArchiveCounts
    report: Report
    digest: str


def audit(
    path: str | PathLike[str],
    published: str | None = None,
    progress: Callable[[int, int], object] = lambda done, fixtures: None,
) -> Audited:
    """Refused, with the file's name and the first thing that is wrong, unless all of it holds."""
    try:
        with ArchiveReader.open(path) as reader:
            heading = reader.take(SeasonHeading, "the heading")
            season = _Season(heading)
            with using_the_game(heading.rules, shown(path)):
                for number in range(1, heading.fixtures + 1):
                    match = f"{heading.id}-{number}"
                    season.add(match, reader.take(ArchivedMatch, f"match {match}"))
                    progress(number, heading.fixtures)
            stated = reader.take(PublishedStandings, "the standings").report
            _check_report(stated, season.report(), heading.names)
            # Last, since any other failure says more.
            digest = reader.unseal()
        if published is not None and digest != published:
            raise InvalidInput(
                f"its digest is {digest}, not the published {published}: "
                "it has been changed, or is another archive"
            )
    except (InvalidInput, OverLimit) as error:
        raise type(error)(f"{shown(path)}: {error}") from None
    return Audited(heading, season.found, stated, digest)


class _Season:
    """It keeps no record, and keeps results only for a format that follows them."""

    def __init__(self, heading: SeasonHeading) -> None:
        _check_heading(heading)
        self.found = ArchiveCounts()
        self._heading, self._format, self._field = heading, heading.format, heading.field
        self._entrants = set(heading.bots)
        self._opening = self._format.opening(self._field)
        self._totals: Counter[tuple[str, str]] = Counter()
        self._versus: Counter[tuple[str, str]] = Counter()
        self._written: list[Written] = []
        self._voids: list[Void] = []
        self._to_replay: dict[str, tuple[int, tuple[str, ...]]] = {}

    def add(self, match: str, played: ArchivedMatch) -> None:
        with about(f"match {match}"):
            if played.match != match:
                raise InvalidInput(f"it is missing, and {quoted(played.match)} is in its place")
            self._check_fixture(played)
            self._check_outcome(played)
        result = played.result
        self.found.fixtures += 1
        if played.void:
            self.found.void += 1
            self._voids.append(played.void)
            self._to_replay[match] = played.round, played.bots
        if self._format.follows_results:
            meeting = Meeting(match, played.round, played.bots, result is not None, result)
            self._written.append(Written(meeting, played.replays))
        elif result and not played.void:
            self._totals.update(tally(result, scored_by=self._field.scored_by))
            self._versus.update(head_to_head(result))

    def report(self) -> Report:
        heading, gone = self._heading, [bot for bot, _ in self._heading.withdrawn]
        for void in self._voids:
            if void.replay and void.match in self._to_replay:
                raise InvalidInput(f"match {void.match} was replayed, and its replay is missing")
        more = next(self._opening, None) is not None
        if self._format.follows_results:
            voids = [void.match for void in sorted(self._voids, key=lambda void: void.at)]
            draws = Draws(self._format, self._field, self._written, voids, gone, heading.qualified)
            draws.check()
            history = draws.history()
            more = more or bool(self._format.draw(self._field, history).pairings)
        else:
            table = standings(heading.bots, self._totals, self._versus)
            history = History(standings=table, withdrawn=frozenset(gone))
        if more and heading.state == "finished":
            raise InvalidInput("the season is called finished, but its format owes more matches")
        return self._format.report(self._field, history)

    def _check_fixture(self, played: ArchivedMatch) -> None:
        pairing = played.round, played.bots
        if len(played.bots) != self._field.per_match or not self._entrants.issuperset(played.bots):
            raise InvalidInput("its bots are not a match of the season's entrants")
        if due := next(self._opening, None):
            if pairing != due or played.replays:
                names = ", ".join(self._heading.names[bot] for bot in due[1])
                raise InvalidInput(f"by the format it is {names}, in round {due[0]}")
        elif played.replays:
            self.found.replays += 1
            if self._to_replay.pop(played.replays, None) != pairing:
                raise InvalidInput("it replays no void match of the same bots, seats and round")
        elif not self._format.follows_results:
            raise InvalidInput("the format has no such fixture")

    def _check_outcome(self, played: ArchivedMatch) -> None:
        result = played.result
        if played.void and (result is None or played.void.match != played.match):
            raise InvalidInput("it is voided, but has no such result")
        if result is None:
            self.found.unplayed += 1
            if played.record or self._heading.state == "finished":
                raise InvalidInput("its result is missing")
            return
        entrants = tuple(entrant.bot for entrant in result.entrants)
        if (result.match, result.season, entrants) != (played.match, self._heading.id, played.bots):
            raise InvalidInput("its result is that of another match")
        if result.set_aside:
            self.found.set_aside += 1
            if played.record or result.digest:
                raise InvalidInput("it is called set aside, but it was played")
        elif not played.record:
            raise InvalidInput("its record is missing")
        else:
            self._check_record(played, result)

    def _check_record(self, played: ArchivedMatch, result: Result) -> None:
        record, digest = unseal(bytes(played.record))
        _check_terms(record, result, self._heading)
        self.found.turns += verify(record)
        recorded = as_recorded(result, record)
        if not result.fault_kinds:  # The first release did not keep them.
            recorded = replace(recorded, fault_kinds=())
        # The first release did not mark forfeits, and only standings by points need the mark.
        unmarked = replace(recorded, games=tuple(replace(g, forfeit=False) for g in recorded.games))
        if result != recorded and (self._field.scored_by or result != unmarked):
            raise InvalidInput("its result is not what its record gives")
        if (digest != result.digest) != played.renamed:
            raise InvalidInput("its record has not the digest that was published with its result")
        deals = sum(game.deals for game in result.games)
        for bot, version in ((each.bot, each.version) for each in result.entrants if deals):
            if self._heading.frozen.get(bot, version) != version:
                raise InvalidInput(f"{self._heading.names[bot]} did not play its frozen version")
        self.found.renamed += played.renamed
        self.found.walkovers += not deals
        self.found.games += sum(bool(game.deals) for game in result.games)
        self.found.deals += deals


def _check_heading(heading: SeasonHeading) -> None:
    """What has been checked can be printed as it stands."""
    for text in (heading.id, heading.name, heading.league, *heading.names.values()):
        if not (0 < len(text) <= 100 and is_printable(text)):
            raise InvalidInput(f"{quoted(text)} is not a name")
    if heading.state not in _STATES:
        raise InvalidInput(f"{quoted(heading.state)} is not the state of a season")
    bots = (*heading.bots, heading.house) if heading.house else heading.bots
    if sorted(bots) != sorted(heading.names) or len(set(heading.names.values())) != len(bots):
        raise InvalidInput("its bots have not one name each")
    if not {*heading.qualified, *dict(heading.withdrawn)} <= set(heading.bots):
        raise InvalidInput("a bot that withdrew or qualified is no entrant")
    heading.format.check(heading.field)
    fixtures, most = max(heading.fixtures, heading.format.most(heading.field)), limits().fixtures
    if fixtures > most:
        raise OverLimit(f"its season is over the limit of {most:,} fixtures (ARENA_MAX_FIXTURES)")


def _check_terms(record: Record, result: Result, heading: SeasonHeading) -> None:
    players = [Player(heading.names[each.bot], each.version) for each in result.entrants]
    if heading.house:
        players.append(Player(heading.names[heading.house], record.terms.players[-1].version))
    agreed = Terms(
        result.match,
        players=tuple(players),
        games=heading.games,
        league=heading.league,
        season=heading.name,
        **settings_of(heading),
    )
    for name, value in asdict(agreed).items():
        if getattr(record.terms, name) != value:
            raise InvalidInput(f"its record and the season differ in `{name}`")


def _check_report(stated: Report, ours: Report, names: dict[str, str]) -> None:
    for line, (theirs, true) in enumerate(zip_longest(stated.standings, ours.standings), 1):
        if true is None:
            raise InvalidInput("the standings have more lines than the season has entrants")
        if theirs is None or theirs.bot != true.bot:
            raise InvalidInput(f"line {line} of the standings should be {names[true.bot]}")
        for column, value in asdict(true).items():
            if (found := getattr(theirs, column)) != value:
                raise InvalidInput(
                    f"the standings give {names[true.bot]} `{column}` of {tamed(str(found))}, "
                    f"but the results give {value}"
                )
    if stated.stages != ours.stages:
        raise InvalidInput("the groups, byes or bracket are not what the results give")
