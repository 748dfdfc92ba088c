"""Who may know of a league. To anybody else a private one is as if it did not exist."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass

from arena.errors import NotFound, quoted
from arena.store import Bot, Caller, Fixture, League, Season, Store
from arena.store.bots import Bots, Leagues
from arena.store.registry import Registry, T
from arena.store.seasons import Seasons


def store_seen_by(
    store: Store, caller: Caller | None, leagues: Sequence[League] | None = None
) -> Store:
    """The store, in which no name, list or match id leads to what the caller may not know of.

    Every gRPC handler and every page reads through this. What is stored still leads on by id, so a
    season that is seen can name all of its bots. Give the `leagues` that are seen, if known.
    """
    if caller and caller.role == "organiser":
        return store
    seen, scope = copy(store), _Scope(store, caller, leagues)
    seen.leagues = _Leagues(store.leagues, scope)
    seen.seasons = _Seasons(store.seasons, scope)
    seen.bots = _Bots(store.bots, scope)
    return seen


async def leagues_seen_by(store: Store, caller: Caller | None) -> list[League]:
    """Oldest first. A private league is for the organiser, its entrants and their owners.

    Show what belongs to these, rather than hide what belongs to the others: then a league that is
    newer than the answer stays hidden.
    """
    leagues = await store.leagues.all()
    if (caller and caller.role == "organiser") or not any(league.private for league in leagues):
        return leagues
    bots = await _bots_of(store, caller)
    return [
        league
        for league in leagues
        if not league.private or (bots and bots.intersection(await store.leagues.entrants(league)))
    ]


async def _bots_of(store: Store, caller: Caller | None) -> set[str]:
    if caller and caller.role == "owner":
        return {bot.id for bot in await store.bots.of_owner(caller.owner)}
    return {caller.bot} if caller and caller.role == "bot" else set()


@dataclass
class _Scope:
    """Most calls look nothing up, so nothing is read until one does."""

    store: Store
    caller: Caller | None
    seen: Sequence[League] | None

    async def leagues(self) -> dict[str, League]:
        if self.seen is None:
            self.seen = await leagues_seen_by(self.store, self.caller)
        return {league.id: league for league in self.seen}

    async def bots(self, bots: list[Bot]) -> list[Bot]:
        """The caller's own, and those that have entered or played in a league that is seen."""
        store = self.store
        unseen = {bot.id for bot in bots} - await _bots_of(store, self.caller)
        for league in (await self.leagues()).values() if unseen else ():
            unseen.difference_update(await store.leagues.entrants(league))
            unseen.difference_update(await store.projections.careers(league.id, unseen))
            if not unseen:
                break
        return [bot for bot in bots if bot.id not in unseen]


class _Sifted(Registry[T]):
    def __init__(self, whole: Registry[T], scope: _Scope) -> None:
        vars(self).update(vars(whole))  # Its caches too.
        self._scope = scope


class _Leagues(_Sifted[League], Leagues):
    async def _sift(self, values: list[League]) -> list[League]:
        seen = await self._scope.leagues()
        return [league for league in values if league.id in seen]


class _Seasons(_Sifted[Season], Seasons):
    async def _sift(self, values: list[Season]) -> list[Season]:
        seen = await self._scope.leagues()
        return [season for season in values if season.league in seen]

    async def open(self) -> list[Season]:
        return await self._sift(await super().open())

    async def fixture(self, match: str) -> Fixture:
        fixture = await super().fixture(match)
        if (await self.terms_of(fixture)).league not in await self._scope.leagues():
            raise NotFound(f"there is no match {quoted(match)}")
        return fixture


class _Bots(_Sifted[Bot], Bots):
    async def _sift(self, values: list[Bot]) -> list[Bot]:
        return await self._scope.bots(values)
