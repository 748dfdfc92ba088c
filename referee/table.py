"""A table: asking bots for their moves, and holding them to their clocks and allowances."""

import asyncio
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from arena.match import NONCE_BYTES, Fault, TimedGame
from arena.v1 import play_pb2
from arena.wire.channels import SILENCE_SECONDS
from arena.wire.turns import add_turn, fault_kind_to_wire, game_end
from referee.link import Link

if TYPE_CHECKING:
    from referee.hall import Hall

_READING_SECONDS = 0.1
"""An answer is not given up for lost until this long after it was due, as it may be in our own
buffers. Nor is a turn that waits no longer than this to be written held against the bot."""


class HandOn(Exception):
    """The match cannot go on here, through no fault of its own. The deal in play is dropped."""


class Absent(Exception):
    """Some players have used up their allowance, and lose what is left of the match."""

    def __init__(self, players: Sequence[int], reason: str) -> None:
        super().__init__(reason)
        self.players = players


class Table:
    """`gather` and `play` are awaited once a match and a deal; moves are handled as they come."""

    def __init__(self, hall: "Hall", id: int, bots: Sequence[str], offer: play_pb2.Offer) -> None:
        self.id = id
        self.bots = bots
        self.on_fault: Callable[[int, Fault], None] = lambda player, fault: None
        self._hall = hall
        self._offer = offer
        self._offer.table = id
        self._allowance = offer.conditions.absence_ms / 1000
        self._absent = [0.0] * len(bots)
        self._nonces: dict[int, str] | None = None
        """Of the players that are ready, while the table waits for the rest."""
        self._followed = [0] * offer.rules.seats
        """The game whose events each seat has been sent from the start, on its present stream."""
        self._timed: TimedGame | None = None
        self._turn = 0
        """The id of the turn that awaits an answer, or 0."""
        self._player = 0
        self._asked_at = 0.0
        self._sent_at: float | None = None
        self._timed_out_at: float | None = None
        self._wait: asyncio.Future[None] | None = None
        self._interruption: Exception | None = None

    # What the match's coroutine awaits

    async def gather(self) -> list[str]:
        """Offer the match, and return each player's nonce once all are ready."""
        nonces = self._nonces = {}
        self._asked_at = self._hall.clock.now()
        for player in range(len(self.bots)):
            self._send_offer(player)
        await self._until_woken()
        return [nonces[player] for player in range(len(self.bots))]

    async def play(self, timed: TimedGame) -> None:
        """Play out the deal that has just been dealt."""
        self._timed = timed
        if timed.game.seat is not None and not self._interruption:
            self._ask(timed, self._hall.clock.now())
            await self._until_woken()
        # A timeout may be a sign that we are the one who is cut off. So the deal is not over until
        # a bot is heard from, or until keepalive would have told us of a dead connection.
        if not self._in_contact(self._hall.clock.now()) or timed.game.seat is not None:
            await self._until_woken()

    def announce(self, timed: TimedGame) -> None:
        """Tell each seat how a game ended."""
        for seat, player in enumerate(timed.lineup):
            if link := self._link(player):
                link.tell(
                    game_end(timed, seat, table=self.id, from_start=self._lost_track(timed, seat))
                )

    def close(self, ends: Sequence[play_pb2.MatchEnd]) -> None:
        """Tell each player that the table is closed."""
        self._end_turn()
        for player, end in enumerate(ends):
            if link := self._link(player):
                end.table = self.id
                link.tell(end)

    # What the hall and the links call

    @property
    def gathering(self) -> bool:
        return self._nonces is not None

    def ready(self, bot: str, nonce: bytes) -> bool:
        """Returns whether that was awaited."""
        player = self.bots.index(bot)
        if self._nonces is None or player in self._nonces:
            return False
        self._nonces[player] = nonce[:NONCE_BYTES].hex()
        if len(self._nonces) == len(self.bots):
            self._nonces = None
            self._wake()
        return True

    def answer(self, bot: str, answer: play_pb2.Answer, now: float) -> bool:
        """Take an answer to the present turn. Returns whether it was this bot's to give."""
        timed = self._timed
        if timed is None or self._sent_at is None or bot != self.bots[self._player]:
            return False
        took = now - self._sent_at
        self._hall.metrics.count_move(took)
        self._move_on(timed, timed.answer(answer.move, took, answer.error), now)
        return True

    def write_turn(self, frame: play_pb2.PlayResponse) -> int:
        timed = self._timed
        assert timed
        return add_turn(
            frame,
            timed,
            turn=self._turn,
            table=self.id,
            from_start=self._lost_track(timed, timed.seat),
            used=0.0 if self._sent_at is None else self._hall.clock.now() - self._sent_at,
        )

    def start_clock(self, now: float) -> None:
        if self._sent_at is None:  # Otherwise it is being sent again, and its clock runs on.
            self._sent_at = now
            if now - self._asked_at > _READING_SECONDS:
                self._absent[self._player] += now - self._asked_at

    def rejoin(self, bot: str) -> None:
        """Send all that a bot needs to go on, on its new stream."""
        player = self.bots.index(bot)
        self._send_offer(player)
        for seat, holder in enumerate(self._timed.lineup if self._timed else ()):
            if holder == player:
                self._followed[seat] = 0
        if self._turn and self._player == player and (link := self._link(player)):
            link.ask(self)

    def check(self, now: float) -> None:
        """Act on any deadline that has passed."""
        if self._turn and self._sent_at is not None:
            assert self._timed
            took = now - self._sent_at
            if took > self._timed.time_left(self._timed.seat) + _READING_SECONDS:
                self._timed_out_at = now
                self._move_on(self._timed, self._timed.time_out(took), now)
        elif self._turn:
            if self._absent[self._player] + now - self._asked_at > self._allowance:
                self._give_up_on([self._player], "was away for more than")
        elif self._nonces is not None:
            if now - self._asked_at > self._allowance:
                late = [each for each in range(len(self.bots)) if each not in self._nonces]
                self._give_up_on(late, "did not get ready within")
        elif self._timed_out_at is not None and self._in_contact(now):
            self._wake()

    def forgive(self, now: float) -> None:
        """Start every allowance again, after an outage of ours."""
        self._absent = [0.0] * len(self.bots)
        self._asked_at = now

    def interrupt(self, reason: Exception) -> None:
        """Stop asking. `gather` or `play` raises the reason, now or when it next has to wait."""
        self._interruption = self._interruption or reason
        self._nonces = None
        self._end_turn()
        self._wake()

    # The turn

    def _ask(self, timed: TimedGame, now: float) -> None:
        self._player = timed.lineup[timed.seat]
        self._turn = self._hall.open_turn(self)
        self._asked_at, self._sent_at = now, None
        if link := self._hall.links.get(self.bots[self._player]):
            link.ask(self)

    def _move_on(self, timed: TimedGame, fault: Fault | None, now: float) -> None:
        if fault:
            self._report(timed, fault)
        self._end_turn()
        if timed.game.seat is None:
            self._wake()
        else:
            self._ask(timed, now)

    def _end_turn(self) -> None:
        if self._turn:
            del self._hall.turns[self._turn]
            self._turn = 0
            if link := self._hall.links.get(self.bots[self._player]):
                link.withdraw(self)

    def _report(self, timed: TimedGame, fault: Fault) -> None:
        self.on_fault(self._player, fault)
        if link := self._link(self._player):
            link.tell(
                play_pb2.Fault(
                    table=self.id,
                    game=timed.number,
                    seat=fault.seat,
                    turn=self._turn,
                    kind=fault_kind_to_wire(fault.kind),
                    reason=fault.reason,
                    time_charged=fault.charged_ms / 1000,
                    count=timed.faults[self._player],
                )
            )

    def _give_up_on(self, players: Sequence[int], failing: str) -> None:
        names = " and ".join(self._offer.players[player] for player in players)
        self.interrupt(Absent(players, f"{names} {failing} {self._allowance:g} s"))

    def _in_contact(self, now: float) -> bool:
        since = self._timed_out_at
        if since is not None:
            links = filter(None, map(self._hall.links.get, self.bots))
            if now - since < SILENCE_SECONDS and all(link.heard_at < since for link in links):
                return False
            self._timed_out_at = None
        return True

    def _lost_track(self, timed: TimedGame, seat: int) -> bool:
        """Whether the seat needs the game's events from the start. It is about to be sent them."""
        lost, self._followed[seat] = self._followed[seat] != timed.number, timed.number
        return lost

    def _send_offer(self, player: int) -> None:
        if link := self._link(player):
            offer = play_pb2.Offer(you=player)
            offer.MergeFrom(self._offer)
            link.tell(offer)

    def _link(self, player: int) -> Link | None:
        return self._hall.links.get(self.bots[player])

    async def _until_woken(self) -> None:
        if not self._interruption:
            self._wait = asyncio.get_running_loop().create_future()
            await self._wait
        if self._interruption:
            raise self._interruption

    def _wake(self) -> None:
        if self._wait and not self._wait.done():
            self._wait.set_result(None)
