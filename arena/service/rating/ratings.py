"""Publishing joint fits, and reading ratings."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from arena.league.career import Career, Lapses, Point
from arena.league.evidence import Evidence, PointsEvidence
from arena.league.fitted import Fitted, FittedVersion, anchored, ranked
from arena.league.results import Conduct
from arena.service import leagues
from arena.store import Bot, League, Season, Store
from arena.store.fits import FitScope
from arena.v1 import ladders_pb2

_FEW_VERSIONS, _FEW_SUMS = 200, 2_000
"""So little evidence is fitted in milliseconds, and then a reader need not wait for a worker."""
_ELO_FIELDS = ("elo", "error", "change", "change_error")
_POINTS_FIELDS = ("points", "points_error", "points_change", "points_change_error")


class Opponent(NamedTuple):
    bot: str
    """Its name."""
    won: int
    drawn: int
    lost: int


class BotHistory(NamedTuple):
    """A bot's past in a league, over all its versions."""

    points: list[Point]
    """Its running Elo."""
    opponents: list[Opponent]
    """Its rated games against each, the most met first."""
    matches: list[str]
    """The ids of its latest, newest first."""
    conduct: Conduct
    faults: int
    lapses: dict[str, Lapses]


async def fit_due(store: Store) -> bool:
    return await store.fits.any_due()


async def publish_due_fit(store: Store) -> bool:
    """Fit the league or season that has waited longest. Returns whether another is due."""
    if scope := await store.fits.take_due():
        await publish(store, scope)
    return await fit_due(store)


async def publish(store: Store, scope: FitScope) -> None:
    stamp, evidence = await store.fits.evidence(scope)
    labels, points = await _labels_and_points(store, scope, evidence)
    await store.fits.publish(scope, stamp, _fit(evidence, labels, points))


async def ladder(
    store: Store, league_name: str, most: int | None = None
) -> ladders_pb2.GetLadderResponse:
    league = await leagues.find(store, league_name)
    ratings = await _ratings(store, FitScope("league", league.id))
    return await _report(store, league, ratings, most)


def leaders(rungs: Iterable[ladders_pb2.Rung], most: int) -> list[ladders_pb2.Rung]:
    """The best of the largest group, and those with a place before those without."""
    return sorted((rung for rung in rungs if rung.group == 1), key=lambda r: r.provisional)[:most]


async def versions(store: Store, league: League, bot: Bot) -> list[ladders_pb2.VersionRating]:
    """Those that have played a rated game in the league, in the order in which they began to."""
    scope = FitScope("league", league.id)
    ratings = {each.bot: each for each in await _ratings(store, scope)}
    if not (own := ratings.get(bot.id)):
        return []
    if not own.versions and (published := await store.fits.with_versions(scope, bot.id)):
        own = published
    own = anchored([own, ratings.get(league.anchor, own)], league.anchor)[0]
    per, in_points = _points_per(league), {}
    if per and own.points:
        only = FittedVersion(own.version, own.games, own.points.mean, own.points.error)
        in_points = {each.label: each for each in own.points.versions or [only]}
    reports: list[ladders_pb2.VersionRating] = []
    for each in own.versions or [FittedVersion(own.version, own.games, own.elo, own.error)]:
        report = ladders_pb2.VersionRating(
            league=league.name,
            version=each.label,
            games=each.games,
            previous=reports[-1].version if reports else "",
            points_per=per,
            **_figures(each, 1, _ELO_FIELDS),
            **_figures(in_points.get(each.label), 6, _POINTS_FIELDS),
        )
        reports.append(report)
    return reports


async def season_ladder(
    store: Store, season: Season, *, exact: bool = False
) -> ladders_pb2.GetLadderResponse:
    """From the season's own games. A large one's is some seconds old, unless it must be `exact`."""
    ratings = await _ratings(store, FitScope("season", season.id), exact=exact)
    league = await store.leagues.get(season.league)
    if season.rank_by == "points":
        league = replace(league, rank_by="points")
    return await _report(store, league, ratings)


