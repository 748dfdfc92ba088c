"""What a hand may yet meld while the talon lasts, doubles and second helpings included."""

from collections import Counter
from dataclasses import dataclass, replace
from math import comb, prod
from typing import Self

from arena.sdk import Card, Meld, View
from sample_bots import melding

FOLLOWED_UP = 0.7
"""The chance that a card which is waited for and drawn leads to an announcement."""


@dataclass(frozen=True)
class Prospects:
    hand: Counter[Card]
    face_up: Counter[Card]
    announced: tuple[Counter[Card], ...]
    unseen: Counter[Card]
    luck: float
    """The chance of drawing any one unseen card while there is still a trick to meld it in."""

    @classmethod
    def of(cls, view: View) -> Self:
        draws = melding.turns_left(view.talon_size) - 1
        return cls(
            Counter(view.hand),
            Counter(view.face_up[view.seat]),
            tuple(Counter(meld.cards) for meld in view.melds[view.seat]),
            Counter(view.unseen),
            draws / (len(view.unseen) + 1),
        )

    def chance(self, meld: Meld) -> float:
        """That of being able to announce it; 1 if it is ready."""
        cards = Counter(meld.cards)
        unmelded = self.hand - self.face_up
        # What has served in this meld, or in a higher one of its class, cannot serve again.
        usable = unmelded if any(cards <= earlier for earlier in self.announced) else self.hand
        if lacking := cards - usable:
            return prod(self._drawing(card, copies) for card, copies in lacking.items())
        return float(bool(cards & unmelded))

    def after_playing(self, card: Card) -> Self:
        played = Counter([card])
        return replace(self, hand=self.hand - played, face_up=self.face_up - played)

    def after_announcing(self, meld: Meld) -> Self:
        cards = Counter(meld.cards)
        return replace(self, face_up=self.face_up | cards, announced=(*self.announced, cards))

    def _drawing(self, card: Card, copies: int) -> float:
        out, luck = self.unseen[card], self.luck
        exactly = (comb(out, n) * luck**n * (1 - luck) ** (out - n) for n in range(copies, out + 1))
        return FOLLOWED_UP**copies * sum(exactly)
