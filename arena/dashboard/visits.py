"""Who is asking, and so what they may see."""

import hmac
import secrets
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from starlette.requests import Request

from arena.dashboard.deals import Deals
from arena.dashboard.sharing import Pace, SharedReads
from arena.errors import Forbidden, NotFound, Unauthenticated
from arena.service import access
from arena.service.privacy import is_own_marking, leagues_seen_by, store_run_by, store_seen_by
from arena.service.rates import RateCounter
from arena.service.uploading.submission import Intake
from arena.service.viewing import watching
from arena.store import Caller, League, Store
from arena.store.site import SiteDetails
from arena.store.upload_folder import UploadFolder
from arena.store.values import Account

if TYPE_CHECKING:
    from arena.dashboard.provider import Provider

COOKIE = "arena_session"


class Site:
    """What all requests share."""

    def __init__(
        self,
        store: Store,
        folder: UploadFolder,
        beat: float,
        stopping: Callable[[], bool],
        provider: "Provider | None" = None,
    ) -> None:
        self.store, self.folder, self.provider = store, folder, provider
        self.details = SiteDetails()
        """As last read, so that a page has its title even in an outage."""
        self.intake = Intake(store, folder)
        self.calls = RateCounter()
        self.pace = Pace(beat, stopping)
        self.reads = SharedReads(beat / 2, 10_000)  # Each must be gone by the next round.
        self.matches = SharedReads(beat, 128)
        self.deals = Deals()

    async def read_details(self) -> SiteDetails:
        self.details = await self.store.site.details()
        return self.details


class Scope(NamedTuple):
    """What a visitor may see. Equal scopes share the stream of a page, unless it is personal."""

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
    caller: Caller | None
    """Only a personal page is told in its stream."""
    credential: str = field(default="", repr=False)
    """The visitor's token or session. No stream is told."""

    @cached_property
    def store(self) -> Store:
        caller = access.ORGANISER if self.scope.organiser else self.caller
        return store_seen_by(self._site.store, caller, self.scope.leagues)

    @property
    def staff_store(self) -> Store:
        """What the visitor runs. Anybody who is not staff is refused."""
        return store_run_by(self._site.store, self.caller)

    @property
    def provider(self) -> str:
        """The label of the operator's OpenID Connect provider, if there is one."""
        return self._site.provider.label if self._site.provider else ""

    async def account(self) -> Account | None:
        """That with which the visitor signed in, unless it was with a token."""
        session = await self._site.store.sessions.get(self.credential)
        return session.account if session else None

    async def match(self, id: str, for_deal: watching.Spot | None = None) -> watching.WatchedMatch:
        """All who watch a match share one read of it, whatever else they may see.

        To show a deal, the read from which the streams were last sent will do, if it has that deal.
        """
        store, shared = self._site.store, self._site.matches
        last = shared.last(id)
        seconds = self._site.pace.resting if last and for_deal and last.attempt(for_deal) else 0
        match = await shared.get(id, partial(watching.follow, store, id, last), at_least=seconds)
        seen = any(league.id == match.league for league in self.scope.leagues)
        if not (seen or await is_own_marking(store, self.caller, await store.seasons.fixture(id))):
            raise NotFound
        return match

    def require_organiser(self) -> None:
        if not self.scope.organiser:
            raise Forbidden("this page is for the organiser")


async def visit_of(request: Request, *, shared: bool = False) -> Visit:
    """With `shared`, what the visitor may see can be a beat old."""
    site, caller = site_of(request), await caller_of(request)
    scope = await (_shared_scope(site, caller) if shared else _scope(site.store, caller))
    if caller and caller.is_staff:
        own = (x for x in scope.leagues if scope.organiser or x.course == caller.course)
        request.state.runs = {league.name for league in own}
    credential = "" if shared else credential_of(request)
    return Visit(site, scope, request.path_params, request.query_params, caller, credential)


async def renewed(visit: Visit, request: Request) -> Visit:
    """The visit as things now stand. Raises `Unauthenticated` if its visitor is signed out."""
    site, caller = site_of(request), request.state.caller
    if caller:
        # Nothing marks the expiry of a session, or a change of team.
        revocation = await site.reads.get("revocation", site.store.tokens.last_revocation)
        if (mark := (revocation, time.monotonic() // 60)) != getattr(request.state, "mark", None):
            caller, request.state.mark = access.require_token(await caller_of(request)), mark
    return replace(visit, scope=await _shared_scope(site, caller), caller=caller)


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


async def caller_of(request: Request) -> Caller | None:
    """A bad bearer token is refused. A bad cookie is ignored, and its visitor is a stranger."""
    store, session, token = site_of(request).store, request.cookies.get(COOKIE), _bearer(request)
    caller = await (
        store.sessions.caller(session) if session and not token else identify(store, token)
    )
    request.state.caller = caller
    return caller


async def identify(store: Store, token: str) -> Caller | None:
    try:
        caller = await access.identify(store, token)
        return caller and access.require_token(caller)
    except (Unauthenticated, Forbidden) as error:
        # Without its advice, which is for the command line.
        raise Unauthenticated(str(error).partition(":")[0]) from None


async def address_for_links(request: Request) -> str:
    """The site's public address, or else the one at which it has been asked."""
    return (await site_of(request).read_details()).address or str(request.base_url).rstrip("/")


def credential_of(request: Request) -> str:
    """The visitor's token or session."""
    return _bearer(request) or request.cookies.get(COOKIE, "")


def new_form_id(request: Request) -> str:
    """No other form has it, and no other site can make one for this session."""
    return _signed(request, secrets.token_hex(12))


def is_own_form(request: Request, id: str) -> bool:
    """A browser sends no bearer token unasked, so a request that has one needs no such proof."""
    expected = _signed(request, id.partition(".")[0])
    return bool(_bearer(request)) or hmac.compare_digest(id.encode(), expected.encode())


def _signed(request: Request, text: str) -> str:
    signature = hmac.digest(request.cookies.get(COOKIE, "").encode(), text.encode(), "sha256")
    return f"{text}.{signature[:16].hex()}"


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
