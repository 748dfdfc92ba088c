"""What each person's bot did in a season. Real wins count: luck is never taken out of a grade."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from arena.errors import Refused, quoted
from arena.league import Result, head_to_head
from arena.league.standings import WIN, whole_win
from arena.service.exporting.sources import Participation, participations
from arena.service.people.roster_plan import by_owner, main_bot
from arena.service.season.history import ledger
from arena.store import Bot, League, Season, Store
from arena.store.roster import Census, Person
from arena.v1.exports_pb2 import Grade


@dataclass
class _Sums:
    voided: Counter[str] = field(default_factory=Counter)
    set_aside: Counter[str] = field(default_factory=Counter)
    games: Counter[tuple[str, str]] = field(default_factory=Counter)
    quarters: Counter[tuple[str, str]] = field(default_factory=Counter)
    """The score, in quarters of a game. It and `games` are by bot and baseline."""

    def count(self, result: Result, baselines: Collection[str]) -> None:
        bots, taken = [entrant.bot for entrant in result.entrants], head_to_head(result)
        for ours, bot in enumerate(bots):
            met = [bots[other] for game in result.games for other in game.opponents(ours)]
            for baseline in set(met).intersection(baselines):
                self.games[bot, baseline] += met.count(baseline)
                # The standings share a game's point among the opponents, and here each is whole.
                opponents = len(met) // len(result.games)
                quarters = taken[bot, baseline] * opponents * WIN // whole_win(opponents)
                self.quarters[bot, baseline] += quarters


async def grades(store: Store, name: str, baseline_names: Sequence[str]) -> list[Grade]:
    season = await store.seasons.named(name)
    baselines = {bot.id: bot.name for bot in await store.bots.named_many(baseline_names)}
    found = await participations(store, season)
    for id, baseline in baselines.items():
        if why := _not_playing(season, id, found.get(id)):
            raise Refused(
                f"{quoted(baseline)} cannot be a baseline, since it does not play in "
                f"{quoted(season.name)}: {why}"
            )
    sums, graded = await _sums(store, season, baselines), []
    league, census = await store.leagues.get(season.league), await store.roster.census()
    entered = set(await store.leagues.entrants(league))
    for person, bot in _people(census, season, league, entered, found, baselines):
        grade = _grade(season, bot, found.get(bot.id), sums)
        grade.name, grade.email, grade.student_id = person.name, person.email, person.student_id
        grade.section, grade.team = person.section, person.team
        for id, baseline in baselines.items():
            against = grade.baselines.add(baseline=baseline)
            if bot.id not in season.withdrawn:
                against.games = sums.games[bot.id, id]
                against.score = sums.quarters[bot.id, id] / WIN
        graded.append(grade)
    return graded


def _not_playing(season: Season, bot: str, part: Participation | None) -> str:
    if bot in season.bots:
        return ""
    if bot == season.house:
        return "it is the house's bot, which is nobody's opponent"
    if bot in season.withdrawn:
        return "it was withdrawn"
    return part.left_out if part else "it is not an entrant"


async def _sums(store: Store, season: Season, baselines: Collection[str]) -> _Sums:
    sums, replayed = _Sums(), await store.seasons.replays(season.id)
    async for fixture, result, void in ledger(store, season):
        if void:
            sums.voided.update(() if fixture.match in replayed else fixture.bots)
        elif result and result.set_aside:
            sums.set_aside.update(fixture.bots)
        elif result and any(bot in baselines for bot in fixture.bots):
            sums.count(result, baselines)
    return sums


def _people(
    census: Census,
    season: Season,
    league: League,
    entered: Collection[str],
    expected: Collection[str],
    baselines: Collection[str],
) -> Iterator[tuple[Person, Bot]]:
    """Students, then other owners: each with their bots in the season, or else in its league."""
    owned = by_owner(census.bots)
    taking_part = by_owner([bot for bot in census.bots if bot.id in expected])
    in_league = by_owner([bot for bot in census.bots if bot.id in entered])
    listed = {owner for person in census.people for owner in person.owners}
    others = [each for each in census.owners if each.id not in listed and not each.erased]
    for person in (
        *census.people,
        *(Person("", each.name, owner=each.id, course="") for each in others),
    ):
        if not (team := person.at(season.teams_at)).owner:
            continue
        person = replace(person, team=team.team)
        if bots := taking_part.get(team.owner):
            yield from ((person, bot) for bot in bots)
        elif person.joined <= season.teams_at and (
            team.owner in in_league or (league.course and person.course == league.course)
        ):
            yield person, main_bot(in_league.get(team.owner) or owned[team.owner])
    # An organiser who has no owners has registered the entrants' bots for them.
    if not any(taking_part.get(owner.id) for owner in census.owners):
        for bot in census.bots:
            if bot.id in expected and bot.id not in baselines:
                yield Person("", ""), bot


def _grade(season: Season, bot: Bot, part: Participation | None, sums: _Sums) -> Grade:
    if part is None:
        return Grade(bot=bot.name, note="it was not entered")
    withdrawn = season.withdrawn.get(bot.id)
    return Grade(
        bot=bot.name,
        versions=[version.label for version in part.versions],
        submitted=part.versions[-1].submitted if part.versions else None,
        note=f"withdrawn: {withdrawn}" if withdrawn else part.left_out,
        voided=sums.voided[bot.id],
        set_aside=sums.set_aside[bot.id],
    )
