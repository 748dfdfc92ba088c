"""One game of a match: the rules, with a clock on each seat and a count of each bot's faults."""

from collections.abc import Collection, Sequence
from operator import attrgetter
from typing import Any

from msgspec import Struct

from arena.errors import InvalidInput, tamed
from arena.games.engine import new_engine
from arena.games.rules import IllegalMove, visible
from arena.match.dealing import Dealing
from arena.match.record import DealRecord, Fault, FaultKind, GameRecord
from arena.match.terms import Terms

_KEPT_CHARACTERS = 200
"""Of a fault's texts. A replay compares them, so this is part of the record's format."""
_is_private = attrgetter("seen_by")


class SeatState(Struct, gc=False):
    """What is kept for one seat, side by side, since a busy referee's time goes on cache misses."""

    time_left: float
    """The seconds that it may take over one move: the time for a move, and its bank."""
    bank: float
    charged: float = 0.0
    """The seconds that its last move took."""
    spent: float = 0.0
    """In the present deal."""
    told: int = 0
    """How many of the game's events it has had as news. At 0, it is told them all."""


class TimedGame:
    """Whoever drives it measures the time that each answer took; it never looks at a clock."""

    def __init__(
        self, terms: Terms, dealing: Dealing, number: int, *, isolated: bool = False
    ) -> None:
        """`isolated` is as for `new_engine`."""
        move_time, bank = terms.conditions.move_ms / 1000, terms.conditions.bank_ms / 1000
        self.rules = terms.rules
        self.number = number
        self.lineup = terms.lineup(number)
        self.game = new_engine(terms.rules, isolated=isolated)
        self.deals: list[DealRecord] = []
        """Those that are over."""
        self.faults = [0] * len(terms.players)
        self.seats = tuple(SeatState(move_time + bank, bank) for _ in self.lineup)
        self.forfeit = ""
        self.losers: frozenset[int] = frozenset()
        """The players who forfeited."""
        self.spoiled = False
        """Whether a fault of the house's bot has ended it. It must then be played again."""
        self._terms = terms
        self._read_move = self.game.read_move
        self._dealing = dealing
        self._move_time = move_time
        # For the record of the deal that is being played:
        self._attempt, self._pack = 1, ""
        self._moves: list[str] = []
        self._faults: list[Fault] = []

    @property
    def seat(self) -> int:
        """The seat whose turn it is."""
        seat = self.game.seat
        if seat is None:
            raise InvalidInput("it is nobody's turn")
        return seat

    @property
    def may_pause(self) -> bool:
        """Between two deals: whether the match could stop here, and lose nothing of this game."""
        return self.game.over or not self.deals or self.rules.resumes

    def deal(self, attempt: int = 1) -> None:
        """Shuffle and start the next deal."""
        seed = self._dealing.seed(attempt, self._terms.cards_of(self.number), len(self.deals) + 1)
        self._attempt, self._pack = attempt, self.game.begin(seed)
        self._moves, self._faults = [], []
        for each in self.seats:
            each.spent = 0.0

    def time_left(self, seat: int) -> float:
        """The seconds that the seat may take over one move."""
        return self.seats[seat].time_left

    def rewind(self, seat: int) -> None:
        """Make the whole game news to the seat again."""
        self.seats[seat].told = 0

    def news(self, seat: int) -> list[Any]:
        """What the seat has seen since it was last told."""
        events, state = self.game.events, self.seats[seat]
        news, state.told = events[state.told :], len(events)
        return visible(news, seat) if any(map(_is_private, news)) else news

    def answer(self, text: str, took: float, error: str = "") -> Fault | None:
        """Make the move of the seat whose turn it is, or else charge it a fault."""
        if took > self._move_time and took > self.time_left(self.seat):
            return self.time_out(took, text, error)
        if error:
            return self.fault(FaultKind.ERROR, text, error, took)
        try:
            self._make(self._read_move(text), took)
        except IllegalMove as refusal:
            return self.fault(FaultKind.ILLEGAL, text, str(refusal), took)
        except InvalidInput as refusal:
            return self.fault(FaultKind.MALFORMED, text, str(refusal), took)
        return None

    def time_out(self, took: float, late_answer: str = "", error: str = "") -> Fault:
        """Charge a fault for an answer that came late, or that has not come in `took` seconds."""
        allowed = self.time_left(self.seat)
        reason = f"seat {self.seat} had {allowed:.3f} s, and gave no answer until {took:.3f} s"
        reason += f": {error}" if error else ""
        return self.fault(FaultKind.TIMEOUT, late_answer, reason, took)

    def fault(self, kind: FaultKind, answer: str, reason: str, took: float) -> Fault:
        """Charge a fault: make the first legal move, or forfeit the game if it is one too many."""
        seat = self.seat
        player = self.lineup[seat]
        fault = Fault(
            seat,
            len(self._moves),
            kind,
            tamed(answer, _KEPT_CHARACTERS),
            tamed(reason, _KEPT_CHARACTERS),
            charged_ms=_milliseconds(took),
            left_ms=_milliseconds(self.time_left(seat)),
            last_charged_ms=_milliseconds(self.seats[seat].charged),
        )
        self._faults.append(fault)
        self.faults[player] += 1
        if player == self._terms.house:
            self._charge(seat, took)
            self.spoiled = True
            self.award((), "")
        elif self.faults[player] < self._terms.conditions.fault_limit:
            self._make(self.game.legal[0], took)
        else:
            self._charge(seat, took)
            name = self._terms.players[player].name
            self.award([player], f"{name} reached the limit of faults, {self.faults[player]}")
        return fault

    def award(self, losers: Collection[int], reason: str) -> None:
        """End the game here and now, with these players last."""
        mid_deal = self.game.seat is not None
        self.forfeit, self.losers = reason, frozenset(losers)
        sides = self._terms.sides(self.number)
        self.game.forfeit(sides[player] for player in losers)
        if mid_deal:
            self._close_deal()

    def restore_clocks(self, deal: DealRecord) -> None:
        """After a deal has been played again from its record, take its times from there too."""
        for state, bank_ms in zip(self.seats, deal.bank_ms, strict=True):
            self._set_bank(state, bank_ms / 1000)
        self.deals[-1] = deal

    def record(self, first_deal: int = 0) -> GameRecord:
        """The game so far, with its deals from that index on."""
        sides = self._terms.sides(self.number)
        return GameRecord(
            self.lineup,
            tuple(self.deals[first_deal:]),
            places=self._places(sides) if self.game.over and not self.spoiled else (),
            scores=tuple(self.game.scores[side] for side in sides),
            forfeit=self.forfeit,
            spoiled=self.spoiled,
        )

    def _places(self, sides: Sequence[int]) -> tuple[int, ...]:
        # The rules would place a partner with the offender, and all first if all had forfeited.
        if self.losers and (self._terms.seating == "mixed" or len(self.losers) == len(sides)):
            return forfeit_places(len(sides), self.losers)
        return tuple(self.game.places[side] for side in sides)

    def _make(self, move: str, took: float) -> None:
        game: Any = self.game
        seat = game.seat
        game.apply(move)
        self._moves.append(move)
        self._charge(seat, took)
        if game.seat is None:
            self._close_deal()

    def _charge(self, seat: int, took: float) -> None:
        state = self.seats[seat]
        state.charged = took
        state.spent += took
        if took > self._move_time:
            self._set_bank(state, max(0.0, state.bank - (took - self._move_time)))

    def _set_bank(self, state: SeatState, seconds: float) -> None:
        state.bank, state.time_left = seconds, self._move_time + seconds

    def _close_deal(self) -> None:
        self.deals.append(
            DealRecord(
                self._attempt,
                self._pack,
                ", ".join(self._moves),
                self.game.scores,
                spent_ms=tuple([_milliseconds(each.spent) for each in self.seats]),
                bank_ms=tuple([_milliseconds(each.bank) for each in self.seats]),
                faults=tuple(self._faults),
            )
        )


def forfeit_places(entrants: int, losers: Collection[int]) -> tuple[int, ...]:
    """The losers are last, and all others first."""
    return tuple(entrants if entrant in losers else 1 for entrant in range(entrants))


def _milliseconds(seconds: float) -> int:
    return round(seconds * 1000)
