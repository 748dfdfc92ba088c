"""The pages about the whole arena: the front, the protos that it offers, and the operator's."""

from functools import cache
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arena.dashboard.leagues import league_summary
from arena.dashboard.manual import shipped
from arena.dashboard.pages import page
from arena.dashboard.rendering import Data, download
from arena.dashboard.seasons import summaries
from arena.dashboard.visits import Visit
from arena.service import site, status
from arena.service.rating import ratings
from arena.service.viewing import watching
from arena.store import League, Season, Store
from arena.wire.plain import plain

_MATCHES, _OPEN_SEASONS, _ENDED_SEASONS, _LEADERS, _FIXTURES = 3, 6, 3, 5, 50


@page("/", "front.html", current=True)
async def front(visit: Visit) -> Data:
    store = visit.store
    playing = await watching.in_play(store, most=_MATCHES)
    return {
        "playing": playing,
        "finished": await watching.lately_finished(store, most=_MATCHES - len(playing)),
        "seasons": await summaries(store, await _seasons(store)),
        "leagues": [await _league(store, league) for league in await store.leagues.all()],
        "registration": (await store.owners.registration()).mode,
        "url": await site.login_url(store),
        "provider": visit.provider,
    }


@page("/operator", "operator.html", current=True)
async def operator(visit: Visit) -> Data:
    visit.require_organiser()
    store = visit.store
    report, suspects = await status.show(store, _FIXTURES), await store.queue.suspects()
    return plain(report) | {
        "failing": [
            {"match": each.match, "failures": each.failures, "reason": each.reason}
            for each in suspects[:_FIXTURES]
        ]
    }


async def _seasons(store: Store) -> list[Season]:
    """The newest that are open, and then the newest that have ended."""
    open = [season for season in await store.seasons.open() if season.halted != "cancelled"]
    ids = {season.id for season in open}
    ended = [season for season in await store.seasons.all() if season.id not in ids]
    return open[::-1][:_OPEN_SEASONS] + ended[::-1][:_ENDED_SEASONS]


async def _league(store: Store, league: League) -> Data:
    rungs = (await ratings.ladder(store, league.name)).rungs
    return {**await league_summary(store, league), "leaders": ratings.leaders(rungs, _LEADERS)}


def _protos(_: Request) -> Response:
    return download(_zipped_protos(), "pinochle-arena-protos.zip", "application/zip")


@cache
def _zipped_protos() -> bytes:
    folder, zipped = shipped("proto"), BytesIO()
    with ZipFile(zipped, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in sorted(folder.rglob("*.proto")):
            archive.write(file, file.relative_to(folder.parent))
    return zipped.getvalue()


ROUTES = [*front.routes(), *operator.routes(), Route("/protos.zip", _protos)]
