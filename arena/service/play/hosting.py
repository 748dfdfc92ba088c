"""The life of a leased match: offered, played and saved, then finished or handed on.

A referee lives it, or a runner if no bot is remote. The `Venue` is all that differs.
"""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Sequence
from functools import partial
from traceback import format_tb
from typing import Protocol, TypeVar

import structlog

from arena.games import GameError
from arena.league import Result, tally
from arena.match import MOST_REPLAYS, Fault, FaultKind, Match, TimedGame, commitment_to
from arena.service.play.counts import PlayCounts
from arena.service.play.open_match import LeaseLost, OpenMatch, cost_of_absence
from arena.store import LEASE_SECONDS, Bot, Lease, Store
from arena.v1 import play_pb2
from arena.wire.play import match_end
from arena.wire.terms import offer_of

T = TypeVar("T")

_INQUEST_SECONDS = LEASE_SECONDS + 0.5
"""A runner that is still live so long after it failed a match did not simply die."""
_NOT_READY = "not ready to play"


class Patiently(Protocol):
    """Makes a call to the store, again and again until the store takes it."""

    def __call__(self, call: Callable[[], Awaitable[T]], /) -> Awaitable[T]: ...


class HandOn(Exception):
    """The match cannot go on here, through no fault of its own. The deal in play is dropped."""


class RunnerFailed(Exception):
    """The runner of the table's uploaded bots has let it down. No bot is charged for that."""


class Absent(Exception):
    """Some players have used up their allowance, and lose what is left of the match."""

    def __init__(self, players: Sequence[int], reason: str) -> None:
        super().__init__(reason)
        self.players = players


class Venue(Protocol):
    """Where one match's bots are asked for their moves. Any call may raise one of those three."""

    name: str

    def admit(self, opened: OpenMatch) -> list[Bot]:
        """The match's bots, as they now are."""

    async def gather(
        self, bots: Sequence[Bot], offer: play_pb2.Offer, on_fault: Callable[[int, Fault], None]
    ) -> list[str]:
        """Offer the match, and return each player's nonce once all are ready."""

    def check_may_deal(self) -> None: ...

    async def play(self, timed: TimedGame) -> float:
        """Play out the deal that has just been dealt. Returns the seconds given back for stalls."""

    async def announce(self, timed: TimedGame) -> None:
        """Tell each seat how a game ended."""

    async def close(self, ends: Sequence[play_pb2.MatchEnd]) -> None:
        """Tell each player that the table is closed."""


