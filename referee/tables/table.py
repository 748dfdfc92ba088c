"""A table: asking bots for their moves, and holding them to their clocks and allowances."""

import asyncio
import secrets
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import count
from math import inf

from arena.games.isolation import off_the_loop
from arena.match import NONCE_BYTES, Fault, TimedGame
from arena.match.clock import Clock
from arena.service.play.counts import PlayCounts
from arena.service.play.hosting import Absent, RunnerFailed
from arena.v1 import play_pb2
from arena.wire.channels import SILENCE_SECONDS
from arena.wire.turns import Turn
from referee.tables.link import Link
from referee.tables.players import Players

START_UP_SECONDS = 40
"""How much longer than a move's time a runner may take, to fetch an upload and start a sandbox."""

_READING_SECONDS = 0.1
"""An answer is not given up for lost until this long after it was due, as it may be in our own
buffers."""


class SharedState:
    """What the tables of one referee have in common."""

    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.counts = PlayCounts()
        self.links: dict[str, Link] = {}
        """By `link_key`."""
        self.turns: dict[int, Table] = {}
        self.ids = count(1 + secrets.randbits(52))
        """Of tables and turns. From a random start, so that an answer meant for an earlier process
        names nothing here."""


class Table:
    """`gather` and `play` are awaited once a match and a deal; moves are handled as they come.

    A bot's silence may mean that we are the one who is cut off. So after a timeout or an absence
    neither returns until some bot here is heard from, or until keepalive would have closed a dead
    connection. If that loses us all the bots, the match is handed on and nobody is blamed.

    The players that are `uploaded` are timed by their runner, and are never absent.
    """

    def __init__(
        self,
        shared: SharedState,
        keys: Sequence[str],
        offer: play_pb2.Offer,
        uploaded: Collection[int] = (),
    ) -> None:
        self.id = next(shared.ids)
        self.keys = keys
        self.players = Players(self.id, keys, offer, shared.links)
        self._uploaded = uploaded
        self.on_fault: Callable[[int, Fault], None] = lambda player, fault: None
        self._shared, self._counts = shared, shared.counts
        self._allowance = offer.conditions.absence_ms / 1000
        self._absent = [0.0] * len(keys)
        self._nonces: dict[int, str] | None = None
        """Of the players that are ready, while the table waits for the rest."""
        self._timed: TimedGame
        self._lineup: Sequence[int] = ()
        self._isolated = offer.rules.HasField("other")
        """Whether the game's code runs in another process, and must be waited for."""
        self._judging = False
        self._turn = 0
        """The id of the turn that awaits an answer, or 0."""
        self._seat = self._player = 0
        self._key = ""
        self._queued_in: Link | None = None
        """The link that has yet to write the turn."""
        self._asked_at = 0.0
        self._sent_at: float | None = None
        self._allowed = 0.0
        """The seconds from then in which the answer must come."""
        self._silent_since = -inf
        self._wait: asyncio.Future[None] | None = None
        self._verdict: Absent | None = None
        self._interruption: Exception | None = None

    # What the match's coroutine awaits

    async def gather(self) -> list[str]:
        """Offer the match, and return each player's nonce once all are ready."""
        nonces = self._nonces = {}
        self._asked_at = self._shared.clock.now()
        for player in range(len(self.keys)):
            self.players.offer(player)
        await self._until_woken()
        return [nonces[player] for player in range(len(self.keys))]

    async def play(self, timed: TimedGame) -> None:
        """Play out the deal that has just been dealt."""
        self._timed, self._lineup = timed, timed.lineup
        if not self._interruption:
            self._ask(timed.seat, self._shared.clock.now())
        await self._until_woken()

    # What `LiveTables` and the links call

    @property
    def gathering(self) -> bool:
        return self._nonces is not None

    def ready(self, key: str, nonce: bytes) -> bool:
        """Returns whether that was awaited."""
        player = self.keys.index(key)
        if self._nonces is None or player in self._nonces:
            return False
        self._nonces[player] = nonce[:NONCE_BYTES].hex()
        if len(self._nonces) == len(self.keys):
            self._nonces = None
            self._wake()
        return True

    def answer(self, key: str, move: str, error: str, time_taken: float, now: float) -> bool:
        """Take an answer to the present turn. Returns whether it was this bot's to give."""
        if self._sent_at is None or key != self._key:
            return False
        took = self._reported(time_taken) if self._player in self._uploaded else now - self._sent_at
        self._counts.count_move(took)
        if self._isolated:
            self._judge_apart(partial(self._timed.answer, move, took, error))
        else:
            self._move_on(self._timed.answer(move, took, error), now)
        return True

    def start_clock(self, now: float) -> None:
        self._queued_in = None
        if self._sent_at is None:  # Otherwise it is being sent again, and its clock runs on.
            self._sent_at = now

    def rejoin(self, key: str) -> None:
        """Send all that a bot needs to go on, on its new stream."""
        player = self.keys.index(key)
        self.players.offer(player)
        for seat, holder in enumerate(self._lineup):
            if holder == player:
                self._timed.rewind(seat)
        if self._turn and self._player == player:
            turn = self._send_turn(self._shared.links[key])
            if self._sent_at is not None:
                turn.time_left -= self._shared.clock.now() - self._sent_at

    def check(self, now: float, elapsed: float) -> None:
        """Act on any deadline that has passed in the `elapsed` seconds since the last check."""
        if self._judging:
            return
        if self._turn and self._player in self._uploaded:
            if now - self._asked_at > self._longest_wait():
                self.interrupt(RunnerFailed("its runner's answer was overdue"))
        elif self._turn:
            self._check_turn(now, elapsed)
        elif self._nonces is None:
            self._wake_if_in_touch(now)
        elif any(player not in self._nonces for player in self._uploaded):
            if now - self._asked_at > START_UP_SECONDS:
                self.interrupt(RunnerFailed(f"its runner was not ready in {START_UP_SECONDS} s"))
        elif now - self._asked_at > self._allowance:
            late = [each for each in range(len(self.keys)) if each not in self._nonces]
            self._give_up_on(late, "did not get ready within", self._asked_at)

    def forgive(self, now: float) -> None:
        """Start every allowance again, after an outage of ours."""
        self._absent = [0.0] * len(self.keys)
        self._asked_at = now

    def interrupt(self, reason: Exception) -> None:
        """Stop asking. `gather` or `play` raises the reason, now or when it next has to wait."""
        self._interruption = self._interruption or reason
        self.stop_asking()
        self._wake()

    def stop_asking(self) -> None:
        self._nonces = None
        if self._turn:
            self._end_turn()

    # The turn

    def _ask(self, seat: int, now: float) -> None:
        shared = self._shared
        self._seat = seat
        self._player = player = self._lineup[seat]
        self._key = key = self.keys[player]
        self._turn = turn = next(shared.ids)
        shared.turns[turn] = self
        self._asked_at, self._sent_at = now, None
        link = shared.links.get(key)
        if link and link.skips_forced and len(legal := self._timed.game.legal) == 1:
            # The turn has taken an id, so the gaps between other seats' ids tell them nothing.
            self._sent_at = now
            self.answer(key, legal[0], "", 0.0, now)
        elif link:
            self._send_turn(link)

    def _send_turn(self, link: Link) -> Turn:
        # It is made now and not with its frame, by when the game has left the processor's cache.
        turn = Turn.next_in(self._timed, self._turn, self.id)
        self._allowed, self._queued_in = turn.time_left, link
        link.ask(self, turn)
        return turn

    def _move_on(self, fault: Fault | None, now: float) -> None:
        if fault:
            self._report(fault, self._turn)
        if self._turn:
            self._end_turn()
        if (seat := self._timed.game.seat) is None:
            self._wake_if_in_touch(now)
        else:
            self._ask(seat, now)

    def _judge_apart(self, judge: Callable[[], Fault | None]) -> None:
        """No turn is open meanwhile, so no bot's clock or allowance runs."""
        turn, self._judging = self._turn, True
        self._end_turn()

        def judged(done: asyncio.Future[Fault | None]) -> None:
            self._judging = False
            try:
                if fault := done.result():
                    self._report(fault, turn)
                if not self._interruption:
                    self._move_on(None, self._shared.clock.now())
            except Exception as error:
                self.interrupt(error)

        off_the_loop(self._timed.rules, judge).add_done_callback(judged)

    def _report(self, fault: Fault, turn: int) -> None:
        self.on_fault(self._player, fault)
        self.players.report(self._timed, turn, fault)

    def _end_turn(self) -> None:
        del self._shared.turns[self._turn]
        self._turn = 0
        if self._queued_in:
            self._queued_in.withdraw(self)
            self._queued_in = None
            self._timed.rewind(self._seat)  # Its news went into a turn that is never sent.

    def _longest_wait(self) -> float:
        return self._timed.time_left(self._timed.seat) + START_UP_SECONDS

    def _reported(self, time_taken: float) -> float:
        if not 0 <= time_taken < inf:
            raise RunnerFailed("its runner reported a time that cannot be")
        return min(time_taken, self._longest_wait())

    def _check_turn(self, now: float, elapsed: float) -> None:
        timed, player, link = self._timed, self._player, self._shared.links.get(self._key)
        # A turn that merely waits for a busy referee to write it costs the bot nothing.
        if link is None or (self._sent_at is None and link.blocked(now)):
            self._absent[player] += min(elapsed, now - self._asked_at)
        if self._absent[player] > self._allowance:
            self._give_up_on([player], "was away for more than", now - self._allowance)
        elif self._sent_at is not None:
            took = now - self._sent_at
            if took > self._allowed + _READING_SECONDS:
                self._silent_since = now
                if self._isolated:
                    self._judge_apart(partial(timed.time_out, took))
                else:
                    self._move_on(timed.time_out(took), now)

    def _give_up_on(self, players: Sequence[int], failing: str, since: float) -> None:
        names = " and ".join(self.players.names[player] for player in players)
        self._verdict = Absent(players, f"{names} {failing} {self._allowance:g} s")
        self._silent_since = max(self._silent_since, since)
        self.stop_asking()

    # The waiting

    async def _until_woken(self) -> None:
        if not self._interruption:
            self._wait = asyncio.get_running_loop().create_future()
            await self._wait
        if reason := self._interruption or self._verdict:
            raise reason

    def _wake_if_in_touch(self, now: float) -> None:
        since = self._silent_since
        if now - since >= SILENCE_SECONDS or self.players.heard_since(since):
            self._wake()

    def _wake(self) -> None:
        if self._wait and not self._wait.done():
            self._wait.set_result(None)
