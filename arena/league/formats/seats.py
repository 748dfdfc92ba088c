"""Who takes the first seat when the pairs depend on results."""

from collections import Counter
from collections.abc import Iterable

from arena.league.formats.values import Meeting


def seat_balance(meetings: Iterable[Meeting]) -> Counter[str]:
    """How many more times each bot has sat first than second."""
    balance: Counter[str] = Counter()
    for meeting in meetings:
        first, second = meeting.bots
        balance[first] += 1
        balance[second] -= 1
    return balance


def seated(higher: str, lower: str, balance: Counter[str], turn: int) -> tuple[str, str]:
    """First the one that has sat first less. If neither has, the higher on even turns."""
    pair = (lower, higher) if turn % 2 else (higher, lower)
    return pair if balance[pair[0]] <= balance[pair[1]] else (pair[1], pair[0])
