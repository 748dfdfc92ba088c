"""Reporting matches. Nothing is told of one but who plays in it, until it has ended."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Literal

from arena.errors import InvalidInput, NotFound, Refused, quoted
from arena.league import Result, Void, tally
from arena.match import Record, unseal
from arena.service import leagues
from arena.service.season.history import fixtures_from
from arena.service.viewing.renaming import with_names
from arena.store import Fixture, Store
from arena.v1 import matches_pb2
from arena.wire.choices import choice_to_wire
from arena.wire.turns import fault_kind_to_wire, scores_to_wire

State = Literal["waiting", "playing", "finished", "void", "set_aside", "cancelled"]

_PAGE = 1_000
_FAULTS_SHOWN = 1_000


def state_of(
    result: Result | None, *, leased: bool = False, void: bool = False, called_off: bool = False
) -> State:
    """A match that is `called_off` while it is being played is still played to its end."""
    if result:
        return "void" if void else "set_aside" if result.set_aside else "finished"
    return "playing" if leased else "cancelled" if called_off else "waiting"


async def show(store: Store, id: str) -> matches_pb2.Match:
    fixture = await store.seasons.fixture(id)
    [(report, result)] = await _reports(store, [fixture])
    for game in result.games if result else ():
        rated = game.rated and not report.challenge
        scores = scores_to_wire(game.scores)
        report.games.add(places=game.places, deals=game.deals, rated=rated, **scores)
    if result and (data := await store.matches.record(id)):
        _add_details(report, unseal(data)[0])
    return report


async def list_some(
    store: Store, season_name: str, page_size: int = 0, page_token: str = "", bot: str = ""
) -> matches_pb2.ListMatchesResponse:
    if page_token and not re.fullmatch("[1-9][0-9]{0,8}", page_token):
        raise InvalidInput(f"{quoted(page_token)} is not a page token")
    season, size = await store.seasons.named(season_name), min(page_size or _PAGE, _PAGE)
    only = bot and (await store.bots.named(bot)).id
    page = await fixtures_from(store, season, int(page_token or 1), size, only)
    return matches_pb2.ListMatchesResponse(
        matches=await reports(store, page.fixtures), next_page_token=str(page.next or "")
    )


async def list_casual(
    store: Store, league_name: str, bot_name: str = ""
) -> matches_pb2.ListMatchesResponse:
    league = await leagues.find(store, league_name)
    bot = bot_name and (await store.bots.named(bot_name)).id
    fixtures = await store.seasons.fixtures("", await store.casual.latest(league.id, bot))
    return matches_pb2.ListMatchesResponse(matches=await reports(store, fixtures))


async def list_ended(
    store: Store, league_name: str, bot_name: str
) -> matches_pb2.ListMatchesResponse:
    league, bot = await leagues.find(store, league_name), await store.bots.named(bot_name)
    career = (await store.projections.careers(league.id, [bot.id])).get(bot.id)
    page = matches_pb2.ListMatchesResponse()
    for match in career.matches if career else ():
        page.matches.extend(await reports(store, [await store.seasons.fixture(match)]))
    return page


async def cancelled(store: Store, fixtures: Sequence[Fixture]) -> dict[str, str]:
    """Those that will not be played if they have not been, by match, each with any reason."""
    if season := fixtures[0].season:
        halted = (await store.seasons.get(season)).halted
        return {fixture.match: "" for fixture in fixtures if halted == "cancelled"}
    dropped = await store.casual.dropped(fixtures)
    names = await store.bots.names(bot for _, missing in dropped.values() for bot in missing)
    return {
        match: f"{reason}: {', '.join(map(names.__getitem__, missing))}" if missing else reason
        for match, (reason, missing) in dropped.items()
    }


async def reports(store: Store, fixtures: Sequence[Fixture]) -> list[matches_pb2.Match]:
    """Without their games and faults. The fixtures are all of one season, or else of one league."""
    return [report for report, _ in await _reports(store, fixtures)] if fixtures else []


async def record(store: Store, id: str) -> bytes:
    fixture = await store.seasons.fixture(id)
    if not (result := await store.results.get(id)):
        if reason := (await cancelled(store, [fixture])).get(id):
            raise NotFound(f"match {id} has no record: {reason}")
        raise Refused(f"match {id} has not ended, and its record is secret until it does")
    if data := await store.matches.record(id):
        return data
    raise NotFound(f"match {id} has no record: {result.set_aside or 'it has expired'}")


async def _reports(
    store: Store, fixtures: Sequence[Fixture]
) -> list[tuple[matches_pb2.Match, Result | None]]:
    season = fixtures[0].season
    terms = [await store.seasons.terms_of(fixture) for fixture in fixtures]
    league = await store.leagues.name(terms[0].league)
    names = await store.bots.names({bot for fixture in fixtures for bot in fixture.bots})
    ids = [fixture.match for fixture in fixtures]
    playing, results = await store.matches.playing(ids), await store.results.find(ids)
    voids, replays = await store.amendments.of(Void, ids), await store.seasons.replays(season)
    called_off = await cancelled(store, fixtures)
    reports = []
    for fixture, agreed, leased in zip(fixtures, terms, playing, strict=True):
        result = results.get(fixture.match)
        void, off = voids.get(fixture.match), fixture.match in called_off
        state = state_of(result, leased=leased, void=bool(void), called_off=off)
        report = matches_pb2.Match(
            id=fixture.match,
            league=league,
            season=agreed.season_name,
            round=fixture.round,
            state=choice_to_wire(matches_pb2.MatchState, state),
            reason=called_off[fixture.match] if state == "cancelled" else "",
            players=[
                matches_pb2.MatchPlayer(bot=names[bot])
                for bot in fixture.bots
                if bot != agreed.house
            ],
            house=names.get(agreed.house, ""),
            replays=fixture.replays,
            replayed_as=replays.get(fixture.match, ""),
            challenge=not agreed.rated,
        )
        if not agreed.rules.has_deals:
            report.game, report.sides = agreed.rules.name, agreed.rules.sides
        if result:
            _add_result(report, result)
        if void:
            report.reason = void.reason
        reports.append((report, result))
    return reports


def _add_result(report: matches_pb2.Match, result: Result) -> None:
    report.digest, report.reason = result.digest, result.set_aside
    report.walkover = result.walkover
    report.given_back_ms = result.given_back_ms
    totals = tally(result)
    for player, entrant, lost in zip(report.players, result.entrants, result.forfeits, strict=True):
        player.version, player.forfeited = entrant.version, lost
        for column in ("won", "drawn", "lost", "faults"):
            setattr(player, column, totals[entrant.bot, column])


def _add_details(report: matches_pb2.Match, record: Record) -> None:
    names = [player.bot for player in report.players] + ([report.house] if report.house else [])
    record = with_names(record, names)
    report.reason = report.reason or record.reason
    for shown, game in zip(report.games, record.games, strict=True):
        shown.forfeit = game.forfeit
        if report.game:
            shown.moves = game.moves()
    faults = (
        matches_pb2.MatchFault(
            bot=names[record.games[game - 1].lineup[fault.seat]],
            game=game,
            deal=deal or 0,
            move=None if deal else turn,
            seat=fault.seat,
            kind=fault_kind_to_wire(fault.kind),
            answer=fault.answer,
            reason=fault.reason,
            charged_ms=fault.charged_ms,
        )
        for game, deal, turn, fault in record.each_fault()
    )
    report.faults.extend(islice(faults, _FAULTS_SHOWN))
