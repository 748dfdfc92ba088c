"""The life of a match at a referee: offered, played and saved, then finished or handed on."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Sequence
from functools import partial
from traceback import format_tb
from typing import Protocol, TypeVar

import structlog

from arena.league import Result, tally
from arena.match import MOST_REPLAYS, Fault, FaultKind, Match, commitment_to
from arena.service.play.open_match import LeaseLost, OpenMatch
from arena.store import LEASE_SECONDS, Bot, Lease, Store
from arena.v1 import play_pb2
from arena.wire.terms import conditions_to_wire, rules_to_wire
from referee.hall import STOPPING, Hall
from referee.link import line_of
from referee.table import Absent, HandOn, RunnerFailed, Table

T = TypeVar("T")

_INQUEST_SECONDS = LEASE_SECONDS + 0.5
"""A runner that is still live so long after it failed a match did not simply die."""
_NOT_READY = "not ready to play"


class Patiently(Protocol):
    """Makes a call to the store, again and again until the store takes it."""

    def __call__(self, call: Callable[[], Awaitable[T]], /) -> Awaitable[T]: ...


class Hosting:
    def __init__(
        self, lease: Lease, store: Store, hall: Hall, patiently: Patiently, record_days: int
    ) -> None:
        self.uploads: Collection[str] = ()
        """The bots that a runner plays for, once the lease has been opened."""
        self._lease = lease
        self._store = store
        self._hall = hall
        self._patiently = patiently
        self._record_days = record_days
        self._table: Table | None = None
        self._log = structlog.get_logger().bind(match=lease.match)

    def interrupt(self, reason: Exception) -> None:
        if self._table:
            self._table.interrupt(reason)

    async def run(self) -> None:
        try:
            await self._host(
                await self._patiently(lambda: OpenMatch.open(self._store, self._lease))
            )
        except HandOn as reason:
            await self._hand_on(str(reason))
        except RunnerFailed as reason:
            self._let_go(str(reason))
            # Were the slot freed at once, a dead or broken runner would be given match after match.
            await asyncio.sleep(_INQUEST_SECONDS)
            await self._patiently(partial(self._store.runners.give_up, self._lease, str(reason)))
        except LeaseLost:
            await self._hand_on("the referee's lease on the match ran out")
        except Exception as error:
            # Not its message, which could hold a hidden card or the secret.
            failure = f"the referee failed with {type(error).__name__}"
            self._log.error(
                "match failed", reason=failure, traceback="".join(format_tb(error.__traceback__))
            )
            await self._hand_on(failure, blame=True)

    async def _host(self, opened: OpenMatch) -> None:
        hall, self.uploads = self._hall, opened.progress.uploads
        remote = [bot.id for bot in opened.bots if bot.id not in self.uploads]
        # The worker that placed it went by our last heartbeat.
        if hall.draining or not all(map(hall.has_room, remote)):
            raise HandOn("a bot or the referee no longer takes it")
        bots = [hall.links[bot.id].bot if bot.id in remote else bot for bot in opened.bots]
        terms, versions, match = opened.terms, [bot.version for bot in bots], None
        try:
            if unable := [each for each, bot in enumerate(bots) if not bot.plays(terms.rules)]:
                names = " and ".join(bots[player].name for player in unable)
                raise Absent(unable, f"{names} no longer plays {terms.rules.base}")
            table = self._table = self._open_table(opened)
            opened.propose(versions, nonces=await table.gather())
            match = opened.match()
            await self._play(opened, match, table)
        except Absent as absence:
            if terms.house in absence.players:
                # With blame, so that a house that is never ready does not hold the match for ever.
                await self._hand_on(f"the house's bot failed: {absence}", blame=True)
                return
            absent = {bots[player].id for player in absence.players}.intersection(remote)
            if absent.intersection(await self._patiently(self._store.uploads.current)):
                raise HandOn("a bot could not come back, as it now plays by an upload") from None
            if opened.agreed.season or opened.attempts:
                await self._finish(opened, match or opened.match(), absence.players, str(absence))
            else:
                await self._drop(str(absence), [bots[player].id for player in absence.players])
        else:
            await (self._finish(opened, match) if match.over else self._set_aside(opened, match))

    async def _play(self, opened: OpenMatch, match: Match, table: Table) -> None:
        """Until the match is over or hopeless."""
        await self._patiently(lambda: opened.begin(match))
        step = match.steps_kept
        while True:
            if self._hall.draining:
                raise HandOn(STOPPING)
            if self.uploads and table.players.runner_leaving():
                raise HandOn("the runner is stopping")
            timed = match.next_game()
            timed.deal(opened.attempts)
            await table.play(timed)
            if match.over or match.hopeless:
                return
            await self._patiently(partial(opened.save, step, match))
            step += 1
            if timed.spoiled:
                # A new attempt brings fresh cards, and makes every bot forget the game.
                raise HandOn(f"the house's bot was at fault: game {timed.number} is played again")
            if timed.game.over:
                table.players.announce(timed)

    async def _finish(
        self, opened: OpenMatch, match: Match, absent: Collection[int] = (), reason: str = ""
    ) -> None:
        in_play = match.over or (match.present.game.seat is not None)
        ended = await self._patiently(self._store.now)
        result, record = opened.outcome(match, ended, absent, reason)
        await self._patiently(lambda: opened.finish(result, record, keep_days=self._record_days))
        self._log.info(
            "match finished", games=len(result.games), faults=result.faults, reason=reason
        )
        if self._table:
            if in_play:
                self._table.players.announce(match.present)
            self._hall.close_table(self._table, _ends(result, opened.bots, reason))

    async def _set_aside(self, opened: OpenMatch, match: Match) -> None:
        house, game = opened.bots[-1].name, match.present.number
        reason = (
            f"the house's bot, {house}, spoiled game {game} with a fault {MOST_REPLAYS + 1} times"
        )
        await self._patiently(lambda: opened.set_aside(reason))
        self._log.error("match set aside", reason=reason)
        self._close_table(f"it is set aside, as {reason}")

    async def _drop(self, reason: str, missing: Sequence[str]) -> None:
        await self._patiently(lambda: self._store.casual.drop(self._lease, _NOT_READY, missing))
        self._log.info("match dropped", reason=reason)
        self._close_table(f"it is dropped, as {reason}")

    async def _hand_on(self, reason: str, *, blame: bool = False) -> None:
        self._let_go(reason)
        failure = reason if blame else ""
        await self._patiently(lambda: self._store.matches.release(self._lease, failure))

    def _let_go(self, reason: str) -> None:
        if self._table:
            self._log.info("match handed on", reason=reason)
        self._close_table(reason)

    def _close_table(self, reason: str) -> None:
        if self._table:
            ends = [play_pb2.MatchEnd(reason=reason) for _ in self._table.lines]
            self._hall.close_table(self._table, ends)

    def _open_table(self, opened: OpenMatch) -> Table:
        terms = opened.terms
        offer = play_pb2.Offer(
            match=terms.match,
            league=terms.league,
            season=terms.season,
            rules=rules_to_wire(terms.rules),
            conditions=conditions_to_wire(terms.conditions),
            games=terms.games,
            players=[player.name for player in terms.players],
            commitment=commitment_to(opened.opening.dealing.secret),
            attempt=opened.attempts + 1,
        )

        logged: set[tuple[int, FaultKind]] = set()

        def note(player: int, fault: Fault) -> None:
            self._hall.metrics.count_fault(fault.kind)
            if (player, fault.kind) not in logged:
                logged.add((player, fault.kind))
                # Not the reason, which may name cards that are still in the bot's hand.
                self._log.info("first fault", bot=offer.players[player], kind=fault.kind)

        tickets = [self._lease if bot.id in self.uploads else None for bot in opened.bots]
        lines = [line_of(bot.id, each) for bot, each in zip(opened.bots, tickets, strict=True)]
        uploaded = {player for player, ticket in enumerate(tickets) if ticket}
        table = self._hall.open_table(lines, offer, uploaded)
        table.on_fault = note
        return table


def _ends(result: Result, bots: Sequence[Bot], reason: str) -> list[play_pb2.MatchEnd]:
    totals = tally(result)
    return [
        play_pb2.MatchEnd(
            finished=True,
            reason=reason,
            digest=result.digest,
            won=totals[bot.id, "won"],
            drawn=totals[bot.id, "drawn"],
            lost=totals[bot.id, "lost"],
        )
        for bot in bots
    ]
