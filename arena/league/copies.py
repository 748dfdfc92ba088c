"""Telling whether bots choose the same moves, from their answers in one fixed set of positions."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")

Choices = Sequence[int]
"""For each position that a bot got to: the place of its move among the legal ones, or one of:"""
WAVERED = -1
"""It was asked twice, and gave two moves."""
FAULT = -2

LEAST_POSITIONS = 40
"""In fewer than these, bots that have nothing in common too often agree."""
_MOST_WAVERING = 0.05
"""Of its positions. The sample `search` wavers in about twice as many."""


def why_incomparable(choices: Choices) -> str:
    """Empty if it can be compared."""
    if choices.count(WAVERED) > _MOST_WAVERING * len(choices):
        return "it plays at random"
    if (steady := sum(choice >= 0 for choice in choices)) < LEAST_POSITIONS:
        return f"it chose a move in only {steady} positions, and {LEAST_POSITIONS} are needed"
    return ""


def same_moves(one: Choices, other: Choices) -> bool:
    """Positions in which either wavered say nothing.

    A bot that now and then breaks a tie at random can repeat itself there by luck, and so differ
    even from itself. That is rarer than one position for every two in which it is seen to waver.
    """
    excused, agreed = min(one.count(WAVERED), other.count(WAVERED)) // 2, 0
    for ours, theirs in zip(one, other, strict=False):
        if ours >= 0 and theirs >= 0:
            agreed += ours == theirs
            if ours != theirs and (excused := excused - 1) < 0:
                return False
    return agreed >= LEAST_POSITIONS


def positions_agreed(group: Iterable[Choices]) -> int:
    """In how many all of them chose the same move."""
    return sum(min(each) == max(each) >= 0 for each in zip(*group, strict=False))


def groups_of(items: Iterable[T], alike: Callable[[T, T], bool]) -> list[list[T]]:
    """Each item is with all that it is like. Some groups have only one."""
    groups: list[list[T]] = []
    for item in items:
        joined, apart = [], []
        for group in groups:
            if any(alike(item, other) for other in group):
                joined += group
            else:
                apart.append(group)
        groups = [*apart, [*joined, item]]
    return groups
