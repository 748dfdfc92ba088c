"""Who meets whom, in which round and in which seat.

A half-written season is resumed by its position in `schedule`, so the order must never change.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

from arena.errors import InvalidInput
from arena.games.rules import MOST_SEATS
from arena.league.patterns import count_in_cycle, cycles_of_patterns

T = TypeVar("T")

Seats = tuple[int, ...]
"""A fixture's entrants in seat order, each as its position in the list of entrants."""


def round_robin(entrants: Iterable[T]) -> list[list[tuple[T | None, T | None]]]:
    """Rounds of pairs, in the order and seats of FIDE's Berger tables. None is a bye."""
    field: list[T | None] = list(entrants)
    _check(len(field), sides=2, cycles=1)
    rounds = _berger_table(len(field))
    field.append(None)
    return [[(field[first], field[second]) for first, second in pairs] for pairs in rounds]


def schedule(entrants: Sequence[T], sides: int, cycles: int) -> Iterator[tuple[int, tuple[T, ...]]]:
    """Each fixture of a season, lazily: its round, counted from 1, and its bots in seat order.

    Every two bots meet equally often, or in matches of four or more as nearly as can be, and no bot
    plays twice in a round. Every second cycle reverses the seats.
    """
    field = tuple(entrants)
    _check(len(field), sides, cycles)
    return (
        (number, tuple([field[position] for position in seats]))
        for number, fixtures in enumerate(_rounds(len(field), sides, cycles), start=1)
        for seats in fixtures
    )


def count_fixtures(entrants: int, sides: int, cycles: int) -> int:
    """How many fixtures `schedule` yields."""
    _check(entrants, sides, cycles)
    if sides >= 4:
        return cycles * count_in_cycle(entrants, sides)
    pairs = entrants * (entrants - 1) // 2
    return cycles * (2 * pairs if sides == 3 and entrants % 2 == 0 else pairs)


def in_rounds(owed: Iterator[Seats], look_ahead: int) -> Iterator[list[Seats]]:
    """Fill each round with the oldest fixtures that share no bot, looking only a little ahead."""
    waiting: list[Seats] = []
    while candidates := [*waiting, *islice(owed, look_ahead - len(waiting))]:
        busy: set[int] = set()
        fixtures, waiting = [], []
        for seats in candidates:
            if busy.isdisjoint(seats):
                busy.update(seats)
                fixtures.append(seats)
            else:
                waiting.append(seats)
        yield fixtures


def _check(entrants: int, sides: int, cycles: int) -> None:
    if not 2 <= sides <= MOST_SEATS:
        raise InvalidInput(f"a match has 2 to {MOST_SEATS} entrants, not {sides}")
    if entrants < sides:
        raise InvalidInput(f"a season of this game needs at least {sides} bots, not {entrants}")
    if cycles < 1:
        raise InvalidInput(f"a season has at least 1 cycle, not {cycles}")


def _rounds(entrants: int, sides: int, cycles: int) -> Iterator[list[Seats]]:
    patterns = cycles_of_patterns(entrants, sides)
    for cycle in range(cycles):
        if sides >= 4:
            rounds = in_rounds(next(patterns), look_ahead=2 * entrants)
        else:
            rounds = _rounds_of_two(entrants) if sides == 2 else _rounds_of_three(entrants)
        for fixtures in rounds:
            yield [seats[::-1] for seats in fixtures] if cycle % 2 else fixtures


def _rounds_of_two(entrants: int) -> Iterator[list[Seats]]:
    bye = entrants
    for pairs in _berger_table(entrants):
        yield [pair for pair in pairs if bye not in pair]


def _berger_table(entrants: int) -> Iterator[list[Seats]]:
    """The last entrant, or the bye after an odd field, stands still while the rest turn."""
    tables = (entrants + 1) // 2
    ring = last = 2 * tables - 1
    for number in range(ring):
        pivot = number * tables % ring
        yield [
            (last, pivot) if number % 2 else (pivot, last),
            *(((pivot + step) % ring, (pivot - step) % ring) for step in range(1, tables)),
        ]


def _rounds_of_three(entrants: int) -> Iterator[list[Seats]]:
    triples = _odd_triples(entrants) if entrants % 2 else _even_triples(entrants)
    return in_rounds(triples, look_ahead=2 * entrants)


def _odd_triples(entrants: int) -> Iterator[Seats]:
    """Every two bots meet three times.

    Round a ring of odd size, any two bots are neighbours at exactly one stride, which gives them
    two meetings, and two strides apart at exactly one, which gives the third.
    """
    for stride in range(1, entrants // 2 + 1):
        yield from _evenly_spaced(entrants, stride)


def _even_triples(entrants: int) -> Iterator[Seats]:
    """Every two bots meet six times: the cells of an idempotent Latin square, off its diagonal.

    All but the last bot form an odd ring, and play every stride in both directions. Each triple
    of stride 1 becomes three, with the last bot standing in at each seat in turn, so that each of
    the triple's pairs still meets once. Those are spread out to keep the last bot as busy as any.
    """
    ring = last = entrants - 1
    for stride, (first, second, third) in enumerate(_evenly_spaced(ring, 1)):
        yield from ((last, second, third), (first, last, third), (first, second, last))
        if stride > 1:
            yield from _evenly_spaced(ring, stride)


def _evenly_spaced(ring: int, stride: int) -> Iterator[Seats]:
    """The triples that lie `stride` apart round a ring. They put each bot once in each seat."""
    for first in range(ring):
        yield first, (first + stride) % ring, (first + 2 * stride) % ring
