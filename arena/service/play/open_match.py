"""A match that is open for writing, from what was saved of it to its result."""

import asyncio
import secrets
from collections.abc import Callable, Collection, Container, Sequence
from dataclasses import dataclass
from typing import Literal, ParamSpec, Self, TypeVar

from msgspec.structs import replace

from arena.games import Spec, isolation
from arena.league import Entrant, Result
from arena.league.from_record import as_recorded
from arena.match import SECRET_BYTES, Dealing, Match, Player, Terms, pack_record, seal, settings_of
from arena.store import Bot, Lease, Opening, Progress, Store
from arena.store.values import FixtureTerms
from arena.units import DAY_SECONDS

P = ParamSpec("P")
T = TypeVar("T")

_LONG_MATCH_GAMES = 20


class LeaseLost(Exception):
    """The match is no longer ours to write: it has been taken back, or is settled."""


def cost_of_absence(
    absent: Collection[str],
    terms: FixtureTerms,
    *,
    begun: bool,
    gave_way: bool = False,
    uploaded_since: Container[str] = (),
) -> Literal["house failed", "nothing", "dropped", "excused", "forfeit"]:
    """What becomes of a match when these bots have used up their allowance.

    The house's bot is ours, so nobody wins or loses by it, and a bot that has been uploaded since
    it was seated could not have come back: either way the match waits again. An excused forfeit
    moves no rating, since the match was waiting for our sake.
    """
    if terms.house in absent:
        return "house failed"
    if any(bot in uploaded_since for bot in absent):
        return "nothing"
    if not (terms.season or begun):
        return "dropped"
    return "excused" if gave_way else "forfeit"


@dataclass
class OpenMatch:
    """A referee holds one under a lease. A worker may hold one of a waiting match, to end it."""

    store: Store
    lease: Lease
    progress: Progress
    agreed: FixtureTerms
    league_name: str
    bots: list[Bot]
    """An uploaded bot has the version and the games of the upload that plays in this lease."""
    opening: Opening
    """Until the first attempt has begun, this is only proposed, and has no nonces."""
    attempts: int
    given_back_ms: int = 0

    @classmethod
    async def open(cls, store: Store, lease: Lease, *, saved: bool = True) -> Self:
        """Without `saved`, the match can only be set aside."""
        if (progress := await store.matches.open(lease, saved=saved)) is None:
            raise LeaseLost
        if not lease.fence:  # A walkover, too, is a result of the versions that its season froze.
            progress = progress._replace(uploads=await store.seasons.frozen_uploads(lease.match))
        return await cls.of(store, lease, progress)

    @classmethod
    async def of(cls, store: Store, lease: Lease, progress: Progress) -> Self:
        """This only reads, so the lease need not be held."""
        agreed = await store.seasons.terms_of(progress.fixture)
        league_name = await store.leagues.name(agreed.league)
        bots = await store.bots.get_many(progress.fixture.bots)
        for player, bot in enumerate(bots):
            if upload := await store.uploads.get(bot.id, progress.uploads.get(bot.id, "")):
                bots[player] = replace(bot, version=upload.label, games=upload.games)
        opening = progress.opening or Opening(
            tuple(Player(bot.name, bot.version) for bot in bots),
            Dealing(secrets.token_hex(SECRET_BYTES), nonces=("",) * len(bots)),
            began=progress.now,
        )
        so_far = progress.attempts, progress.given_back_ms
        return cls(store, lease, progress, agreed, league_name, bots, opening, *so_far)

    @property
    def terms(self) -> Terms:
        return Terms(
            self.lease.match,
            players=self.opening.players,
            games=self.agreed.games,
            league=self.league_name,
            season=self.agreed.season_name,
            **settings_of(self.agreed),
        )

    def propose(self, versions: Sequence[str], nonces: Sequence[str]) -> None:
        """Take what the bots said when the match was offered, unless it began long ago."""
        if self.progress.opening is None:
            self.opening = Opening(
                tuple(map(Player, (bot.name for bot in self.bots), versions)),
                replace(self.opening.dealing, nonces=tuple(nonces)),
                self.opening.began,
            )

    def match(self) -> Match:
        """The match as it was last saved. Call this, and all that plays it, by `with_game`."""
        return Match(self.terms, self.opening.dealing, self.progress.steps, isolated=True)

    async def with_game(self, work: Callable[[], T]) -> T:
        """Pinochle's code is ours, and quick. Another game's may be slow, or raise `GameError`."""
        rules = self.agreed.rules
        return await isolation.off_the_loop(rules, work) if isinstance(rules, Spec) else work()

    async def begin(self, match: Match) -> None:
        """Store the new attempt. No card may be dealt before this has returned."""
        attempt = self.progress.attempts + 1
        if not await self.store.matches.begin(self.lease, attempt, self.opening, match.steps_kept):
            raise LeaseLost
        self.attempts = attempt

    async def save(self, index: int, match: Match) -> None:
        terms, timed = match.terms, match.present
        set_over = timed.game.over and terms.cards_of(timed.number + 1) > timed.number
        for_good = timed.spoiled or (set_over if terms.repeats_chance else timed.may_pause)
        if not await self.store.matches.save(
            self.lease, index, match.step(), for_good=for_good, given_back_ms=self.given_back_ms
        ):
            raise LeaseLost

    def outcome(
        self,
        match: Match,
        ended: float,
        absent: Collection[int] = (),
        reason: str = "",
        *,
        excused: bool = False,
    ) -> tuple[Result, bytes]:
        """The result of the match, and its record. An `excused` absence moves no rating."""
        record = match.end(absent, reason)
        data, digest = seal(record)
        result = as_recorded(self._result(ended), record)
        games = tuple(
            replace(game, rated=False) if excused and recorded.forfeit == reason else game
            for game, recorded in zip(result.games, record.games, strict=True)
        )
        return replace(result, games=games, digest=digest, excused=excused), data

    async def finish(self, result: Result, record: bytes, *, keep_days: int = 0) -> None:
        """`keep_days` is for the record of a match that is no season's."""
        keep_seconds = 0 if result.season else keep_days * DAY_SECONDS
        packed = record and await self.off_the_loop(pack_record, record)
        if not await self.store.matches.finish(
            self.lease, self.attempts, result, packed, keep_seconds=keep_seconds
        ):
            raise LeaseLost

    async def set_aside(self, reason: str) -> None:
        await self.finish(replace(self._result(self.progress.now), set_aside=reason), b"")

    async def off_the_loop(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """For work on the whole record. A long one takes seconds, in which leases would run out."""
        if self.agreed.games < _LONG_MATCH_GAMES:  # A thread would cost more than it saves.
            return work(*args, **kwargs)
        return await asyncio.to_thread(work, *args, **kwargs)

    def _result(self, ended: float) -> Result:
        # Not by way of `terms`: a match whose terms cannot be must still be set aside.
        count = self.agreed.entrants_in_a_match
        players = zip(self.bots[:count], self.opening.players, strict=False)
        return Result(
            match=self.lease.match,
            league=self.agreed.league,
            season=self.agreed.season,
            entrants=tuple(Entrant(bot.id, player.version) for bot, player in players),
            games=(),
            faults=(0,) * count,
            began=self.opening.began,
            ended=ended,
            digest="",
            rated=self.agreed.rated,
            given_back_ms=self.given_back_ms,
        )
