"""A cache for what is looked up several times a move, where `lru_cache` costs twice as much."""

from collections.abc import Callable, Hashable
from typing import TypeVar

_K = TypeVar("_K", bound=Hashable)
_V = TypeVar("_V")

_MOST = 4096


class _Memo(dict[_K, _V]):
    def __init__(self, function: Callable[[_K], _V]) -> None:
        self._function = function

    def __missing__(self, key: _K) -> _V:
        if len(self) >= _MOST:
            self.clear()
        value = self[key] = self._function(key)
        return value


def memo(function: Callable[[_K], _V]) -> Callable[[_K], _V]:
    """Remember a pure function's results, and forget them all when there are too many."""
    return _Memo(function).__getitem__
