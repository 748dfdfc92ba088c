"""Who is asking, and so what they may see."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

from starlette.requests import Request

from arena.dashboard.sharing import Pace, SharedReads
from arena.errors import Forbidden, NotFound, Unauthenticated
from arena.service import access
from arena.service.privacy import leagues_seen_by, store_seen_by
from arena.service.viewing import watching
from arena.store import Caller, League, Store

COOKIE = "arena_token"


class Site:
    """What all requests share."""

    def __init__(self, store: Store, beat: float, stopping: Callable[[], bool]) -> None:
        self.store = store
        self.pace = Pace(beat, stopping)
        # A read must be gone by the next round, but a deal that has been played never changes.
        self.reads = SharedReads(beat / 2, 10_000)
        self.matches = SharedReads(beat, 128)
        self.deals = SharedReads(600, 512)
        self.games = SharedReads(600, 64)


class Scope(NamedTuple):
    """What a visitor may see. A page learns no more of them, so equal scopes can share a read."""

    leagues: tuple[League, ...]
    organiser: bool

    @property
    def key(self) -> tuple[bool | str, ...]:
        return self.organiser, *(league.id for league in self.leagues)


@dataclass(frozen=True)
class Visit:
    """All that a page is given. It has no way to what its visitor may not see."""

    _site: Site
    scope: Scope
    path: Mapping[str, Any]
    query: Mapping[str, str]

    @cached_property
    def store(self) -> Store:
        caller = access.ORGANISER if self.scope.organiser else None
        return store_seen_by(self._site.store, caller, self.scope.leagues)

    async def match(self, id: str) -> watching.WatchedMatch:
        """All who watch a match share one read of it, whatever else they may see."""
        store, shared = self._site.store, self._site.matches
        match = await shared.get(id, partial(watching.follow, store, id, shared.last(id)))
        if all(league.id != match.league for league in self.scope.leagues):
            raise NotFound
        return match

    def require_organiser(self) -> None:
        if not self.scope.organiser:
            raise Forbidden("this page is for the organiser")


async def visit_of(request: Request, *, shared: bool = False) -> Visit:
    """With `shared`, what the visitor may see can be a beat old."""
    site, caller = site_of(request), await caller_of(request)
    scope = await (_shared_scope(site, caller) if shared else _scope(site.store, caller))
    return Visit(site, scope, request.path_params, request.query_params)


async def renewed(visit: Visit, request: Request) -> Visit:
    """The visit as things now stand. Raises `Unauthenticated` if its token has been revoked."""
    site, caller = site_of(request), request.state.caller
    if caller:
        mark = await site.reads.get("revocation", site.store.tokens.last_revocation)
        if mark != getattr(request.state, "revocation", None):
            await identify(site.store, _token_of(request))
            request.state.revocation = mark
    return replace(visit, scope=await _shared_scope(site, caller))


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


async def _scope(store: Store, caller: Caller | None) -> Scope:
    await store.check_format(mark=False)
    return Scope(tuple(await leagues_seen_by(store, caller)), caller == access.ORGANISER)


async def _shared_scope(site: Site, caller: Caller | None) -> Scope:
    async def of(viewer: Caller | None) -> Scope:
        return await site.reads.get(("scope", viewer), lambda: _scope(site.store, viewer))

    # With no private league, five hundred owners see what one stranger does.
    whole = await of(access.ORGANISER)
    if caller != access.ORGANISER and not any(league.private for league in whole.leagues):
        return Scope(whole.leagues, organiser=False)
    return await of(caller)
