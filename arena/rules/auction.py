"""The bidder's stages: the auction, naming trump, passing cards and giving up."""

from functools import lru_cache

from arena.errors import either
from arena.rules.deal import Deal, EarlyEnd
from arena.rules.events import EventKind, recurring
from arena.rules.hands import SUITS, add, cards_in, remove
from arena.rules.melds import marriage
from arena.rules.moves import Move, MoveKind
from arena.rules.ruleset import Ruleset
from arena.rules.stage import DealStage

_PASS = EventKind.PASS
_TRUMPS = tuple(map(Move.trump, SUITS))


class Auction(DealStage):
    """Players bid or pass in turn from the dealer's left, until one is left."""

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal)
        self._choices = _choices(deal.rules)
        self._bidding = deal.order
        """Those who have not passed, the one to speak first."""
        self.legal = self._choices[0]

    def apply(self, move: Move) -> None:
        deal, seat = self.deal, self.seat
        self._bidding = self._bidding[1:]
        if move is Move.PASS:
            deal.events.append(recurring(_PASS, seat))
        else:
            deal.events.append(recurring(EventKind.BID, seat, points=move.points))
            deal.contract = move.points
            self._bidding += (seat,)

        if not self._bidding:
            deal.ending = EarlyEnd.THROWN_IN
            self.legal = ()
        elif len(self._bidding) == 1 and (deal.contract or deal.rules.all_pass == "stick"):
            deal.bidder = deal.leader = self._bidding[0]
            deal.contract = deal.contract or deal.rules.min_bid
            deal.events.append(recurring(EventKind.CONTRACT, deal.bidder, points=deal.contract))
            self.legal = ()
        else:
            self.seat = self._bidding[0]
            self.legal = self._choices[deal.contract]

    def objection(self, move: Move) -> str:
        rules = self.deal.rules
        did = move if move.kind is MoveKind.BID else f"answered {move!r}"
        if len(self.legal) == 1:
            return f"{did} but must pass: {rules.max_bid} is the highest bid"
        least = self.legal[1].points
        if least <= move.points <= rules.max_bid:
            return f"{did} but must bid a multiple of {rules.bid_step_at(move.points)}"
        return f"{did} but must pass, or bid from {least} to {rules.max_bid}"


@lru_cache(maxsize=16)
def _choices(rules: Ruleset) -> dict[int, tuple[Move, ...]]:
    """The legal moves after each bid, and under 0 those before any."""
    moves = tuple(map(Move.bid, rules.bids))
    return {last: (Move.PASS, *moves[place:]) for place, last in enumerate((0, *rules.bids))}


class NameTrump(DealStage):
    """The bidder names trump. One who needs a marriage and has none forfeits, before any meld."""

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal)
        self.legal = _TRUMPS
        if deal.rules.needs_marriage:
            held = set(cards_in(deal.hands[self.seat]))
            self.legal = tuple(Move.trump(s) for s in SUITS if held.issuperset(marriage(s)))
            if not self.legal:
                _give_up(deal, EventKind.FORFEIT)

    def apply(self, move: Move) -> None:
        assert move.suit
        self.deal.trump = move.suit
        self.deal.events.append(recurring(EventKind.TRUMP, self.seat, suit=move.suit))
        self.legal = ()

    def objection(self, move: Move) -> str:
        if move.kind is MoveKind.TRUMP:
            suits = either([each.suit for each in self.legal])
            return f"named {move.suit} as trump but must name a suit with a marriage: {suits}"
        return super().objection(move)


class PassCards(DealStage):
    """The partner gives cards to the bidder, one a move, and the bidder gives as many back."""

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal)
        bidder, partner = deal.leader, deal.rules.partner_of(deal.leader)
        assert partner is not None
        self._pair = (min(bidder, partner), max(bidder, partner))
        count = deal.rules.pass_cards
        self._gifts = ((partner, bidder),) * count + ((bidder, partner),) * count
        """Who is still to give a card, and to whom."""
        self._ask()

    def apply(self, move: Move) -> None:
        assert move.card
        giver, taker = self._gifts[0]
        remove(self.deal.hands[giver], move.card)
        add(self.deal.hands[taker], move.card)
        self.deal.events.append(recurring(EventKind.GIVE, giver, (move.card,), seen_by=self._pair))
        self._gifts = self._gifts[1:]
        self._ask()

    def objection(self, move: Move) -> str:
        if move.kind is MoveKind.GIVE:
            return f"gave {move.card} but does not hold it"
        return f"answered {move!r} but must give a card to its partner, as in {self.legal[0]!r}"

    def _ask(self) -> None:
        self.legal = ()
        if self._gifts:
            self.seat = self._gifts[0][0]
            self.legal = tuple(map(Move.give, dict.fromkeys(cards_in(self.deal.hands[self.seat]))))


class Forfeit(DealStage):
    """Once melds are shown, bidders who cannot make it forfeit. Others may be asked to concede."""

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal)
        rules = deal.rules
        meld = deal.meld[rules.side_of(self.seat)]
        if meld < rules.min_meld or deal.contract - meld > rules.deal_points:
            _give_up(deal, EventKind.FORFEIT)
        elif rules.may_concede:
            self.legal = (Move.DECLINE, Move.CONCEDE)

    def apply(self, move: Move) -> None:
        if move is Move.CONCEDE:
            _give_up(self.deal, EventKind.CONCEDE)
        else:
            self.deal.events.append(recurring(EventKind.DECLINE, self.seat))
        self.legal = ()


def _give_up(deal: Deal, how: EventKind) -> None:
    deal.events.append(recurring(how, deal.leader))
    deal.ending = EarlyEnd.GIVEN_UP
