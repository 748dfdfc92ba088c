"""Matches for spectators, from what referees save anyway: a watcher costs a referee nothing."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from arena.league import Result, Void, tally
from arena.league.from_record import games_won
from arena.match import LOCAL_MATCH, DealRecord, Record, Seating, kept_games, unseal
from arena.service.play.open_match import OpenMatch
from arena.service.viewing.matches import State, cancelled, state_of
from arena.service.viewing.renaming import with_names
from arena.store import Fixture, League, Lease, Progress, Store
from arena.store.matches import SavedMatch
from arena.store.projections import LATEST
from arena.store.values import season_of


class MatchSummary(Struct, frozen=True):
    """What anybody who may see a league may know of one of its matches."""

    id: str
    state: State
    league: str
    season: str
    challenge: bool
    game: str
    kind: str
    """Of game: `pinochle`, or another entry point of `arena.games`."""
    seating: Seating
    bots: tuple[str, ...]
    house: str
    """The bot that partners each of them, if one does."""
    games: int
    deals: int
    """How many have been played; 0 in a game that has none."""
    won: tuple[int, ...] | None = None
    """Each bot's games, once the match has finished."""
    forfeited: tuple[int, ...] = ()
    """And those that each lost by its faults or its absence."""
    walkover: bool = False


class Spot(NamedTuple):
    """A deal of a match, or a saved part of a game that has no deals. Both count from 1."""

    game: int
    deal: int


@dataclass(frozen=True)
class WatchedMatch:
    """A match, as far as it may be watched."""

    heading: MatchSummary
    fixture: Fixture
    league: str
    """Its id."""
    record: Record | None = field(default=None, repr=False)
    """Until the match ends this is partial and secret: only `positions` and `pictures` show any.

    There is none if no card was dealt, if the match was set aside or cancelled, or if it expired.
    """
    saved: SavedMatch | None = field(default=None, repr=False)
    given_back_ms: int = 0

    @property
    def over(self) -> bool:
        return self.heading.state not in ("waiting", "playing")

    @property
    def latest(self) -> Spot | None:
        games = self.record.games if self.record else ()
        last = next((n for n in range(len(games), 0, -1) if games[n - 1].deals), 0)
        return Spot(last, len(games[last - 1].deals)) if last else None

    def deals_in(self, game: int) -> int:
        return len(self._deals(game))

    def attempt(self, spot: Spot) -> int:
        """The attempt that dealt it, or 0 if there is no such deal."""
        deals = self._deals(spot.game)
        return deals[spot.deal - 1].attempt if 1 <= spot.deal <= len(deals) else 0

    def ends_game(self, spot: Spot) -> bool:
        last = spot.deal == self.deals_in(spot.game)
        return bool(last and self.record and self.record.games[spot.game - 1].places)

    def before(self, spot: Spot) -> Spot | None:
        if spot.deal > 1:
            return Spot(spot.game, spot.deal - 1)
        return Spot(spot.game - 1, self.deals_in(spot.game - 1)) if spot.game > 1 else None

    def after(self, spot: Spot) -> Spot | None:
        if spot.deal < self.deals_in(spot.game):
            return Spot(spot.game, spot.deal + 1)
        return Spot(spot.game + 1, 1) if self.deals_in(spot.game + 1) else None

    def _deals(self, game: int) -> tuple[DealRecord, ...]:
        games = self.record.games if self.record else ()
        return games[game - 1].deals if 1 <= game <= len(games) else ()


async def in_play(
    store: Store, league: League | None = None, most: int = LATEST, season: str = ""
) -> list[MatchSummary]:
    """The oldest few of the matches in play, or of those in one league or season."""
    playing, leagues, found = await store.matches.in_play(), await _ids(store, league), []
    matches = [match for match in playing if not season or season_of(match) == season]
    for fixture in await _fixtures(store, matches):
        if (await store.seasons.terms_of(fixture)).league in leagues:
            found.append(await _heading(store, fixture, "playing", playing[fixture.match]))
            if len(found) == most:
                break
    return found


async def lately_finished(
    store: Store, league: League | None = None, most: int = LATEST
) -> list[MatchSummary]:
    """The last few matches, of all leagues or of one, in which a card was dealt, newest first."""
    if not most:
        return []
    leagues = await _ids(store, league)
    newest = await store.results.latest(LATEST)  # No worker may have folded these yet.
    ended = {each.match: each.ended for each in newest if each.dealt and each.league in leagues}
    for folded in (await store.projections.latest(leagues)).values():
        ended |= folded
    matches = sorted(ended, key=ended.__getitem__, reverse=True)[:most]
    results = await store.results.find(matches)
    fixtures = await _fixtures(store, matches)
    return [await _ended(store, each, results[each.match]) for each in fixtures]


