"""Who meets whom when a match has four entrants or more.

The bots stand in a ring, and a *pattern* of places, one for each seat, is played at every turn of
it. So each bot plays equally often in each seat, and two bots meet once for each time that their
distance round the ring occurs in a pattern. It remains to choose patterns that use all distances
evenly.
"""

from collections.abc import Iterator
from itertools import chain
from math import ceil

_PASSES = 60


def count_in_cycle(entrants: int, seats: int) -> int:
    """The matches of one cycle. As many bots as seats have only one match to play."""
    return 1 if entrants == seats else entrants * _patterns_in_cycle(entrants, seats)


def cycles_of_patterns(entrants: int, seats: int) -> Iterator[Iterator[tuple[int, ...]]]:
    """The matches of each cycle, without end. Later ones make up for what earlier ones left out."""
    ring = _Ring(entrants, seats)
    while True:
        if entrants == seats:
            yield iter([tuple(range(seats))])
        else:
            yield chain.from_iterable(map(ring.turned, ring.next_patterns()))


def _patterns_in_cycle(entrants: int, seats: int) -> int:
    """Enough for a bot to meet each other 1½ times on average: in a large field, once or twice."""
    meetings_in_a_pattern = seats * (seats - 1)
    return ceil(1.5 * (entrants - 1) / meetings_in_a_pattern)


class _Ring:
    def __init__(self, size: int, seats: int) -> None:
        self._size, self._seats = size, seats
        self._meetings = [0] * size
        """How often a bot meets the one that far ahead of it."""
        self._start = 0

    def turned(self, pattern: list[int]) -> Iterator[tuple[int, ...]]:
        for turn in range(self._size):
            yield tuple((place + turn) % self._size for place in pattern)

    def next_patterns(self) -> list[list[int]]:
        """Put each place where it adds least to the unevenness, then move them until it is gone."""
        patterns = [[0] for _ in range(_patterns_in_cycle(self._size, self._seats))]
        for pattern in patterns:
            for _ in range(self._seats - 1):
                self._add_best(pattern)
        for attempt in range(_PASSES):
            for pattern in patterns:
                if max(self._meetings) - min(self._meetings[1:]) <= 1:
                    return patterns
                # Moving two at once gets out of where no single move helps.
                moved = 2 if attempt % 4 == 1 else 1
                for _ in range(moved):
                    self._count(pattern.pop(0), pattern, -1)
                for _ in range(moved):
                    self._add_best(pattern)
        return patterns

    def _add_best(self, pattern: list[int]) -> None:
        size, meetings = self._size, self._meetings

        def unevenness(place: int) -> int:
            """How much it would add to the sum of the squares of the meetings."""
            gaps = [(place - other) % size for other in pattern]
            gaps += [size - gap for gap in gaps]
            return sum([2 * meetings[gap] + gaps.count(gap) for gap in gaps])

        # Starting somewhere new each time breaks ties differently, with no need of randomness.
        self._start += 1
        places = ((self._start**2 // 3 + step) % size for step in range(size))
        best = min((place for place in places if place not in pattern), key=unevenness)
        self._count(best, pattern, +1)
        pattern.append(best)

    def _count(self, place: int, others: list[int], change: int) -> None:
        for other in others:
            self._meetings[(place - other) % self._size] += change
            self._meetings[(other - place) % self._size] += change
