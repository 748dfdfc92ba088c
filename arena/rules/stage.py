"""What every stage of a deal is: it asks seats for moves until it is over."""

from typing import Self

from arena.errors import either
from arena.rules.deal import Deal, shallow_copy
from arena.rules.moves import Move


class DealStage:
    """A part of a deal. It begins when it is made, and is over when it has no legal moves.

    Whatever a stage keeps beside its deal is immutable, so that a shallow copy is a whole one.
    """

    seat: int
    legal: tuple[Move, ...]

    def __init__(self, deal: Deal) -> None:
        self.deal = deal
        self.seat = deal.leader
        self.legal = ()

    def apply(self, move: Move) -> None:
        """Make one of the legal moves."""
        raise NotImplementedError

    def objection(self, move: Move) -> str:
        """Why a move is not legal, to follow the seat's name. It names no other seat's cards."""
        return f"answered {move!r} but must choose {either([repr(m) for m in self.legal])}"

    def copy(self, deal: Deal) -> Self:
        twin = shallow_copy(self)
        twin.deal = deal
        return twin
