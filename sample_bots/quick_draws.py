"""A rollout's play while the talon lasts: the sum that `talon` makes, with far less to work out."""

from arena.rules import CARDS, Game, beats, meld_table
from arena.sdk import Card, EventKind, Move, Rank, Ruleset, Suit
from sample_bots import melding, talon
from sample_bots.quick_tricks import has_won

DRAWN_IN_TIME = 0.3
"""The chance of drawing the one card that a meld lacks, if that card is in the talon."""


class QuickDraws:
    """A player's *wishes* are the melds that it has yet to announce: their cards and points."""

    def __init__(self, rules: Ruleset, trump: Suit) -> None:
        self.trump, self.points = trump, rules.card_points
        self.usual_card = rules.deal_points / len(rules.pack)
        melds = meld_table(rules, trump).melds
        singles = [meld for meld in melds if len(set(meld.cards)) == len(meld.cards)]
        self.wishes = {frozenset(meld.cards): meld.points for meld in singles}
        self.meld_points = {meld.name: meld.points for meld in melds}
        self.later = {card: self._worth_later(card) for card in CARDS}
        self.beaters = {c: {other for other in CARDS if beats(other, c, trump)} for c in CARDS}
        self.higher = {c: {b for b in self.beaters[c] if b.suit is c.suit} for c in CARDS}

    def play(self, game: Game) -> None:
        """Play until the talon is gone, or the game is claimed."""
        wishes, read = [self.wishes.copy(), self.wishes.copy()], 0
        while (seat := game.seat) is not None and game.talon:
            if has_won(game, seat):
                game.apply(Move.CLAIM)
                break
            if game.legal[0] is Move.DECLINE:
                game.apply(self._announcement(game.legal))
                continue
            for event in game.events[read:]:
                if event.meld:
                    wishes[event.seat].pop(frozenset(event.cards), None)
            read = len(game.events)
            game.apply(Move.play(self._card(game, seat, wishes[seat])))

    def _announcement(self, legal: tuple[Move, ...]) -> Move:
        best = max(legal, key=lambda move: self.meld_points.get(move.meld, 0))
        return Move.EXCHANGE if best.meld == "dix" and Move.EXCHANGE in legal else best

    def _card(self, game: Game, seat: int, wishes: dict[frozenset[Card], int]) -> Card:
        hand, last, turns = game.hand(seat), game.events[-1], melding.turns_left(len(game.talon))
        held = set(hand)
        cost, ready = self.later.copy(), 0
        for cards, points in wishes.items():
            if not (lacking := cards - held):
                ready, worth = max(ready, points), float(points)
            elif turns > 1 and len(lacking) == 1 and not lacking.isdisjoint(game.talon):
                worth = DRAWN_IN_TIME * points
            else:
                continue
            for card in cards:
                if hand.count(card) == 1:
                    cost[card] += worth

        stake = ready * (1 if turns <= 2 else talon.URGENCY)
        if last.kind is EventKind.PLAY:
            stake += self.points[last.cards[0].number]
            chances = dict.fromkeys(held & self.beaters[last.cards[0]], 1.0)
        else:
            stake += self.usual_card
            theirs, plain = set(game.hand(1 - seat)), 1 - talon.TRUMPS_A_LEAD
            chances = {
                card: 1 if card.suit is self.trump else plain
                for card in held
                if theirs.isdisjoint(self.higher[card])
            }
        for card, chance in chances.items():
            cost[card] -= chance * (stake + self.points[card.number])
        return min(reversed(hand), key=cost.__getitem__)

    def _worth_later(self, card: Card) -> float:
        own = self.points[card.number]
        if card.suit is self.trump:
            return own + talon.TRUMP_TAKES * self.usual_card
        wins = talon.TOP_CARD_WINS * 0.4 ** (Rank.ACE - card.rank)
        return wins * (own + self.usual_card) + (1 - wins) * talon.COMES_HOME * own
