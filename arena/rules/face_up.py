"""Melds announced one at a time, whose cards lie face up and remember how they have served."""

from collections.abc import Sequence
from typing import NamedTuple

from arena.rules.cards import Card
from arena.rules.melds import MELD_CLASSES, Meld, MeldClass


class Melded(NamedTuple):
    """One copy of a card that lies face up."""

    card: Card
    served: tuple[tuple[MeldClass, int], ...] = ()
    """The class and the size of each meld that it has been in. A higher meld has more cards."""

    def may_serve_in(self, meld: Meld) -> bool:
        own = MELD_CLASSES[meld.name]
        return all(kind is not own or size < len(meld.cards) for kind, size in self.served)

    def serving_in(self, meld: Meld) -> "Melded":
        return Melded(self.card, (*self.served, (MELD_CLASSES[meld.name], len(meld.cards))))


FaceUp = tuple[Melded, ...]
"""A player's melded cards that are still held, the earliest melded first."""


def announce(meld: Meld, held: Sequence[int], face_up: FaceUp) -> FaceUp | None:
    """What lies face up after this meld, with new cards last; None if it cannot be announced.

    `held` is how many the hand has of each card in `CARDS`, those face up included.
    """
    unmelded = {card: held[card.number] for card in meld.cards}
    if 0 in unmelded.values():
        return None
    for melded in face_up:
        if melded.card in unmelded:
            unmelded[melded.card] -= 1

    new = list(meld.cards)
    reused: dict[int, Card] = {}
    for place, melded in enumerate(face_up):
        if melded.card in new and melded.may_serve_in(meld):
            new.remove(melded.card)
            reused[place] = melded.card
    if not new:
        # A meld needs a card that has not been melded, so a twin from the hand must stand in.
        twin = next((card for card in meld.cards if unmelded[card]), None)
        if twin is None:
            return None
        del reused[max(place for place, card in reused.items() if card is twin)]
        new = [twin]
    if any(new.count(card) > unmelded[card] for card in new):
        return None
    return (
        *(old.serving_in(meld) if place in reused else old for place, old in enumerate(face_up)),
        *(Melded(card).serving_in(meld) for card in new),
    )


def after_playing(card: Card, face_up: FaceUp) -> FaceUp:
    """Of two identical cards, the one melded earlier is played first."""
    for place, melded in enumerate(face_up):
        if melded.card is card:
            return face_up[:place] + face_up[place + 1 :]
    return face_up