async def current_ratings(store: Store, league: str, bots: Iterable[Bot]) -> dict[str, Fitted]:
    """By id, for the version that each bot has now, whether or not that has played.

    They are as last published, so this never fits.
    """
    published = await store.fits.published(FitScope("league", league))
    known = {rating.bot: rating for rating in published.ratings}
    return {
        bot.id: known[bot.id].as_version(bot.version or known[bot.id].version)
        if bot.id in known
        else Fitted(bot.id, bot.version)
        for bot in bots
    }


async def history(store: Store, league: str, bot: str) -> BotHistory:
    """Both are ids."""
    career = (await store.projections.careers(league, [bot])).get(bot, Career())
    games = +await store.projections.opponents(league, bot)
    names = await store.bots.names(sorted({opponent for opponent, _ in games}, key=int))
    opponents = [
        Opponent(name, games[id, "won"], games[id, "drawn"], games[id, "lost"])
        for id, name in names.items()
    ]
    opponents.sort(key=lambda each: -(each.won + each.drawn + each.lost))
    return BotHistory(
        career.points, opponents, career.matches, career.conduct, career.faults, career.lapses
    )


async def _ratings(store: Store, scope: FitScope, *, exact: bool = False) -> list[Fitted]:
    published = await store.fits.published(scope)
    small = published.versions <= _FEW_VERSIONS and published.sums <= _FEW_SUMS
    if not published.behind or not (small or exact):
        return published.ratings
    _, evidence = await store.fits.evidence(scope)
    labels, points = await _labels_and_points(store, scope, evidence)
    return await asyncio.to_thread(_fit, evidence, labels, points)


async def _labels_and_points(
    store: Store, scope: FitScope, evidence: Evidence
) -> tuple[dict[str, str], PointsEvidence | None]:
    """What a fit needs besides that evidence: the versions to rate, and any points."""
    labels, points = await _labels(store, scope, evidence), await store.fits.points(scope)
    if not points.sums:
        return labels, None
    rules = (await (store.seasons if scope.kind == "season" else store.leagues).get(scope.id)).rules
    return labels, PointsEvidence(points.versions, points.sums, rules=rules)


async def _labels(store: Store, scope: FitScope, evidence: Evidence) -> dict[str, str]:
    """A ladder shows a bot's present version, though a season may still be playing an older one."""
    if scope.kind == "season":
        return {}
    bots = await store.bots.get_many(sorted({each.bot for each in evidence.versions.values()}))
    return {bot.id: bot.version for bot in bots}


def _fit(
    evidence: Evidence, labels: Mapping[str, str], points: PointsEvidence | None
) -> list[Fitted]:
    from arena.league.fit import fit  # Most processes never need scipy.
    from arena.league.fit_points import fit_points

    scored = fit_points(points, points.rules, labels) if points else {}
    return [replace(each, points=scored.get(each.bot)) for each in fit(evidence, labels)]


def _points_per(league: League) -> str:
    return league.rules.scoring_unit if league.rank_by == "points" else ""


def _figures(version: FittedVersion | None, places: int, fields: Sequence[str]) -> dict[str, Any]:
    """Its rating and its change, each with its error, under the names of those fields."""
    if version is None:
        return {}
    figures = (version.rating, version.error, version.change, version.change_error)
    return {name: each and round(each, places) for name, each in zip(fields, figures, strict=True)}


async def _report(
    store: Store, league: League, ratings: Sequence[Fitted], most: int | None = None
) -> ladders_pb2.GetLadderResponse:
    names = await store.bots.names([rating.bot for rating in ratings])
    report = ladders_pb2.GetLadderResponse(league=league.name, anchor=names.get(league.anchor, ""))
    report.points_per = _points_per(league)
    if not report.points_per:
        ratings = [replace(rating, points=None) for rating in ratings]
    for place, rating in ranked(anchored(ratings, league.anchor))[:most]:
        report.rungs.add(
            place=place,
            bot=names[rating.bot],
            version=rating.version,
            elo=round(rating.elo, 1),
            games=rating.games,
            error=round(rating.error, 1),
            provisional=rating.provisional,
            group=rating.group,
            points=round(rating.points.mean, 6) if rating.points else None,
            points_error=round(rating.points.error, 6) if rating.points else None,
        )
    return report