class HostedMatch:
    def __init__(
        self,
        lease: Lease,
        store: Store,
        venue: Venue,
        patiently: Patiently,
        counts: PlayCounts,
        record_days: int,
    ) -> None:
        self.on_finish: Callable[[], object] = lambda: None
        """Called as soon as the result is stored."""
        self._lease = lease
        self._store = store
        self._venue = venue
        self._patiently = patiently
        self._counts = counts
        self._record_days = record_days
        self._seated = 0
        """How many players have been offered the match, and not yet told that it is closed."""
        self._log = structlog.get_logger().bind(match=lease.match)

    async def run(self) -> None:
        try:
            opened = await self._patiently(lambda: OpenMatch.open(self._store, self._lease))
            try:
                await self._host(opened)
            except GameError as error:
                await self._set_aside(opened, str(error))
        except HandOn as reason:
            await self._hand_on(str(reason))
        except RunnerFailed as reason:
            await self._let_go(str(reason))
            # Were the slot freed at once, a dead or broken runner would be given match after match.
            await asyncio.sleep(_INQUEST_SECONDS)
            await self._patiently(partial(self._store.runners.give_up, self._lease, str(reason)))
        except LeaseLost:
            await self._hand_on(f"the {self._venue.name}'s lease on the match ran out")
        except Exception as error:
            # Not its message, which could hold a hidden card or the secret.
            failure = f"the {self._venue.name} failed with {type(error).__name__}"
            self._log.error(
                "match failed", reason=failure, traceback="".join(format_tb(error.__traceback__))
            )
            await self._hand_on(failure, blame=True)

    async def _host(self, opened: OpenMatch) -> None:
        bots = self._venue.admit(opened)
        terms, versions, match = opened.terms, [bot.version for bot in bots], None
        try:
            if unable := [each for each, bot in enumerate(bots) if not bot.plays(terms.rules)]:
                names = " and ".join(bots[player].name for player in unable)
                raise Absent(unable, f"{names} no longer plays {terms.rules.base}")
            opened.propose(versions, nonces=await self._gather(opened, bots))
            match = await opened.with_game(opened.match)
            await self._play(opened, match)
        except Absent as absence:
            await self._charge(opened, match, absence)
        else:
            if match.over:
                await self._finish(opened, match)
            else:
                await self._set_aside(opened, _why_hopeless(opened, match))

    async def _charge(self, opened: OpenMatch, match: Match | None, absence: Absent) -> None:
        absent = [opened.bots[player].id for player in absence.players]
        current = await self._patiently(self._store.uploads.current)
        since = current.keys() - opened.progress.uploads
        match cost_of_absence(
            absent, opened.agreed, begun=opened.attempts > 0, uploaded_since=since
        ):
            case "house failed":
                # With blame, so that a house that is never ready does not hold the match for ever.
                await self._hand_on(f"the house's bot failed: {absence}", blame=True)
            case "nothing":
                await self._hand_on("a bot could not come back, as it now plays by an upload")
            case "dropped":
                await self._drop(str(absence), absent)
            case _:
                match = match or await opened.with_game(opened.match)
                await self._finish(opened, match, absence.players, str(absence))

    async def _play(self, opened: OpenMatch, match: Match) -> None:
        """Until the match is over or hopeless."""
        await self._patiently(lambda: opened.begin(match))
        step, casual = match.steps_kept, not opened.agreed.season
        while True:
            if match.present.may_pause:
                self._venue.check_may_deal()
            timed = match.next_game()
            await opened.with_game(partial(timed.deal, opened.attempts))
            given_back = await self._venue.play(timed)
            opened.given_back_ms += round(given_back * 1000)
            self._counts.given_back += given_back
            if match.over or match.hopeless:
                return
            await self._patiently(partial(opened.save, step, match))
            step += 1
            if timed.spoiled:
                # A new attempt brings fresh cards, and makes every bot forget the game.
                raise HandOn(f"the house's bot was at fault: game {timed.number} is played again")
            if timed.game.over:
                await self._venue.announce(timed)
            give_way = partial(self._store.casual.give_way, self._lease)
            if casual and timed.may_pause and await self._patiently(give_way):
                raise HandOn("it gives way to a season or a trial, and will go on later")

    async def _finish(
        self, opened: OpenMatch, match: Match, absent: Collection[int] = (), reason: str = ""
    ) -> None:
        in_play = match.over or (match.present.game.seat is not None)
        ended = await self._patiently(self._store.now)
        result, record = await opened.off_the_loop(opened.outcome, match, ended, absent, reason)
        await self._patiently(lambda: opened.finish(result, record, keep_days=self._record_days))
        self.on_finish()
        self._log.info(
            "match finished", games=len(result.games), faults=result.faults, reason=reason
        )
        if self._seated and in_play:
            await self._venue.announce(match.present)
        await self._close(_ends(result, opened.bots, reason))

    async def _set_aside(self, opened: OpenMatch, reason: str) -> None:
        await self._patiently(lambda: opened.set_aside(reason))
        self._log.error("match set aside", reason=reason)
        await self._close_table(f"it is set aside, as {reason}")

    async def _drop(self, reason: str, missing: Sequence[str]) -> None:
        await self._patiently(lambda: self._store.casual.drop(self._lease, _NOT_READY, missing))
        self._log.info("match dropped", reason=reason)
        await self._close_table(f"it is dropped, as {reason}")

    async def _hand_on(self, reason: str, *, blame: bool = False) -> None:
        await self._let_go(reason)
        failure = reason if blame else ""
        await self._patiently(lambda: self._store.matches.release(self._lease, failure))

    async def _let_go(self, reason: str) -> None:
        if self._seated:
            self._log.info("match handed on", reason=reason)
        await self._close_table(reason)

    async def _close_table(self, reason: str) -> None:
        await self._close([match_end(reason=reason) for _ in range(self._seated)])

    async def _close(self, ends: Sequence[play_pb2.MatchEnd]) -> None:
        if self._seated:
            self._seated = 0
            await self._venue.close(ends)

    async def _gather(self, opened: OpenMatch, bots: Sequence[Bot]) -> list[str]:
        offer = offer_of(opened.terms, attempt=opened.attempts + 1)
        offer.commitment = commitment_to(opened.opening.dealing.secret)
        logged: set[tuple[int, FaultKind]] = set()
        # The venue keeps `note`. If that kept `self`, only a full collection would free the match.
        counts, log = self._counts, self._log

        def note(player: int, fault: Fault) -> None:
            counts.count_fault(fault.kind)
            if (player, fault.kind) not in logged:
                logged.add((player, fault.kind))
                # Not the reason, which may name cards that are still in the bot's hand.
                log.info("first fault", bot=bots[player].name, kind=fault.kind)

        self._seated = len(bots)
        return await self._venue.gather(bots, offer, note)


def _why_hopeless(opened: OpenMatch, match: Match) -> str:
    house, game = opened.bots[-1].name, match.present.number
    return f"the house's bot, {house}, spoiled game {game} with a fault {MOST_REPLAYS + 1} times"


def _ends(result: Result, bots: Sequence[Bot], reason: str) -> list[play_pb2.MatchEnd]:
    totals = tally(result)
    return [
        match_end([totals[bot.id, how] for how in ("won", "drawn", "lost")], reason, result.digest)
        for bot in bots
    ]
