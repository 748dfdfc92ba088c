"""Pairing off as many as can be: Edmonds' blossom algorithm."""

from collections import deque
from collections.abc import Callable, Iterable

Partners = Callable[[int], Iterable[int]]
"""Those with whom one may be paired, the most fitting first. It must hold both ways."""


def pair_off(size: int, partners: Partners) -> dict[int, int]:
    """Each one's mate. They choose in order, and pairs are then broken only to make more pairs."""
    mate: dict[int, int] = {}
    for one in range(size):
        if one not in mate:
            other = next((each for each in partners(one) if each not in mate), None)
            if other is not None:
                mate[one], mate[other] = other, one
    for one in reversed(range(size)):
        if one not in mate and size - len(mate) > 1:
            _augment(one, size, partners, mate)
    return mate


def _augment(root: int, size: int, partners: Partners, mate: dict[int, int]) -> None:
    """Find `root` a mate, if a chain of swaps can, and leave nobody unpaired who was paired."""
    base = list(range(size))
    parent: dict[int, int] = {}
    outer, queue = {root}, deque([root])

    def bases_to_root(one: int) -> list[int]:
        path = [base[one]]
        while path[-1] != root:
            path.append(base[parent[mate[path[-1]]]])
        return path

    def shrink(one: int, other: int) -> None:
        """An odd cycle can be left by any of its members, so they count as one from now on."""
        above = set(bases_to_root(one))
        stem = next(each for each in bases_to_root(other) if each in above)
        blossom = set()
        for at, across in ((one, other), (other, one)):
            while base[at] != stem:
                blossom |= {base[at], base[mate[at]]}
                parent[at], across = across, mate[at]
                at = parent[across]
        for each in range(size):
            if base[each] in blossom:
                base[each] = stem
                if each not in outer:
                    outer.add(each)
                    queue.append(each)

    while queue:
        one = queue.popleft()
        for other in partners(one):
            if base[one] == base[other] or mate.get(one) == other:
                continue
            if other in outer:
                shrink(one, other)
            elif other not in parent:
                parent[other] = one
                if other not in mate:
                    _swap_along(other, parent, mate)
                    return
                outer.add(mate[other])
                queue.append(mate[other])


def _swap_along(free: int | None, parent: dict[int, int], mate: dict[int, int]) -> None:
    while free is not None:
        taker = parent[free]
        released = mate.get(taker)
        mate[free], mate[taker] = taker, free
        free = released
