"""An assignment's marks. None is stored: they follow from the uploads, the teams and the games."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from statistics import fmean
from typing import NamedTuple, Self

from msgspec.structs import replace

from arena.errors import quoted
from arena.league import Result
from arena.league.marking import Assessment, days_late, games_to_add
from arena.match import settings_of
from arena.service.people.roster_plan import main_bot
from arena.service.season.entrants import RETIRED, entry_by
from arena.service.season.history import ledger
from arena.service.season.new_season import ALLOWANCE_MS
from arena.store import Assignment, Bot, Season, Store, Upload
from arena.store.courses import Baseline
from arena.store.roster import Person
from arena.store.values import SeasonEntry
from arena.units import DAY_SECONDS
from arena.v1.assignments_pb2 import BaselineMark, MarkState, StudentMark
from arena.wire.choices import choice_to_wire

_GAMES_IN_A_MATCH = 20
_MOST_ROUNDS = 20
"""Twice what the most games need. Only matches that never count could use them up."""
_MOVED = "they have changed team since the deadline, and can no longer submit to this bot"


@dataclass
class Played:
    """One upload's games against one baseline."""

    sets: list[float] = field(default_factory=list)
    """Its share of wins in each set of games in which it held every side once."""
    matches: list[str] = field(default_factory=list)
    forfeits_won: int = 0
    """The games that the baseline forfeited."""
    rounds: int = 0
    playing: bool = False

    def count(self, result: Result, bot: str, games_in_a_set: int) -> None:
        games, ours = result.games, result.index_of(bot)
        shares = [fmean(g.outcome(ours, other) for other in g.opponents(ours)) for g in games]
        starts = range(0, len(shares), games_in_a_set)
        self.sets += [fmean(shares[at : at + games_in_a_set]) for at in starts]
        self.forfeits_won += sum(game.forfeit and not game.forfeited_by(ours) for game in games)
        self.matches.append(result.match)


class MarkedVersion(NamedTuple):
    """An upload that is to be marked."""

    entry: SeasonEntry
    days_late: int
    sender: str
    due: bool
    """Whether no other can take its place now."""


class Work(NamedTuple):
    """What one team has handed in."""

    bot: Bot
    deadline: float
    versions: list[MarkedVersion]
    """The last in time and the last that is late, if any. The one that earns more counts."""
    note: str
    """Why there is none, if there is none."""
    on_trial: bool
    """Whether an upload that could count is on trial."""
    closed: bool
    """Whether even a late upload would now be too late."""


class Need(NamedTuple):
    bot: str
    entry: SeasonEntry
    baseline: Baseline
    games: int


