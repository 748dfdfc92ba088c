"""An assignment's marks. None is stored: they follow from the uploads, the teams and the games."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple, Self

from msgspec.structs import replace

from arena.league import Result
from arena.league.marking import DAY_SECONDS, Verdict, days_late, games_to_add
from arena.match import settings_of
from arena.service.people.roster_plan import main_bot
from arena.service.season.entrants import RETIRED, entry_by
from arena.service.season.history import ledger
from arena.service.season.new_season import ALLOWANCE_MS
from arena.store import Assignment, Bot, Season, Store, Upload
from arena.store.courses import Baseline
from arena.store.roster import Person
from arena.store.uploads import LABEL_LENGTH
from arena.store.values import SeasonEntry
from arena.v1.assignments_pb2 import BaselineMark, MarkState, StudentMark
from arena.wire.choices import choice_to_wire

_GAMES_IN_A_MATCH = 20
_MOST_ROUNDS = 20
"""Twice what the most games need. Only matches that never count could use them up."""


@dataclass
class Played:
    """One upload's games against one baseline."""

    sets: list[float] = field(default_factory=list)
    """Its share of wins in each set of games in which it held every side once."""
    matches: list[str] = field(default_factory=list)
    rounds: int = 0
    playing: bool = False


class Version(NamedTuple):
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
    versions: list[Version]
    """The last in time and the last that is late, if any. The one that earns more counts."""
    note: str
    """Why there is none, if there is none."""
    on_trial: bool
    """Whether an upload that could count is."""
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
    """What all its rounds of marking have in common."""
    people: list[Person]
    names: dict[str, str]
    work: dict[str, Work] = field(default_factory=dict)
    """By owner."""
    rounds: int = 0
    played: defaultdict[tuple[str, str, str], Played] = field(
        default_factory=lambda: defaultdict(Played)
    )
    """By bot, upload and the baseline's first bot."""

    @classmethod
    async def read(cls, store: Store, assignment: Assignment, only: str | None = None) -> Self:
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
        book = cls(assignment, await _terms(store, assignment), people, names)
        owners = {assignment.team_of(person).owner for person in people} - {""}
        await book._read_work(store, {owner: deadlines[owner] for owner in owners})
        await book._read_rounds(store)
        return book

    @property
    def games_in_a_cycle(self) -> int:
        """A bot plays one match for each of its opponents' seats."""
        return self.terms.games * (self.terms.entrants_in_a_match - 1)

    def needs(self) -> Iterator[Need]:
        """The games that are to be played next."""
        for work in self.work.values():
            for version in work.versions if work.bot.id not in self.assignment.withdrawn else ():
                for baseline in self.assignment.baselines if version.due else ():
                    played, _, games = self._standing(work.bot, version, baseline)
                    if games and not played.playing and played.rounds < _MOST_ROUNDS:
                        yield Need(work.bot.id, version.entry, baseline, games)

    def mark_of(self, person: Person, *, in_full: bool = True) -> StudentMark:
        team = self.assignment.team_of(person)
        if work := self.work.get(team.owner):
            mark = self._mark(work, in_full)
        else:
            mark = StudentMark(
                deadline=self.assignment.deadline_of(person), state=_state("missing")
            )
            mark.note = "they joined after the deadline, and have no extension"
        mark.name, mark.email, mark.student_id = person.name, person.email, person.student_id
        mark.section, mark.team = person.section, team.team
        return mark

    def _mark(self, work: Work, in_full: bool) -> StudentMark:
        mark = StudentMark(bot=work.bot.name, deadline=work.deadline, note=work.note)
        judged = [self._judged(work.bot, version, in_full) for version in work.versions]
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
        elif not in_full:
            state = "unreleased"
        else:
            state = (
                "marked" if all(each.state == _state("marked") for each in judged) else "playing"
            )
        mark.state = _state(state)
        if in_full and state in ("marked", "missing"):
            mark.percent = round(100 * mark.points / self.assignment.out_of, 2)
            mark.points = round(mark.points, 2)
        else:
            mark.ClearField("points")
        return mark

    def _judged(self, bot: Bot, version: Version, in_full: bool) -> StudentMark:
        mark = StudentMark(
            version=version.entry.hash[:LABEL_LENGTH],
            submitted=version.entry.submitted,
            sent_by=self.names.get(version.sender, ""),
            days_late=version.days_late,
            state=_state("marked"),
        )
        for baseline in self.assignment.baselines if in_full else ():
            played, verdict, to_play = self._standing(bot, version, baseline)
            if unfinished := bool(to_play or played.playing):
                mark.state = _state("playing")
            if to_play and played.rounds >= _MOST_ROUNDS:
                mark.note = "its matches keep being void or set aside: replay them"
            mark.baselines.append(
                BaselineMark(
                    baseline=baseline.name,
                    games=len(played.sets) * self.terms.rules.sides,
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

    def _standing(
        self, bot: Bot, version: Version, baseline: Baseline
    ) -> tuple[Played, Verdict, int]:
        """With how many more games are to be played."""
        played = self.played[bot.id, version.entry.hash, baseline.bots[0]]
        verdict, games = (
            baseline.scheme.judge(played.sets),
            len(played.sets) * self.terms.rules.sides,
        )
        more = games_to_add(games, self.games_in_a_cycle, self.assignment.most_games)
        return played, verdict, 0 if verdict.sure or bot.retired else more

    async def _read_work(self, store: Store, deadlines: Mapping[str, float]) -> None:
        window = self.assignment.late_days * DAY_SECONDS
        bots = {
            owner: main_bot(await store.bots.of_owner(owner))
            for owner in sorted(deadlines, key=int)
        }
        uploads = await store.uploads.versions_of_many([bot.id for bot in bots.values()])
        times = {time + days for time in deadlines.values() for days in (0, window)}
        # An upload that came in time may still be being unpacked.
        now = self.terms.created
        passed = {t for t in times if now > t and not await store.uploads.arrivals.count(t)}
        for owner, bot in bots.items():
            self.work[owner] = self._work(bot, uploads[bot.id], deadlines[owner], window, passed)

    def _work(
        self, bot: Bot, uploads: list[Upload], deadline: float, window: float, passed: set[float]
    ) -> Work:
        versions, senders, trials = dict[str, Version](), {u.hash: u.sender for u in uploads}, False
        for closes in (deadline, deadline + window):
            entry, on_trial = entry_by(self.terms, bot, uploads, closes)
            trials |= on_trial
            if entry.submitted is not None and entry.left_out in ("", RETIRED):
                late, due = days_late(entry.submitted, deadline), closes in passed and not on_trial
                versions.setdefault(entry.hash, Version(entry, late, senders[entry.hash], due))
        note = entry.left_out if not versions or bot.retired else ""
        return Work(bot, deadline, list(versions.values()), note, trials, closes in passed)

    async def _read_rounds(self, store: Store) -> None:
        bots = {work.bot.id: work.bot for work in self.work.values()}
        seasons, open = await store.seasons.of_league(self.assignment.marking_league)
        self.rounds = len(seasons)
        for season in seasons:
            if not (students := bots.keys() & season.challengers):
                continue
            baseline = season.bots[len(season.challengers)]
            own = {bot: self.played[bot, season.entries[bot].hash, baseline] for bot in students}
            for played in own.values():
                played.rounds += 1
                played.playing |= season.id in open
            async for fixture, result, void in ledger(store, season):
                for bot in students.intersection(fixture.bots):
                    # The walkovers of a bot that staff have retired say nothing of its play.
                    if (
                        result
                        and result.games
                        and not void
                        and (result.dealt or not bots[bot].retired)
                    ):
                        own[bot].sets += _sets(result, bot, season.rules.sides)
                        own[bot].matches.append(fixture.match)


async def _terms(store: Store, assignment: Assignment) -> Season:
    # The practice league's, so that a change of its clock holds for the marking too.
    league = await store.leagues.get(assignment.league)
    sides, opponents = league.rules.sides, league.entrants_in_a_match - 1
    games = min(_GAMES_IN_A_MATCH + -_GAMES_IN_A_MATCH % sides, assignment.most_games // opponents)
    terms = Season(
        "", "", "", games - games % sides, ALLOWANCE_MS, await store.now(), **settings_of(league)
    )
    return replace(terms, house=league.house, uploads_only=True, deadline=assignment.deadline)


def _sets(result: Result, bot: str, size: int) -> list[float]:
    ours = [each.bot for each in result.entrants].index(bot)
    scores = [fmean(g.outcome(ours, other) for other in g.opponents(ours)) for g in result.games]
    return [fmean(scores[at : at + size]) for at in range(0, len(scores), size)]


def _state(word: str) -> "MarkState.ValueType":
    state: MarkState.ValueType = choice_to_wire(MarkState, word)
    return state
