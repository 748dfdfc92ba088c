"""Sharing out the hidden cards, so that every deal within some limits is equally likely.

Dealing until a deal fits could take thousands of tries, and swapping cards about cannot reach
every deal that fits. So the deals are counted, a card at a time, and then one is picked.
"""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product
from math import factorial, prod
from random import Random
from typing import NamedTuple

from arena.rules.cards import CARDS, Card

Combination = dict[Card, int]
"""Cards, each with a number of copies. A hand has it if it has at least so many of every one."""


@dataclass
class HandConstraints:
    """What is known of one hidden hand. `least` and `most` are copies of each card in `CARDS`."""

    size: int
    least: list[int]
    most: list[int]
    barred: list[Combination] = field(default_factory=list)
    """It has none of these."""
    wanted: list[Combination] = field(default_factory=list)
    """It has one of these at least. Only one hand may have any."""


class _Split(NamedTuple):
    """One way to share the copies of one card."""

    cards: tuple[tuple[int, Card], ...]
    """Those beyond each hand's least, with the hand that takes each."""
    orders: int
    shift: int
    spares: int
    """The bits of the combinations that it leaves possible."""


# The cards of a meld come close together, so that few combinations are ever half made.
_ORDER = sorted(CARDS, key=lambda card: "789TAJ".index(card[0]) if card[0] not in "KQ" else 6)
_STILL_WANTED = 1


class Sharing:
    """All the ways to give out `pool`, which is how many there are of each card in `CARDS`.

    A *step* shares the copies of one card. `live` has a bit for each combination that the steps so
    far have left possible. The ways to finish from there are counted for all sizes of hand at once,
    in a table that is packed into one integer: to give a hand a card is then to shift the table.
    """

    def __init__(self, pool: Sequence[int], hands: Sequence[HandConstraints]) -> None:
        self._certain = [[c for c in CARDS for _ in range(hand.least[c.number])] for hand in hands]
        self._lay_out_table(pool, hands)
        self._steps: list[tuple[list[_Split], int]] = []
        """For each, its splits, and the bits of the combinations that it completes."""
        self._plan_steps(pool, hands)
        self._tables: dict[tuple[int, int], int] = {}
        self._choices: dict[tuple[int, int, int], tuple[list[int], list[tuple[_Split, int]]]] = {}
        overfull = any(sum(hand.least) > hand.size for hand in hands)
        self.count = 0 if overfull else self._ways(0, self._all_live, self._full_hands)
        """How many deals there are, if the copies of a card are told apart."""

    def deal(self, rng: Random) -> list[list[Card]]:
        """One of the deals, hand by hand."""
        hands = [cards.copy() for cards in self._certain]
        live, cell = self._all_live, self._full_hands
        for step in range(len(self._steps)):
            totals, outcomes = self._choices.get((step, live, cell)) or self._weigh(
                step, live, cell
            )
            split, live = outcomes[bisect(totals, rng.random() * totals[-1], hi=len(totals) - 1)]
            cell -= split.shift
            for hand, card in split.cards:
                hands[hand].append(card)
        return hands

    def _lay_out_table(self, pool: Sequence[int], hands: Sequence[HandConstraints]) -> None:
        """It has an axis for each hand but the last, which takes whatever is left."""
        stride = (len(hands) ** sum(pool)).bit_length()
        self._one_cell = self._all_cells = (1 << stride) - 1
        self._strides, self._full_hands = [], 0
        for hand in hands[:-1]:
            room = max(hand.size - sum(hand.least), 0)
            self._strides.append(stride)
            self._full_hands += room * stride
            self._all_cells = sum(self._all_cells << held * stride for held in range(room + 1))
            stride *= room + 1 + max(pool)  # With a margin, for an overfull hand to fall into.

    def _plan_steps(self, pool: Sequence[int], hands: Sequence[HandConstraints]) -> None:
        # By card: the hand, the copies and the bit of each combination that it is part of.
        parts: dict[Card, list[tuple[int, int, int]]] = {card: [] for card in CARDS}
        completes = dict.fromkeys(CARDS, 0)
        bit, self._wanted = _STILL_WANTED, 0
        for place, hand in enumerate(hands):
            for wanted, combinations in enumerate((hand.barred, hand.wanted)):
                self._wanted |= wanted and bool(combinations)
                for combination in combinations:
                    if all(copies <= hand.most[c.number] for c, copies in combination.items()):
                        bit <<= 1
                        self._wanted |= wanted and bit
                        completes[max(combination, key=_ORDER.index)] |= bit
                        for card, copies in combination.items():
                            parts[card].append((place, copies, bit))
        self._all_live = 2 * bit - 2 | self._wanted

        for card in _ORDER:
            least = tuple([hand.least[card.number] for hand in hands])
            most = tuple([hand.most[card.number] for hand in hands])
            if not (pool[card.number] or parts[card] or any(least)):
                continue
            splits = []
            for shares, cards, orders in _shares(card, pool[card.number], least, most):
                shift = sum([self._strides[hand] for hand, _ in cards if hand < len(hands) - 1])
                broken = sum([bit for hand, copies, bit in parts[card] if shares[hand] < copies])
                splits.append(_Split(cards, orders, shift, ~broken))
            self._steps.append((splits, completes[card]))

    def _outcomes(self, step: int, live: int) -> Iterator[tuple[_Split, int]]:
        """The splits that complete nothing barred, each with what is live after it."""
        splits, completes = self._steps[step]
        for split in splits:
            after = live & split.spares
            if not after & completes:
                yield split, after
            elif not after & completes & ~self._wanted:
                yield split, after & ~self._wanted

    def _table(self, step: int, live: int) -> int:
        if step == len(self._steps):
            return 0 if live & _STILL_WANTED else 1
        table = self._tables.get((step, live))
        if table is None:
            table = 0
            for split, after in self._outcomes(step, live):
                table += split.orders * self._table(step + 1, after) << split.shift
            table = self._tables[step, live] = table & self._all_cells
        return table

    def _ways(self, step: int, live: int, cell: int) -> int:
        return self._table(step, live) >> cell & self._one_cell if cell >= 0 else 0

    def _weigh(self, step: int, live: int, cell: int) -> tuple[list[int], list[tuple[_Split, int]]]:
        """The outcomes that lead to a deal, and a running total of how many deals each leads to."""
        totals, outcomes, total = [], [], 0
        for split, after in self._outcomes(step, live):
            if ways := self._ways(step + 1, after, cell - split.shift):
                total += split.orders * ways
                totals.append(total)
                outcomes.append((split, after))
        self._choices[step, live, cell] = totals, outcomes
        return totals, outcomes


@lru_cache(maxsize=4096)
def _shares(
    card: Card, copies: int, least: tuple[int, ...], most: tuple[int, ...]
) -> list[tuple[tuple[int, ...], tuple[tuple[int, Card], ...], int]]:
    """How many each hand may take; its cards beyond the least; in how many orders that can be."""
    return [
        (
            shares,
            tuple((hand, card) for hand, n in enumerate(shares) for _ in range(n - least[hand])),
            factorial(copies) // prod(map(factorial, shares)),
        )
        for shares in product(*map(range, least, [n + 1 for n in most]))
        if sum(shares) == copies
    ]
