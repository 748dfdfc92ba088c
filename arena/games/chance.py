"""Chance that follows from a match's secret, in a way that any language can repeat."""

from bisect import bisect
from collections.abc import Sequence
from hashlib import shake_256
from itertools import accumulate
from struct import unpack_from
from typing import TypeVar

T = TypeVar("T")

_KEY_BYTES = 16


class Chance:
    """Each draw takes the next 128-bit key from SHAKE-256 of a seed."""

    def __init__(self, seed: str) -> None:
        self.reseed(seed)

    def reseed(self, seed: str) -> None:
        """For the arena, which does this after each save."""
        self._stream = shake_256(seed.encode())
        self._bytes = b""
        self.draws = 0

    def shuffled(self, items: Sequence[T]) -> list[T]:
        """Sorted by a key for each. Every order is equally likely unless two keys are equal."""
        keys = self._keys(len(items))
        return [items[place] for place in sorted(range(len(items)), key=keys.__getitem__)]

    def choice(self, items: Sequence[T], weights: Sequence[float] | None = None) -> T:
        """With `weights`, the key's first 53 bits are a fraction of the way through their sum."""
        key = int.from_bytes(self._keys(1)[0])
        if weights is None:
            return items[key % len(items)]
        sums = list(accumulate(weights))
        return items[bisect(sums, (key >> 75) / 2**53 * sums[-1], hi=len(items) - 1)]

    def _keys(self, count: int) -> list[bytes]:
        start, self.draws = self.draws, self.draws + count
        if len(self._bytes) < _KEY_BYTES * self.draws:  # It can only be read from its start.
            self._bytes = self._stream.digest(_KEY_BYTES * (self.draws + start))
        return list(unpack_from(f"{_KEY_BYTES}s" * count, self._bytes, _KEY_BYTES * start))
