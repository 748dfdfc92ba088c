"""Playing a recorded deal again, through the code that first refereed it."""

from collections.abc import Iterator

from msgspec.structs import replace

from arena.errors import InvalidInput
from arena.match.record import DealRecord, Fault, moves_before
from arena.match.timed_game import TimedGame


def replay_deal(
    timed: TimedGame, deal: DealRecord, *, cut_short: tuple[tuple[int, ...], str] | None = None
) -> Iterator[tuple[str, Fault | None]]:
    """Deal, and make the recorded moves. Raises `InvalidInput` where the record cannot be true.

    Before each turn this yields the move that is about to be made and the fault that is about to be
    charged, if any; the move is empty if the fault forfeits the game. `cut_short` holds the absent
    players and the reason, if they broke off the match in this deal.
    """
    timed.deal(deal.attempt)
    moves, before = deal.each_move(), moves_before(timed.rules, len(timed.deals) + 1)
    part = "deal" if timed.rules.has_deals else "saved part"
    faults = {fault.move: fault for fault in deal.faults}
    turns = [*moves, ""] if len(moves) in faults else moves
    for index, move in enumerate(turns):
        if timed.game.seat is None:
            raise InvalidInput(f"the {part} is over after {index} moves, but the record has more")
        fault = faults.get(index)
        yield move, fault
        if fault:
            timed.fault(fault.kind, fault.answer, fault.reason, fault.charged_ms / 1000)
        elif refusal := timed.answer(move, 0):
            raise InvalidInput(f"move {before + index + 1}: {refusal.reason}")
    if timed.game.seat is not None:
        if not cut_short:
            raise InvalidInput(f"the moves stop before the {part} is over")
        timed.award(*cut_short)
    _compare(deal, timed.deals[-1])
    timed.restore_clocks(deal)


def _compare(recorded: DealRecord, replayed: DealRecord) -> None:
    if recorded.pack != replayed.pack:
        raise InvalidInput("the cards are not those that the secret and the nonces give")
    if recorded.scores != replayed.scores:
        raise InvalidInput(f"the scores should be {replayed.scores}, not {recorded.scores[:4]}")
    if not len(recorded.bank_ms) == len(recorded.spent_ms) == len(replayed.bank_ms):
        raise InvalidInput("the clocks are not one for each seat")
    if recorded.moves != replayed.moves or _untimed(recorded) != _untimed(replayed):
        raise InvalidInput("the moves and the faults do not agree with each other")


def _untimed(deal: DealRecord) -> list[Fault]:
    """The faults, without the times that follow from earlier moves, which are replayed untimed."""
    return [replace(fault, left_ms=0, last_charged_ms=0) for fault in deal.faults]
