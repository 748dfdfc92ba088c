"""Casual matches that somebody has asked for: challenges, and replays of void ones."""

from collections.abc import Collection, Sequence
from typing import Self

from arena.errors import InvalidInput, OverLimit, Refused, quoted
from arena.games.registry import plays
from arena.limits import limits
from arena.service import leagues
from arena.service.access import managed_bots
from arena.service.play.availability import casual_terms
from arena.service.play.capacity import Capacity, present_bots
from arena.service.uploading import uploads
from arena.store import Bot, Caller, Fixture, League, Lease, Placement, Store, party_of
from arena.store.casual import PendingMatch, terms_id
from arena.store.values import is_stand_in, stand_in

_PREVIOUS = "previous"
"""In place of a version: the last that passed, of those submitted before the current one."""
WAIT_SECONDS = 600
_SHARE_OF_SLOTS = 4
"""Challenges may hold one slot in so many."""


async def create(
    store: Store,
    caller: Caller,
    league_name: str,
    name: str,
    opponents: Sequence[str],
    games: int,
    version: str = "",
) -> Fixture:
    """With a `version`, that upload of the challenger takes the place of one opponent."""
    league, own = await leagues.find(store, league_name), await managed_bots(store, caller, name)
    if len(own) != 1:
        raise InvalidInput(f"you have {len(own)} bots: name the one that challenges")
    if len(opponents) != (others := league.entrants_in_a_match - 1 - bool(version)):
        wanted = f"{others or 'no'} other {'bots' if others > 1 else 'bot'}"
        beside = " beside the version" if version else ""
        raise InvalidInput(
            f"a challenge in {quoted(league.name)} names {wanted}{beside}, not {len(opponents)}"
        )
    if games > limits().challenge_games:
        raise OverLimit(f"a challenge has at most {limits().challenge_games:,} games")
    terms = casual_terms(league, games, rated=False)
    league.check_games(terms.games)
    bots = own + await store.bots.named_many(opponents)
    await _check_bots(store, league, bots)
    earlier = version and await _stand_in(store, league, own[0], version)
    ids = (*(bot.id for bot in bots), *filter(None, [earlier, league.house]))
    while True:
        count, now = await store.casual.count(), await store.now()
        await _check_room(store, bots, now)
        fixture = Fixture("", count + 1, 0, ids, terms=terms_id(terms))
        if await store.casual.ask_for(fixture, terms, now, challenger=ids[0]):
            return fixture


async def opponents_for(store: Store, league: League, bot: Bot) -> list[Bot]:
    """Those that it could challenge now."""
    others = await present_bots(store) - {bot.id, league.house}
    entrants = await store.bots.get_many(others.intersection(await store.leagues.entrants(league)))
    return await leagues.those_who_can_play(store, league, entrants)


async def replay(store: Store, void: Fixture) -> str:
    """Have its bots play again on the same terms, only once. Returns the new match."""
    terms = await store.seasons.terms_of(void)
    while True:
        fixture = void._replace(number=await store.casual.count() + 1, replays=void.match)
        if other := (await store.seasons.replays("")).get(void.match):
            raise Refused(f"match {void.match} has been replayed already, as {other}")
        if await store.casual.ask_for(fixture, terms, await store.now()):
            return fixture.match


async def _stand_in(store: Store, league: League, bot: Bot, version: str) -> str:
    upload = await uploads.passed(store, bot, "" if version == _PREVIOUS else version)
    if not plays(upload.games, league.rules):
        name = quoted(bot.name)
        raise Refused(f"version {upload.label} of {name} does not play {league.rules.base}")
    return stand_in(bot.id, upload.label)