@dataclass
class MarkBook:
    assignment: Assignment
    terms: Season
    """A draft of a season, with what all its rounds of marking have in common."""
    people: list[Person]
    names: dict[str, str]
    with_games: bool
    """Without them it tells what was handed in, and no figure."""
    work: dict[str, Work] = field(default_factory=dict)
    """By owner."""
    rounds: int = 0
    played: defaultdict[tuple[str, str, str, str], Played] = field(
        default_factory=lambda: defaultdict(Played)
    )
    """By the bot and its upload, and the baseline's first bot and its upload."""

    @classmethod
    async def read(
        cls,
        store: Store,
        assignment: Assignment,
        only: str | None = None,
        *,
        with_games: bool = True,
    ) -> Self:
        """For everybody, or `only` the person with that id."""
        everybody = await store.roster.of_course(assignment.course)
        deadlines: dict[str, float] = {}
        for person in everybody:
            owner = assignment.team_of(person).owner
            deadlines[owner] = max(deadlines.get(owner, 0), assignment.deadline_of(person))
        people = [
            person
            for person in everybody
            if only in (None, person.id)
            and (assignment.team_of(person).owner or not person.dropped)
        ]
        names = {person.id: person.name for person in everybody}
        book = cls(assignment, await _terms(store, assignment), people, names, with_games)
        owners = {assignment.team_of(person).owner for person in people} - {""}
        await book._read_work(store, {owner: deadlines[owner] for owner in owners})
        if with_games:
            await book._read_rounds(store)
        return book

    @property
    def now(self) -> float:
        """When it was read."""
        return self.terms.created

    @property
    def games_in_a_cycle(self) -> int:
        """A bot plays one match for each of its opponents' seats."""
        return self.terms.games * (self.terms.entrants_in_a_match - 1)

    def needs(self) -> Iterator[Need]:
        """The games that are to be played next."""
        for work in self.work.values():
            if work.bot.retired or work.bot.id in self.assignment.withdrawn:
                continue
            for version in work.versions:
                for baseline in self.assignment.baselines if version.due else ():
                    played, _, games = self._progress(work.bot, version, baseline)
                    if games and not played.playing and played.rounds < _MOST_ROUNDS:
                        yield Need(work.bot.id, version.entry, baseline, games)

    def mark_of(self, person: Person) -> StudentMark:
        team = self.assignment.team_of(person)
        if work := self.work.get(team.owner):
            mark = self._mark(work)
            if person.owner != team.owner and mark.state == MarkState.MARK_STATE_OPEN:
                mark.note = "; ".join(filter(None, [mark.note, _MOVED]))
        else:
            mark = StudentMark(
                deadline=self.assignment.deadline_of(person),
                state=MarkState.MARK_STATE_MISSING,
                note="they joined after the deadline, and have no extension",
            )
        mark.name, mark.email, mark.student_id = person.name, person.email, person.student_id
        mark.section, mark.team = person.section, team.team
        return mark

    def _mark(self, work: Work) -> StudentMark:
        mark = StudentMark(bot=work.bot.name, deadline=work.deadline, note=work.note)
        judged = [self._judged(work.bot, version) for version in work.versions]
        if judged:
            mark.MergeFrom(max(judged, key=lambda each: each.points))
        if reason := self.assignment.withdrawn.get(work.bot.id):
            state, mark.note = "withdrawn", reason
        elif work.on_trial:
            state = "on_trial"
        elif not all(version.due for version in work.versions):
            state = "open"
        elif not judged:
            state = "missing" if work.closed else "open"
        elif not self.with_games:
            state = "unreleased"
        elif all(each.state == MarkState.MARK_STATE_MARKED for each in judged):
            state = "marked"
        else:
            state = "withdrawn" if work.bot.retired else "playing"
        mark.state = choice_to_wire(MarkState, state)
        if self.with_games and state in ("marked", "missing"):
            mark.percent = round(100 * mark.points / self.assignment.out_of, 2)
            mark.points = round(mark.points, 2)
        else:
            mark.ClearField("points")
        return mark

    def _judged(self, bot: Bot, version: MarkedVersion) -> StudentMark:
        mark = StudentMark(
            version=version.entry.label,
            submitted=version.entry.submitted,
            sent_by=self.names.get(version.sender, ""),
            days_late=version.days_late,
            state=MarkState.MARK_STATE_MARKED,
        )
        for baseline in self.assignment.baselines if self.with_games else ():
            played, verdict, to_play = self._progress(bot, version, baseline)
            if unfinished := bool(to_play or played.playing):
                mark.state = MarkState.MARK_STATE_PLAYING
            games = len(played.sets) * self.terms.rules.sides
            if played.forfeits_won:
                name, lost = quoted(baseline.name), played.forfeits_won
                mark.note = f"the baseline {name} forfeited {lost:,} of {games:,} games"
            if to_play and played.rounds >= _MOST_ROUNDS:
                mark.note = "its matches keep being void or set aside: replay them"
            mark.baselines.append(
                BaselineMark(
                    baseline=baseline.name,
                    games=games,
                    percent=round(verdict.percent, 2),
                    low=round(verdict.low, 1),
                    high=round(verdict.high, 1),
                    points=verdict.points,
                    near_boundary=not (verdict.sure or baseline.scheme.scale or unfinished),
                    matches=played.matches,
                )
            )
        kept = max(1 - version.days_late * self.assignment.late_penalty / 100, 0)
        mark.points = kept * sum(each.points for each in mark.baselines)
        return mark

    def _progress(
        self, bot: Bot, version: MarkedVersion, baseline: Baseline
    ) -> tuple[Played, Assessment, int]:
        """The games so far, what they earn, and how many more are to be played."""
        played = self.played[bot.id, version.entry.hash, baseline.bots[0], baseline.hash]
        verdict = baseline.scheme.judge(played.sets)
        games = len(played.sets) * self.terms.rules.sides
        more = games_to_add(games, self.games_in_a_cycle, self.assignment.max_games)
        return played, verdict, 0 if verdict.sure else more

    async def _read_work(self, store: Store, deadlines: Mapping[str, float]) -> None:
        window = self.assignment.late_days * DAY_SECONDS
        owned = {owner: await store.bots.of_owner(owner) for owner in sorted(deadlines, key=int)}
        uploads = await store.uploads.versions_of_many([bot.id for bot in chain(*owned.values())])
        times = {time + days for time in deadlines.values() for days in (0, window)}
        # An upload that came in time may still be being unpacked.
        passed = {t for t in times if self.now > t and not await store.arrivals.count(t)}
        for owner, bots in owned.items():
            bot = _bot_to_mark(bots, uploads, deadlines[owner], window)
            self.work[owner] = self._work(bot, uploads[bot.id], deadlines[owner], window, passed)

    def _work(
        self, bot: Bot, uploads: list[Upload], deadline: float, window: float, passed: set[float]
    ) -> Work:
        senders = {upload.hash: upload.sender for upload in uploads}
        versions: dict[str, MarkedVersion] = {}
        trials = False
        for closes in (deadline, deadline + window):
            entry, on_trial = entry_by(self.terms, bot, uploads, closes)
            trials |= on_trial
            if entry.submitted is not None and entry.left_out in ("", RETIRED):
                late, due = days_late(entry.submitted, deadline), closes in passed and not on_trial
                version = MarkedVersion(entry, late, senders[entry.hash], due)
                versions.setdefault(entry.hash, version)
        note = entry.left_out if not versions or bot.retired else ""
        closed = deadline + window in passed
        return Work(bot, deadline, list(versions.values()), note, trials, closed)

    async def _read_rounds(self, store: Store) -> None:
        bots = {work.bot.id for work in self.work.values()}
        seasons, open = await store.seasons.of_league(self.assignment.marking_league)
        self.rounds = len(seasons)
        for season in seasons:
            if not (students := bots.intersection(season.challengers)):
                continue
            baseline = season.bots[len(season.challengers)]
            against = baseline, season.entries[baseline].hash
            own = {bot: self.played[(bot, season.entries[bot].hash, *against)] for bot in students}
            for played in own.values():
                played.rounds += 1
                played.playing |= season.id in open
            async for fixture, result, void in ledger(store, season, students):
                # An upload is absent only by the staff's doing, so a walkover says nothing of it.
                if result and not void and result.played_out:
                    for bot in students.intersection(fixture.bots):
                        own[bot].count(result, bot, season.rules.sides)


def _bot_to_mark(
    bots: Sequence[Bot], uploads: Mapping[str, Sequence[Upload]], deadline: float, window: float
) -> Bot:
    """A team whose bot is retired can make another, which must not displace work handed in."""
    for closes in (deadline, deadline + window):
        if sent := [bot for bot in bots if any(u.received <= closes for u in uploads[bot.id])]:
            return main_bot(sent)
    return main_bot(bots)


async def _terms(store: Store, assignment: Assignment) -> Season:
    # The practice league's, so that a change of its clock holds for the marking too.
    league = await store.leagues.get(assignment.league)
    sides, opponents = league.rules.sides, league.entrants_in_a_match - 1
    games = min(_GAMES_IN_A_MATCH + -_GAMES_IN_A_MATCH % sides, assignment.max_games // opponents)
    terms = Season(
        "", "", "", games - games % sides, ALLOWANCE_MS, await store.now(), **settings_of(league)
    )
    return replace(terms, house=league.house, uploads_only=True, deadline=assignment.deadline)
