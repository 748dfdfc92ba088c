"""Who is asking, and so what they may see."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from starlette.requests import Request

from arena.dashboard.pace import Pace
from arena.dashboard.sharing import Shared
from arena.errors import Forbidden, NotFound, Unauthenticated
from arena.names import fold
from arena.service import access
from arena.service.privacy import leagues_seen_by
from arena.store import Caller, League, Store

COOKIE = "arena_token"


@dataclass(frozen=True)
class Site:
    """What all requests share."""

    store: Store
    pace: Pace
    reads: Shared
    matches: Shared
    deals: Shared

    @classmethod
    def on(cls, store: Store, beat: float, stopping: Callable[[], bool]) -> "Site":
        # A read must be gone by the next round, but a deal that has been played never changes.
        reads, matches, deals = Shared(beat / 2, 10_000), Shared(beat, 128), Shared(600, 512)
        return cls(store, Pace(beat, stopping), reads, matches, deals)


class Sight(NamedTuple):
    """All that a page learns of its visitor. So those who have the same can share a read."""

    leagues: tuple[League, ...]
    organiser: bool

    @property
    def key(self) -> tuple[bool | str, ...]:
        return self.organiser, *(league.id for league in self.leagues)


@dataclass(frozen=True)
class Visit:
    site: Site
    sight: Sight
    path: Mapping[str, Any]
    query: Mapping[str, str]

    @property
    def store(self) -> Store:
        return self.site.store

    @property
    def leagues(self) -> tuple[League, ...]:
        """Those that the visitor may see. A page shows nothing of any other."""
        return self.sight.leagues

    def league(self, name: str) -> League:
        for league in self.leagues:
            if fold(league.name) == fold(name):
                return league
        raise NotFound

    def require_league(self, id: str) -> None:
        if all(league.id != id for league in self.leagues):
            raise NotFound

    def require_organiser(self) -> None:
        if not self.sight.organiser:
            raise Forbidden("this page is for the organiser")


async def visit_of(request: Request, *, shared: bool = False) -> Visit:
    """With `shared`, what the visitor may see can be a beat old."""
    site, caller = site_of(request), await caller_of(request)
    sight = await (_shared_sight(site, caller) if shared else _sight(site.store, caller))
    return Visit(site, sight, request.path_params, request.query_params)


async def renewed(visit: Visit, request: Request) -> Visit:
    """The visit as things now stand. Raises `Unauthenticated` if its token has been revoked."""
    site, caller = visit.site, request.state.caller
    if caller:
        mark = await site.reads.get("revocation", site.store.tokens.last_revocation)
        if mark != getattr(request.state, "revocation", None):
            await identify(site.store, _token_of(request))
            request.state.revocation = mark
    return replace(visit, sight=await _shared_sight(site, caller))


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


async def caller_of(request: Request) -> Caller | None:
    """A bad bearer token is refused. A bad cookie is ignored, and its visitor is a stranger."""
    try:
        caller = await identify(site_of(request).store, _token_of(request))
    except Unauthenticated:
        if _bearer(request):
            raise
        caller = None
    request.state.caller = caller
    return caller


async def identify(store: Store, token: str) -> Caller | None:
    try:
        caller = await access.identify(store, token)
        return caller and access.require_token(caller)
    except (Unauthenticated, Forbidden):
        raise Unauthenticated("this arena does not know that token, or has revoked it") from None


def _token_of(request: Request) -> str:
    return _bearer(request) or request.cookies.get(COOKIE, "")


def _bearer(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


async def _sight(store: Store, caller: Caller | None) -> Sight:
    await store.check_format(mark=False)
    return Sight(tuple(await leagues_seen_by(store, caller)), caller == access.ORGANISER)


async def _shared_sight(site: Site, caller: Caller | None) -> Sight:
    async def of(viewer: Caller | None) -> Sight:
        return await site.reads.get(("sight", viewer), lambda: _sight(site.store, viewer))

    # With no private league, five hundred owners see what one stranger does.
    whole = await of(access.ORGANISER)
    if caller != access.ORGANISER and not any(league.private for league in whole.leagues):
        return Sight(whole.leagues, organiser=False)
    return await of(caller)
