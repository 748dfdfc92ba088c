"""What a view proves about the other hands, in a game with no talon."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from random import Random

from arena.rules.cards import CARDS, Card, Suit, counted
from arena.rules.deal import receivers
from arena.rules.events import Event, EventKind
from arena.rules.following import beats, ruled_out
from arena.rules.imagination.sharing import Combination, HandConstraints, Sharing
from arena.rules.melds import MELD_CLASSES, Meld, MeldClass, MeldTable, marriage, meld_table
from arena.rules.moves import Move
from arena.rules.view import View


class HiddenHands:
    """Every clue becomes a limit on a hand as it was dealt, leaving out a turned card.

    If the opponents have passed cards unseen, the limits are on their hands after that, and each
    imagined deal is taken back through a pass of its own.
    """

    def __init__(self, view: View) -> None:
        rules = view.rules
        self._view = view
        self._events: dict[EventKind, list[Event]] = {kind: [] for kind in EventKind}
        for event in view.events:
            self._events[event.kind].append(event)
        self._turned = [event.cards[0] for event in self._events[EventKind.TURN_UP]]
        self._own = list(self._events[EventKind.HAND][0].cards)
        if self._turned and view.seat == view.dealer:
            self._own.remove(*self._turned)
        pool = [rules.copies * (card in rules.pack) for card in CARDS]
        for card in self._own + self._turned:
            pool[card.number] -= 1

        self._hands = [
            HandConstraints(rules.hand_size, counted(()), pool.copy()) for _ in range(rules.seats)
        ]
        self._gained = [counted(()) for _ in range(rules.seats)]
        """By seat and card, the change since the deal, as far as the clues have been read."""
        self._unseen_pass = bool(
            rules.pass_cards
            and view.trump
            and not self._events[EventKind.GIVE]
            and view.events[-1].kind is not EventKind.TRUMP
        )
        self._read_marriage()
        self._read_cards_handed_over()
        if view.trump:
            self._read_melds(view.trump)
            self._read_tricks(view.trump)
        self._sharing = Sharing(pool, self._hands[: view.seat] + self._hands[view.seat + 1 :])
        self._receivers = receivers(rules, view.dealer)[::-1]
        self.possible = self._sharing.count > 0

    def deal(self, rng: Random) -> tuple[list[Card], list[Move]]:
        """A pack, and the moves that the view was not shown."""
        view = self._view
        hands = self._sharing.deal(rng)
        hands.insert(view.seat, self._own.copy())
        hands[view.dealer] += self._turned
        gifts = self._take_back_pass(hands, rng) if self._unseen_pass else []
        return [hands[seat].pop() for seat in self._receivers][::-1], gifts

    def _read_marriage(self) -> None:
        view, bidder = self._view, self._view.bidder
        if bidder is None or not view.rules.needs_marriage:
            return
        if not view.trump:
            hand = self._hands[bidder]
            marriages = hand.barred if self._events[EventKind.FORFEIT] else hand.wanted
            marriages.extend(dict.fromkeys(marriage(suit), 1) for suit in Suit)
            return
        for card in marriage(view.trump):
            if not self._unseen_pass:
                self._holds(bidder, card)
                continue
            # It may have been passed, but only within the pair; and a pass of one leaves half.
            assert view.partner is not None
            self._hands[view.partner].most[card.number] -= 1
            if view.rules.pass_cards == 1:
                self._hands[bidder].wanted.append({card: 1})

    def _read_cards_handed_over(self) -> None:
        rules, dealer = self._view.rules, self._view.dealer
        for card in self._turned:
            self._hands[dealer].size -= 1
            self._gained[dealer][card.number] += 1
        for event in self._events[EventKind.EXCHANGE]:
            self._hand_over(event.cards[0], event.seat, dealer)
            self._hand_over(event.cards[1], dealer, event.seat)
        for event in self._events[EventKind.GIVE]:
            self._hand_over(event.cards[0], event.seat, (event.seat + rules.sides) % rules.seats)

    def _read_melds(self, trump: Suit) -> None:
        """The referee shows a hand's best meld, so the hand holds that and nothing better."""
        view, rules = self._view, self._view.rules
        table, dix = meld_table(rules, trump), rules.dix(trump)
        dix_is_spent = dix in self._turned or bool(self._events[EventKind.EXCHANGE])
        first_cards = {e.seat: e.cards[0] for e in self._events[EventKind.PLAY][: rules.seats]}
        if rules.has_auction:
            shown = self._unseen_pass or len(self._events[EventKind.GIVE]) == 2 * rules.pass_cards
        else:
            shown = dix_is_spent or len(self._events[EventKind.DECLINE]) == rules.seats - 1

        for seat, hand in enumerate(self._hands):
            if seat == view.seat or not (seat in first_cards if rules.late_melds else shown):
                continue
            extra = self._gained[seat].copy()
            if seat == view.dealer and dix_is_spent:
                extra[dix.number] -= 1
            if rules.late_melds and not rules.first_card_melds and first_cards[seat] is not dix:
                extra[first_cards[seat].number] -= 1
            held, barred = _meaning_of(view.melds[seat], table, rules.copies)
            for card, copies in held.items():
                hand.least[card.number] = max(hand.least[card.number], copies - extra[card.number])
            hand.barred += [{c: n - extra[c.number] for c, n in each.items()} for each in barred]

    def _read_tricks(self, trump: Suit) -> None:
        rules = self._view.rules
        for place, event in enumerate(self._events[EventKind.PLAY]):
            seat, card = event.seat, event.cards[0]
            most, gained = self._hands[seat].most, self._gained[seat]
            self._holds(seat, card)
            gained[card.number] -= 1
            if place % rules.seats == 0:
                led, best = card.suit, card
                continue
            for lacked in ruled_out(card, led, best, trump, rules.heading):
                most[lacked.number] = min(most[lacked.number], -gained[lacked.number])
            if beats(card, best, trump):
                best = card

    def _holds(self, seat: int, card: Card) -> None:
        least = self._hands[seat].least
        least[card.number] = max(least[card.number], 1 - self._gained[seat][card.number])

    def _hand_over(self, card: Card, giver: int, taker: int) -> None:
        self._holds(giver, card)
        self._gained[giver][card.number] -= 1
        self._gained[taker][card.number] += 1

    def _take_back_pass(self, hands: Sequence[list[Card]], rng: Random) -> list[Move]:
        """Turn the hands into some that were dealt, and return the gifts that lead from those."""
        view, rules = self._view, self._view.rules
        assert view.bidder is not None
        assert view.trump
        bidder, partner = hands[view.bidder], hands[(view.bidder + rules.sides) % rules.seats]
        needed = marriage(view.trump) if rules.needs_marriage else ()

        returned = _take(partner, [card for card in needed if card not in bidder])
        returned += _take(partner, rng.sample(partner, rules.pass_cards - len(returned)))
        bidder += returned
        kept = _take(bidder, needed)
        given = _take(bidder, rng.sample(bidder, rules.pass_cards))
        bidder += kept
        partner += given
        return [Move.give(card) for card in given + returned]


def _take(hand: list[Card], cards: Sequence[Card]) -> list[Card]:
    for card in cards:
        hand.remove(card)
    return list(cards)


@lru_cache(maxsize=1024)
def _meaning_of(
    melds: tuple[Meld, ...], table: MeldTable, copies: int
) -> tuple[Combination, list[Combination]]:
    """The cards that a hand has if these are its best melds, and the combinations that it lacks."""
    held: Counter[Card] = Counter()
    for kind in MeldClass:
        held |= Counter(c for meld in melds if MELD_CLASSES[meld.name] is kind for c in meld.cards)
    barred: list[Combination] = []
    for cards in sorted(table.patterns, key=len):
        for times in range(1, copies + 1):
            more = counted(held.elements())
            for card in cards:
                more[card.number] = max(more[card.number], times)
            if any(all(more[c.number] >= n for c, n in each.items()) for each in barred):
                break
            if tuple(table.best(more)) != melds:
                barred.append({card: times for card in cards if held[card] < times})
                break
    return held, barred
