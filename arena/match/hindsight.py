"""One game of a verified record, seen again: as each seat saw it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from arena.errors import NotFound, Refused
from arena.match.deal_replay import replay_deal
from arena.match.record import DealRecord, Fault, Record, moves_before
from arena.match.timed_game import TimedGame
from arena.words import so_many


class Decision(NamedTuple):
    """A turn: what the seat was given, and what came of it."""

    view: Any
    """A record has the clock of a faulty turn. Other turns get the bank as the deal began."""
    turn: int
    """Its number in the deal, or in the game if that has no deals, from 1."""
    move: str
    """After a fault it is the referee's, or empty if the fault forfeits the game."""
    fault: Fault | None
    fresh: bool
    """Whether the whole game is news, as at a first turn, and at the first after a resumption."""


def decisions(record: Record, game: int) -> Iterator[Decision]:
    """Every turn of the game of that number (from 1)."""
    timed = TimedGame(record.terms, record.dealing, game)
    last_attempt: dict[int, int] = {}
    for number, deal in enumerate(record.games[game - 1].deals, 1):
        first = moves_before(timed.rules, number) + 1
        for turn, (move, fault) in enumerate(turns_of(record, timed, deal), first):
            seat = timed.seat
            fresh, last_attempt[seat] = last_attempt.get(seat) != deal.attempt, deal.attempt
            if fresh:
                timed.rewind(seat)
            view = replace(
                timed.game.view(seat),
                news=tuple(timed.news(seat)),
                time_left=fault.left_ms / 1000 if fault else timed.time_left(seat),
                time_charged=fault.last_charged_ms / 1000 if fault else timed.seats[seat].charged,
            )
            yield Decision(view, turn, move, fault, fresh)


def check_place(record: Record, game: int | None, deal: int | None, move: int | None) -> None:
    """Refuse a place that the record does not have. What is None is not checked."""
    rules = record.terms.rules
    if deal is not None and not rules.has_deals:
        raise Refused(f"{rules.name} has no deals, only games and their moves: leave out --deal")
    if game is None:
        return
    _check_number(game, "game", len(record.games), "the match")
    deals, where = record.games[game - 1].deals, f"game {game}"
    if deal is not None:
        _check_number(deal, "deal", len(deals), where)
        deals, where = deals[deal - 1 : deal], f"deal {deal} of {where}"
    if move is not None:
        _check_number(move, "move", sum(map(_turns_in, deals)), where)


def _check_number(number: int, what: str, count: int, whole: str) -> None:
    if not 1 <= number <= count:
        there_are = so_many(count, what)
        raise NotFound(f"there is no {what} {number}: {whole} has {there_are}")


def _turns_in(deal: DealRecord) -> int:
    """A fault that forfeits the game is a turn with no move."""
    moves = len(deal.each_move())
    return moves + any(fault.move == moves for fault in deal.faults)


def turns_of(
    record: Record, timed: TimedGame, deal: DealRecord
) -> Iterator[tuple[str, Fault | None]]:
    return replay_deal(timed, deal, cut_short=(record.absent, record.reason))