async def follow(store: Store, id: str, before: WatchedMatch | None = None) -> WatchedMatch:
    """Given the match as it was `before`, this reads no deal again."""
    fixture = before.fixture if before else await store.seasons.fixture(id)
    terms = await store.seasons.terms_of(fixture)
    saved = await store.matches.saved(id, before.saved if before else None)
    # Read last: the steps are deleted as the result is written.
    if result := await store.results.get(id):
        heading = await _ended(store, fixture, result)
        record = (before.record if before and before.over else None) or await _record(store, id)
        record = await _as_now(store, fixture, record)
        return WatchedMatch(heading, fixture, terms.league, record, None, result.given_back_ms)
    called_off = not saved.leased and bool(await cancelled(store, [fixture]))
    state = state_of(None, leased=saved.leased, called_off=called_off)
    if called_off:
        return WatchedMatch(await _heading(store, fixture, state, 0), fixture, terms.league)
    heading = await _heading(store, fixture, state, len(saved.steps))
    if before and (heading, saved) == (before.heading, before.saved):
        return before
    record = await _as_now(store, fixture, await _so_far(store, fixture, saved, before))
    return WatchedMatch(heading, fixture, terms.league, record, saved)


def as_watched(record: Record) -> WatchedMatch:
    """A record from a file. Its own id may be any text, so it is given that of local play."""
    terms, begun = record.terms, sum(len(game.deals) for game in record.games)
    won = games_won(record, terms.games)
    heading = MatchSummary(
        id=LOCAL_MATCH,
        state="finished",
        league="",
        season="",
        challenge=False,
        game=terms.rules.name,
        kind=terms.rules.kind,
        seating=terms.seating,
        bots=tuple(entrant.name for entrant in terms.entrants),
        house=terms.players[terms.house].name if terms.house else "",
        games=terms.games,
        deals=begun if terms.rules.has_deals else 0,
        won=tuple(won[entrant] for entrant in range(len(terms.entrants))),
    )
    return WatchedMatch(heading, Fixture("", 0, 0, ()), "", record)


async def _record(store: Store, id: str) -> Record | None:
    data = await store.matches.record(id)
    return (await asyncio.to_thread(unseal, data))[0] if data else None


async def _as_now(store: Store, fixture: Fixture, record: Record | None) -> Record | None:
    return record and with_names(record, list((await store.bots.names(fixture.bots)).values()))


async def _so_far(
    store: Store, fixture: Fixture, saved: SavedMatch, before: WatchedMatch | None
) -> Record | None:
    """This leaves out a set of mirrored games until it is whole, as a resumed match does.

    That matters here too: the cards of its first game are the hidden cards of its next.
    """
    if (opening := saved.opening) is None:
        return None
    if before and before.record:
        terms = before.record.terms
    else:
        progress = Progress(fixture, saved.attempts, opening, [], opening.began, {})
        terms = (await OpenMatch.of(store, Lease(fixture.match, 0), progress)).terms
    return Record(terms, "", opening.dealing, tuple(kept_games(terms, saved.steps)))


async def _ids(store: Store, league: League | None) -> set[str]:
    """Of that league, or else of all that the reader may see."""
    return {each.id for each in ([league] if league else await store.leagues.all())}


async def _fixtures(store: Store, matches: Sequence[str]) -> list[Fixture]:
    """In their order, by one read for each season."""
    found: dict[str, Fixture] = {}
    for season, own in groupby(sorted(matches, key=season_of), season_of):
        numbers = [int(match.partition("-")[2]) for match in own]
        found |= {each.match: each for each in await store.seasons.fixtures(season, numbers)}
    return [found[match] for match in matches]


async def _ended(store: Store, fixture: Fixture, result: Result) -> MatchSummary:
    if result.set_aside:  # Void or not, its page is to say why it has no record.
        return await _heading(store, fixture, state_of(result), 0)
    totals, deals = tally(result), sum(game.deals for game in result.games)
    won = tuple(totals[entrant.bot, "won"] for entrant in result.entrants)
    void = await store.amendments.of(Void, [fixture.match])
    heading = await _heading(store, fixture, state_of(result, void=bool(void)), deals)
    return replace(heading, won=won, forfeited=result.forfeits, walkover=result.walkover)


async def _heading(store: Store, fixture: Fixture, state: State, deals: int) -> MatchSummary:
    terms = await store.seasons.terms_of(fixture)
    names = list((await store.bots.names(fixture.bots)).values())
    house = names.pop() if terms.seating == "house" else ""
    return MatchSummary(
        id=fixture.match,
        state=state,
        league=await store.leagues.name(terms.league),
        season=terms.season_name,
        challenge=not terms.rated,
        game=terms.rules.name,
        kind=terms.rules.kind,
        seating=terms.seating,
        bots=tuple(names),
        house=house,
        games=terms.games,
        deals=deals if terms.rules.has_deals else 0,
    )
