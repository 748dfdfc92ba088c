"""Giving ladder matches and challenges the tables that no season needs, a round at a time."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import Self

from arena.league.fitted import Fitted
from arena.service import leagues
from arena.service.play.availability import casual_terms, is_paused, may_share_owner, overspent
from arena.service.play.capacity import Capacity, present_bots
from arena.service.play.challenges import Challenges
from arena.service.play.placement import ask_for_way, keep_for_seasons
from arena.service.rating import ratings
from arena.store import Bot, Fixture, League, Store, party_of
from arena.store.casual import LadderAccounts, LadderMatch, PairingHistory, PendingMatch, terms_id

_PASSES = 8
"""In one round of pairing. A sample bot can be given one match in each pass."""
_RECENT_PARTIES = 5


async def make_matches(store: Store, *, ladder: bool = True) -> bool:
    """One round, which never leaves more to do: the next needs a pool of bots to have gathered."""
    if not ladder:
        await store.casual.note_switched_off()
    waiting = await store.casual.waiting()
    present = await present_bots(store) if ladder else ()
    bots = {bot.id: bot for bot in await store.bots.get_many(sorted(present))}
    if not waiting and all(bot.is_sample for bot in bots.values()):
        return False
    count, now, capacity = await store.casual.count(), await store.now(), await Capacity.read(store)
    await ask_for_way(store, capacity)
    await keep_for_seasons(store, capacity)
    await _resume(store, capacity, [match for match in waiting if match.begun])
    challenges = await Challenges.read(store, capacity, now)
    placements = challenges.seat(before_the_ladder=True)
    matches = await _ladder_matches(store, capacity, bots, count, now) if bots else []
    await store.queue.place(placements + challenges.seat(before_the_ladder=False))
    if matches:
        await store.casual.start(matches, count, now)
    return False


async def _resume(store: Store, capacity: Capacity, interrupted: Sequence[PendingMatch]) -> None:
    """Those that gave way go on in the room that is left. All the rest have room kept for them."""
    placements = []
    for match in interrupted:
        party = party_of(match.fixture.bots)
        if match.gave_way and (placement := capacity.seat(match.fixture.match, party)):
            placements.append(placement)
        else:
            capacity.keep_for(party, most=1)
    await store.queue.place(placements)


async def _ladder_matches(
    store: Store, capacity: Capacity, bots: Mapping[str, Bot], count: int, now: float
) -> list[LadderMatch]:
    wanted = [league for league in await store.leagues.all() if league.matchmaking]
    # In no fixed order, or a bot with one table would play only in its first league.
    rng = Random(secrets.randbits(64))
    rng.shuffle(wanted)
    # An uploaded bot has no tables of its own, and would take every slot.
    taken = await store.queue.tables_taken(sorted(capacity.uploaded))
    busy = {bot for bot, tables in taken.items() if tables}
    matches: list[LadderMatch] = []
    for league in wanted:
        if pool := await _LadderPool.gather(store, league, capacity, bots, busy, now):
            matches += pool.matches(count + len(matches), rng)
    return matches


class _LadderPool:
    """The bots of one league that could begin a ladder match now."""

    def __init__(
        self,
        league: League,
        capacity: Capacity,
        bots: Sequence[Bot],
        busy: set[str],
        accounts: LadderAccounts,
        rated: Mapping[str, Fitted],
    ) -> None:
        self._league, self._capacity, self._busy, self._rated = league, capacity, busy, rated
        self._bots = {bot.id: bot for bot in bots}
        self._histories = accounts.histories
        self._pairings = max(history.pairing for history in accounts.histories.values())

    @classmethod
    async def gather(
        cls,
        store: Store,
        league: League,
        capacity: Capacity,
        present: Mapping[str, Bot],
        busy: set[str],
        now: float,
    ) -> Self | None:
        """None if the league's round is not due."""
        free = set(capacity.free()) - busy
        ids = await store.leagues.entrants(league)
        bots = [present[id] for id in ids if id in present and id != league.house]
        if not any(bot.id in free and not bot.is_sample for bot in bots):
            return None
        accounts = await store.casual.accounts(league.id, bots, now)
        games = casual_terms(league).games
        bots = [
            bot
            for bot in await leagues.those_who_can_play(store, league, bots)
            if not (overspent(bot, accounts, league, games) or is_paused(bot, accounts, capacity))
        ]
        entrants = [bot.id for bot in bots if not bot.is_sample]
        ready = free.intersection(entrants)
        # Bots that were paired the moment that they came free would only ever meet each other.
        if 2 * len(ready) <= len(entrants) and all(accounts.rests[bot] > now for bot in ready):
            return None
        bots = [bot for bot in bots if bot.id in free]
        rated = await ratings.current_ratings(store, league.id, bots)
        return cls(league, capacity, bots, busy, accounts, rated)

    def matches(self, count: int, rng: Random) -> list[LadderMatch]:
        """At most one for each entrant, numbered from after `count`."""
        terms, house = casual_terms(self._league), self._league.house
        id, matches = terms_id(terms), list[LadderMatch]()
        for _ in range(_PASSES):
            before = len(matches)
            for party in self._parties(rng):
                bots = (*party, house) if house else party
                fixture = Fixture("", count + len(matches) + 1, 0, bots, terms=id)
                if placement := self._capacity.seat(fixture.match, party_of(bots)):
                    entrants = [self._bots[bot] for bot in party]
                    histories = self._note_pairing(party)
                    matches.append(LadderMatch(fixture, terms, placement, histories, entrants))
            # Parties that found no slot have let go of the remote bots in them.
            if len(matches) == before:
                break
        return matches

    def _parties(self, rng: Random) -> Iterator[tuple[str, ...]]:
        from arena.league.pairing import Candidate, pair  # A referee never needs numpy.

        league, capacity, free = self._league, self._capacity, set(self._capacity.free())
        bots = [bot for id, bot in self._bots.items() if id in free]
        if league.house and league.house not in free:
            return
        candidates = []
        for bot in bots:
            rating, history = self._rated[bot.id], self._histories[bot.id]
            unrated = rating == Fitted(bot.id, bot.version)  # Each such is a group of its own.
            candidates.append(
                Candidate(
                    bot.id,
                    rating.elo,
                    rating.error,
                    bot.owner,
                    waited=self._pairings - history.pairing,
                    recent=history.recent,
                    sample=bot.is_sample,
                    group=-int(bot.id) if unrated else rating.group,
                )
            )
        size = league.entrants_in_a_match
        most = capacity.slots + sum(bot.id not in capacity.uploaded for bot in bots)
        yield from pair(candidates, size, rng, most=most, same_owner=may_share_owner(league))

    def _note_pairing(self, party: tuple[str, ...]) -> dict[str, PairingHistory]:
        self._pairings += 1
        for bot in party:
            others = tuple(other for other in party if other != bot)
            self._histories[bot] = PairingHistory(
                self._pairings, (others, *self._histories[bot].recent)[:_RECENT_PARTIES]
            )
            if bot in self._capacity.uploaded:
                self._busy.add(bot)
            if bot in self._busy or not self._bots[bot].is_sample:
                del self._bots[bot]
        return {bot: self._histories[bot] for bot in party}
