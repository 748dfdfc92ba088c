"""Play for two with a talon: take a trick, announce a meld, draw."""

from collections import Counter

from arena.rules.cards import arranged
from arena.rules.deal import Deal, EarlyEnd
from arena.rules.events import Event, EventKind, recurring
from arena.rules.face_up import FaceUp, after_playing, announce
from arena.rules.hands import add, cards_in, counts_in, plays_in
from arena.rules.melds import Meld, meld_table
from arena.rules.moves import Move, MoveKind, announcing
from arena.rules.stage import DealStage
from arena.rules.tricks import Tricks
from arena.rules.turned_card import exchange_dix, turned_card


class TricksWithTalon(Tricks):
    """Any card may be played while the talon lasts. After it, these are tricks like any others."""

    def __init__(self, deal: Deal) -> None:
        super().__init__(deal)
        rules = deal.rules
        deal.talon = (*deal.pack[len(deal.pack) - rules.talon_size + 1 :], turned_card(deal))
        self._face_up: tuple[FaceUp, ...] = ((), ())
        melds = meld_table(rules, deal.trump).melds
        self._melds = {announcing(meld.name, meld.cards): meld for meld in melds}
        self._claim = (Move.CLAIM,) if rules.may_claim else ()
        self.legal += self._claim

    def apply(self, move: Move) -> None:
        match move.kind:
            case MoveKind.PLAY:
                self._play(move)
            case MoveKind.CLAIM:
                self._claim_game()
            case MoveKind.DECLINE:
                self.deal.events.append(recurring(EventKind.DECLINE, self.seat))
                self._draw()
            case MoveKind.EXCHANGE:
                dix = exchange_dix(self.deal, self.seat, self.deal.talon[-1])
                self.deal.talon = (*self.deal.talon[:-1], dix)
                self._announced(dix=True)
            case _:
                self._meld(self._melds[move])
                self._announced(dix=move.meld == "dix")
        if self.legal:
            self.legal += self._claim

    def objection(self, move: Move) -> str:
        if self.legal[0] is Move.DECLINE:
            return DealStage.objection(self, move)
        return super().objection(move)

    def _play(self, move: Move) -> None:
        assert move.card
        self._lay(after_playing(move.card, self._face_up[self.seat]))
        super().apply(move)
        if self.deal.talon and self.seat != self._leader:
            self.legal = plays_in(self.deal.hands[self.seat])
        elif self.deal.talon:
            self._ask_for_meld()

    def _ask_for_meld(self) -> None:
        """The winner is asked even with nothing to meld, or the loser would learn of that."""
        held, face_up = counts_in(self.deal.hands[self.seat]), self._face_up[self.seat]
        dix = self.deal.rules.dix(self.deal.trump)
        has_dix = held[dix.number] > sum(melded.card is dix for melded in face_up)
        has_all = set(cards_in(self.deal.hands[self.seat])).issuperset
        self.legal = (
            Move.DECLINE,
            *[
                move
                for move, meld in self._melds.items()
                if has_all(meld.cards) and announce(meld, held, face_up)
            ],
            *([Move.EXCHANGE] if has_dix and self.deal.talon[-1] is not dix else []),
        )

    def _meld(self, meld: Meld) -> None:
        deal, seat = self.deal, self.seat
        before = self._face_up[seat]
        after = announce(meld, counts_in(deal.hands[seat]), before)
        assert after
        self._lay(after)
        deal.meld[deal.rules.side_of(seat)] += meld.points
        new = [melded.card for melded in after[len(before) :]]
        cards = (*new, *arranged((Counter(meld.cards) - Counter(new)).elements()))
        deal.events.append(
            Event(EventKind.MELD, seat, cards, meld.points, meld=meld.name, number=len(new))
        )

    def _announced(self, *, dix: bool) -> None:
        if dix and self.deal.rules.free_dix:
            self._ask_for_meld()
        else:
            self._draw()

    def _draw(self) -> None:
        deal, winner = self.deal, self.seat
        last = len(deal.talon) == 2
        for seat, card in zip((winner, deal.rules.left_of(winner)), deal.talon, strict=False):
            add(deal.hands[seat], card)
            deal.events.append(
                Event(EventKind.DRAW, seat, (card,), seen_by=() if last else (seat,))
            )
        deal.talon = deal.talon[2:]
        self.legal = plays_in(deal.hands[winner])

    def _claim_game(self) -> None:
        deal, side = self.deal, self.deal.rules.side_of(self.seat)
        points = deal.scores[side] + deal.points(side)
        deal.events.append(Event(EventKind.CLAIM, self.seat, points=points))
        deal.ending, deal.claimant = EarlyEnd.CLAIMED, self.seat
        self.legal = ()

    def _lay(self, face_up: FaceUp) -> None:
        first, second = self._face_up
        self._face_up = (first, face_up) if self.seat else (face_up, second)
