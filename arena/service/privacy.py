"""Who may know of a league. To anybody else a private one is as if it did not exist."""

from arena.store import Caller, League, Store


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
