"""Reporting seasons."""

from msgspec.structs import replace

from arena.errors import InvalidInput, OverLimit, Refused
from arena.service.access import may_manage
from arena.service.play.capacity import present_bots
from arena.service.rating.folding import LUCK_UNITS, SET_ASIDE, SETTLED, VOID
from arena.service.season import entrants
from arena.service.season.history import read_for_report
from arena.store import Caller, Season, Store
from arena.v1 import leagues_pb2, seasons_pb2
from arena.wire.choices import choice_to_wire
from arena.wire.formats import format_to_wire, stages_to_wire, standing_to_wire


async def show(store: Store, name: str, caller: Caller | None = None) -> seasons_pb2.Season:
    """It has the entries of those bots that the caller manages."""
    season = await store.seasons.named(name)
    # Before the standings, so that those of a season that is called finished are final.
    report = await summary(store, season)
    for bot, bot_name in (await store.bots.names(season.withdrawn)).items():
        report.withdrawn.add(bot=bot_name, reason=season.withdrawn[bot])
    if caller and season.deadline is not None:
        await _add_entries(store, season, caller, report)
    if season.bots:
        await _add_standings(store, season, report)
        if not season.halted:
            await _add_absences(store, season, report)
    elif not season.halted:
        await _add_hold_up(store, season, report)
    report.remote_pairs = await _has_remote_pairs(store, season)
    return report


async def list_all(store: Store) -> list[seasons_pb2.Season]:
    return [await summary(store, season) for season in await store.seasons.all()]


async def is_finished(store: Store, season: Season) -> bool:
    return (await summary(store, season)).state == seasons_pb2.SEASON_STATE_FINISHED


async def show_draft(store: Store, season: Season) -> seasons_pb2.Season:
    """Of a season that has not been stored."""
    report = await _settings(store, season)
    report.state = seasons_pb2.SEASON_STATE_SCHEDULED
    report.fixtures = season.format.owed(season.field)
    if real := tuple(filter(str.isdecimal, season.bots)):  # A made-up entrant counts as an upload.
        report.remote_pairs = await _has_remote_pairs(store, replace(season, bots=real))
    return report


async def _settings(store: Store, season: Season) -> seasons_pb2.Season:
    return seasons_pb2.Season(
        name=season.name,
        league=await store.leagues.name(season.league),
        games=season.games,
        format=format_to_wire(season.format),
        allowance_ms=season.allowance_ms,
        mirrored=season.mirrored,
        seating=choice_to_wire(leagues_pb2.Seating, season.seating),
        house=season.house and await store.bots.name(season.house),
        admit=leagues_pb2.ADMIT_UPLOADS if season.uploads_only else leagues_pb2.ADMIT_ANY,
        rank_by=choice_to_wire(leagues_pb2.RankBy, season.rank_by),
        start=season.start,
        deadline=season.deadline,
    )


async def summary(store: Store, season: Season) -> seasons_pb2.Season:
    """Its settings, state and counts, without standings, stages and entries."""
    report, state = await _settings(store, season), str(season.halted or "scheduled")
    if season.bots:
        totals = await store.projections.totals(season.id, [SETTLED, SET_ASIDE, VOID])
        counts = await store.seasons.counts(season)
        meetings, owed = counts.written - counts.replays, season.format.owed(season.field)
        all_written = not counts.open if season.format.follows_results else meetings == owed
        all_counted = (totals[SETTLED], totals[VOID]) == (counts.written, counts.voids)
        finished = all_written and all_counted and season.halted != "cancelled"
        state = "finished" if finished else season.halted or "playing"
        report.fixtures = meetings if finished else max(meetings, owed)
        report.played = max(totals[SETTLED] - counts.replays, 0)
        report.set_aside = totals[SET_ASIDE]
        report.voided = max(counts.voids - counts.replays, 0)
    report.state = choice_to_wire(seasons_pb2.SeasonState, state)
    return report


async def _add_standings(store: Store, season: Season, report: seasons_pb2.Season) -> None:
    history = await read_for_report(store, season)
    names, tables = await store.bots.names(season.bots), season.format.report(season.field, history)
    luck = None
    if (await store.leagues.get(season.league)).luck:
        luck = await store.projections.totals(season.id, [(bot, "luck") for bot in season.bots])
    for line in tables.standings:
        report.standings.add(
            **standing_to_wire(line, names),
            luck=None if luck is None else luck[line.bot, "luck"] / LUCK_UNITS,
        )
    report.stages.extend(stages_to_wire(tables.stages, names))
    if report.state != seasons_pb2.SEASON_STATE_FINISHED:
        report.fixtures = season.format.owed(season.field, history)


async def _add_absences(store: Store, season: Season, report: seasons_pb2.Season) -> None:
    [owing] = await store.seasons.owing([season])
    absent = owing.difference(season.withdrawn, await present_bots(store))
    in_order = (bot for bot in season.with_house(season.bots) if bot in absent)
    report.absent.extend((await store.bots.names(in_order)).values())
    if not owing.isdisjoint(await store.uploads.current()):
        report.needs_runner = not await store.runners.slots()


async def _add_hold_up(store: Store, season: Season, report: seasons_pb2.Season) -> None:
    if (now := await store.now()) > season.due:
        try:
            await entrants.begun(store, season, now)
        except (InvalidInput, OverLimit, Refused) as obstacle:
            report.held_up_by = str(obstacle)
    elif now > max(season.start or 0, season.deadline or 0):
        report.held_up_by = "an entrant has an extension, which has not run out"


async def _add_entries(
    store: Store, season: Season, caller: Caller, report: seasons_pb2.Season
) -> None:
    expected = season.entries if season.bots else await entrants.expected_ids(store, season)
    managed = [bot for bot in await store.bots.get_many(expected) if may_manage(caller, bot)]
    entries = season.entries or (await entrants.freeze(store, season, managed)).entries
    for bot in managed:
        report.entries.add(
            bot=bot.name,
            deadline=season.deadline_of(bot.id),
            version=entries[bot.id].label,
            submitted=entries[bot.id].submitted,
            left_out=entries[bot.id].left_out,
        )


async def _has_remote_pairs(store: Store, season: Season) -> bool:
    if season.uploads_only or season.seating != "team" or season.rules.seats == season.rules.sides:
        return False
    return not season.bots or bool(set(season.bots).difference(await store.uploads.current()))