async def _check_bots(store: Store, league: League, bots: Sequence[Bot]) -> None:
    entrants = await store.leagues.entrants(league)
    present = await present_bots(store)
    for bot in bots:
        if bots.count(bot) > 1:
            hint = ": give --version to play one of its uploads" if bot == bots[0] else ""
            raise InvalidInput(f"{quoted(bot.name)} cannot play against itself{hint}")
        if bot.id == league.house:
            raise Refused(f"{quoted(bot.name)} is the house's bot, and partners both sides")
        if bot.id not in entrants:
            raise Refused(f"{quoted(bot.name)} is not an entrant of {quoted(league.name)}")
    await leagues.check_they_can_play(store, league, bots)
    if away := [quoted(bot.name) for bot in bots if bot.id not in present]:
        raise Refused(f"not connected: {', '.join(away)}")


async def _check_room(store: Store, bots: Sequence[Bot], now: float) -> None:
    challenger, *opponents = bots
    asked = [each.fixture for each in await store.casual.asked_for() if not each.fixture.replays]
    if any(each.bots[0] == challenger.id for each in asked):
        raise OverLimit(
            f"a bot makes one challenge at a time, and the last of {quoted(challenger.name)} has "
            "not ended"
        )
    if await store.casual.challenges_today(challenger.id, now) >= (most := limits().challenges):
        raise OverLimit(f"a bot makes at most {most:,} challenges in a day, from 00:00 UTC")
    most = limits().open_challenges
    for bot in opponents:
        if not bot.is_sample and sum(bot.id in each.bots[1:] for each in asked) >= most:
            raise OverLimit(f"{quoted(bot.name)} has {most:,} challenges to answer: try later")


class Challenges:
    """The challenges and replays that wait.

    A bot plays one at a time, and by turns with its ladder matches.
    """

    def __init__(
        self,
        capacity: Capacity,
        asked: Sequence[PendingMatch],
        samples: Collection[str],
        last_challenged: Collection[str],
    ) -> None:
        self._capacity, self._samples = capacity, samples
        # A stand-in plays no ladder match, so its turn would never come again.
        self._had_their_turn = {
            bot for bot in last_challenged if bot not in samples and not is_stand_in(bot)
        }
        self._waiting = [each.fixture for each in asked if not (each.playing or each.begun)]
        self._engaged: set[str] = set()
        self._slots = max(capacity.all_slots // _SHARE_OF_SLOTS, 1)
        for each in asked:
            if each.playing:
                self._engage(each.fixture)

    @classmethod
    async def read(cls, store: Store, capacity: Capacity, now: float) -> Self:
        """This drops those that have waited too long."""
        asked = []
        for each in await store.casual.asked_for():
            if each.begun or each.playing or now - each.made <= WAIT_SECONDS:
                asked.append(each)
            else:
                reason = f"its bots were not free together within {WAIT_SECONDS // 60} minutes"
                await store.casual.drop(Lease(each.fixture.match, 0), reason)
        bots = await store.bots.get_many({bot for each in asked for bot in each.fixture.bots})
        samples = {bot.id for bot in bots if bot.is_sample}
        return cls(capacity, asked, samples, await store.casual.last_challenged() if asked else ())

    def seat(self, *, before_the_ladder: bool) -> list[Placement]:
        capacity, placements = self._capacity, []
        for fixture in list(self._waiting):
            party = party_of(fixture.bots)
            lacks_slot = capacity.needs_slot(party) and self._slots < 1
            if lacks_slot or self._engaged.intersection(party):
                continue
            if before_the_ladder and self._had_their_turn.intersection(party):
                continue
            if placement := capacity.seat(fixture.match, party):
                placements.append(placement)
                self._waiting.remove(fixture)
                self._engage(fixture)
            # Nobody is kept idle for a challenger that is itself busy.
            elif before_the_ladder and capacity.has_table(fixture.bots[0]):
                capacity.keep_for(party, most=1)
        return placements

    def _engage(self, fixture: Fixture) -> None:
        self._engaged.update(bot for bot in fixture.bots if bot not in self._samples)
        self._slots -= self._capacity.needs_slot(fixture.bots)
