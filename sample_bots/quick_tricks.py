"""A rollout's tricks: rules of thumb, with every hand in sight, at a few microseconds a card."""

from arena.rules import CARDS, Game, beats
from arena.sdk import Card, EventKind, Move, Suit
from sample_bots.bits import ONE, SUIT, mask, packed

_CARD = {Move.play(card): card for card in CARDS}

# Of the cards that cannot take a trick: first to give to a partner, and first to throw away.
_TO_GIVE, _TO_THROW = "KTQJ987A", "789JQKTA"

# The merit of each kind of lead. Making an opponent trump is worth a slightly higher card.
_WINNER, _FOR_PARTNER, _FORCING_LOSER, _LOSER = 60, 40, 24, 20


def has_won(game: Game, seat: int) -> bool:
    """Whether a claim is allowed, and would win."""
    return game.legal[-1] is Move.CLAIM and game.scores[seat] + game.points(seat) >= game.target


class QuickTricks:
    """How to play to a trick when the other hands can be seen."""

    def __init__(self, trump: Suit) -> None:
        self.trump, self.trumps = trump, SUIT[trump]
        self.beaters = {c: mask(other for other in CARDS if beats(other, c, trump)) for c in CARDS}
        self.to_give = self._order(_TO_GIVE)
        self.to_throw = self._order(_TO_THROW)

    def _order(self, plain_ranks: str) -> dict[Move, int]:
        """Trumps come last, from the lowest up."""
        return {
            move: 8 + card.rank if card.suit is self.trump else plain_ranks.index(card.rank.letter)
            for move, card in _CARD.items()
        }

    def play(self, game: Game) -> None:
        """Finish a deal in which nothing is left but to follow suit."""
        seats, sides = game.rules.seats, game.rules.sides
        hands = [packed(game.hand(seat)) for seat in range(seats)]
        beaters, trumps, claims = self.beaters, self.trumps, game.rules.may_claim
        played, led, to_beat, winner = self._trick_so_far(game)
        while (seat := game.seat) is not None:
            if claims and not played and has_won(game, seat):
                game.apply(Move.CLAIM)
                break
            legal = game.legal[:-1] if claims else game.legal
            if len(legal) == 1:
                move = legal[0]
            elif not played:
                move = self._lead(legal, hands[seat:] + hands[:seat], sides)
            else:
                threats = support = 0
                for step in range(1, seats - played):
                    hand = hands[(seat + step) % seats]
                    if step == sides:
                        support = hand & led or hand & trumps
                    else:
                        threats |= hand & led or hand & trumps
                move = self._follow(legal, to_beat, (seat - winner) % sides == 0, threats, support)
            card = _CARD[move]
            hands[seat] -= ONE[card]
            if not played:
                led, to_beat, winner = SUIT[card.suit], beaters[card], seat
            elif ONE[card] & to_beat:
                to_beat, winner = beaters[card], seat
            played = (played + 1) % seats
            game.apply(move)

    def _trick_so_far(self, game: Game) -> tuple[int, int, int, int]:
        """Its size, the suit led, the cards that would take the lead, and who has the lead."""
        plays = []
        for event in reversed(game.events):
            if event.kind is EventKind.PLAY:
                plays.append(event)
            elif event.kind is not EventKind.MELD:
                break
        led = to_beat = winner = 0
        for event in reversed(plays):
            card = event.cards[0]
            if not led or ONE[card] & to_beat:
                led, to_beat, winner = led or SUIT[card.suit], self.beaters[card], event.seat
        return len(plays), led, to_beat, winner

    def _follow(
        self, legal: tuple[Move, ...], to_beat: int, ours: bool, threats: int, support: int
    ) -> Move:
        """`threats` and `support` are what later opponents, and a later partner, could play."""
        if not ours or threats & to_beat:
            for move in reversed(legal):
                card = _CARD[move]
                if ONE[card] & to_beat and not threats & self.beaters[card]:
                    return move
            if not (support & to_beat and not threats & self.beaters[self._best_of(support)]):
                return min(legal, key=self.to_throw.__getitem__)
        return min(legal, key=self.to_give.__getitem__)

    def _lead(self, legal: tuple[Move, ...], hands: list[int], sides: int) -> Move:
        """A plain winner; else a card for the partner to take; else a loser that costs a trump.

        `hands` begin with the leader's. A winning trump will win later too, so it comes last.
        """
        trumps, beaters = self.trumps, self.beaters
        best, most, suit = legal[0], -1, None
        for move in legal:
            card = _CARD[move]
            if card.suit is not suit:
                suit, threats, support = card.suit, 0, 0
                led = SUIT[suit]
                for step in range(1, len(hands)):
                    if step == sides:
                        support = hands[step] & led or hands[step] & trumps
                    else:
                        threats |= hands[step] & led or hands[step] & trumps
                partner_wins = support and not threats & beaters[self._best_of(support)]
                forces_trump = led != trumps and threats & trumps
            if not threats & beaters[card]:
                merit = _WINNER + card.rank if led != trumps else 0
            elif partner_wins:
                merit = _FOR_PARTNER - self.to_give[move]
            else:
                merit = (_FORCING_LOSER if forces_trump else _LOSER) - self.to_throw[move]
            if merit > most:
                best, most = move, merit
        return best

    @staticmethod
    def _best_of(cards: int) -> Card:
        """Of cards of one suit."""
        return CARDS[((cards & -cards).bit_length() - 1) // 3]
