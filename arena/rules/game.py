"""A game: deals up to the target, each a short list of stages."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Self

from arena.errors import InvalidInput, Refused
from arena.games.chance import Chance
from arena.games.rules import IllegalMove, visible
from arena.rules import scoring
from arena.rules.auction import Auction, Forfeit, NameTrump, PassCards
from arena.rules.cards import Card, Suit, counted
from arena.rules.deal import Deal, shallow_copy
from arena.rules.events import Event, EventKind
from arena.rules.hands import cards_in, text_of
from arena.rules.moves import Move, read_move
from arena.rules.ruleset import Ruleset
from arena.rules.showing import ShowMelds, TricksWithLateMelds
from arena.rules.stage import DealStage
from arena.rules.talon import TricksWithTalon
from arena.rules.tricks import Tricks
from arena.rules.turned_card import OfferTurnedCard, TurnUp
from arena.rules.view import View


def _stages(rules: Ruleset) -> Iterator[type[DealStage]]:
    if rules.has_auction:
        yield from (Auction, NameTrump)
        if rules.pass_cards:
            yield PassCards
        yield from (ShowMelds, Forfeit, Tricks)
    elif rules.talon_size:
        yield from (TurnUp, TricksWithTalon)
    elif rules.late_melds:
        yield from (TurnUp, OfferTurnedCard, TricksWithLateMelds)
    else:
        yield from (TurnUp, OfferTurnedCard, ShowMelds, Tricks)


class Game:
    """One game, with every card known. It never shuffles: its owner hands it each pack.

    >>> from arena.rules import GAMES
    >>> game = Game(GAMES["partnership"])
    >>> game.deal(game.rules.pack)
    >>> game.seat, game.legal[:3]
    (1, ('pass', 'bid 250', 'bid 260'))
    """

    _deal: Deal
    _stage: DealStage

    def __init__(self, rules: Ruleset) -> None:
        self.rules = rules
        self.seat: int | None = None
        """Whose turn it is; None between deals and at the end."""
        self.legal: tuple[Move, ...] = ()
        """That seat's moves. The first never bids, claims or concedes; bids are last, ascending."""
        self.events: list[Event] = []
        """All that has happened, hidden things too. It only grows."""
        self.scores = (0,) * rules.sides
        """Each side's total after the last finished deal."""
        self.target = rules.target
        self.deals = 0
        """How many have been dealt."""
        self.over = False
        self._winner: int | None = None
        self._forfeited: frozenset[int] = frozenset()
        self._whole_pack = counted(rules.pack)
        self._stages = tuple(_stages(rules))
        self._first_event = 0
        self._to_come: tuple[type[DealStage], ...] = ()

    def deal(self, pack: Sequence[Card]) -> None:
        """Begin the next deal, from a shuffled pack with its top card first."""
        rules = self.rules
        if self.over or self.seat is not None:
            raise Refused("the game is over" if self.over else "the last deal is not finished")
        if counted(pack) != self._whole_pack:
            raise InvalidInput(f"those are not the {len(rules.pack)} cards of {rules.name}")
        dealer = self.deals % rules.seats
        self.deals += 1
        self._first_event = len(self.events)
        self.events.append(
            Event(EventKind.DEAL, dealer, points=self.target, number=self.deals, scores=self.scores)
        )
        self._deal = Deal(rules, pack, dealer, self.scores, self.events)
        self._to_come = self._stages
        self._next_stage()

    def begin(self, seed: str) -> str:
        """Shuffle by that seed, and deal. Returns the pack as text."""
        self.deal(pack := Chance(seed).shuffled(self.rules.pack))
        return " ".join(pack)

    @property
    def read_move(self) -> Callable[[str], Move]:
        """As `Move`, but quicker."""
        return read_move

    def apply(self, move: str) -> None:
        """Make a move for the seat whose turn it is, or raise `IllegalMove` and change nothing."""
        if move not in self.legal:
            raise IllegalMove(self._objection(move))
        stage = self._stage
        stage.apply(move if type(move) is Move else self.legal[self.legal.index(move)])
        self.seat, self.legal = stage.seat, stage.legal
        if not self.legal:
            self._next_stage()

    def forfeit(self, sides: Iterable[int]) -> None:
        """End the game now, with these sides last and the others placed by score."""
        last = frozenset(sides)
        if self.over:
            raise Refused("the game is over")
        if not last <= set(range(self.rules.sides)):
            raise InvalidInput(f"the sides of {self.rules.name} are 0 to {self.rules.sides - 1}")
        self._forfeited = last
        self.seat, self.legal, self.over = None, (), True

    @property
    def places(self) -> tuple[int, ...]:
        """Each side's place, from 1; until the game is over, by score."""
        return scoring.places(self.scores, self._winner, self._forfeited)

    def hand(self, seat: int) -> tuple[Card, ...]:
        """A seat's cards, arranged."""
        return cards_in(self._deal.hands[seat]) if self.events else ()

    def hand_text(self, seat: int) -> str:
        """The same as text, such as `"AS TH 9C"`."""
        return text_of(self._deal.hands[seat]) if self.events else ""

    @property
    def pack(self) -> tuple[Card, ...]:
        """The pack of the present deal as it was given, or between deals of the last."""
        return self._deal.pack if self.events else ()

    @property
    def talon(self) -> tuple[Card, ...]:
        """The cards that are still to be drawn, from the top down to the turned card."""
        return self._deal.talon if self.events else ()

    @property
    def trump(self) -> Suit | None:
        return getattr(self._deal, "trump", None) if self.events else None

    def points(self, side: int) -> int:
        """What a side has melded and taken in the deal, whether or not it will count."""
        return self._deal.points(side) if self.events else 0

    def view(self, seat: int) -> View:
        """What one seat knows of the present deal, or between deals of the last."""
        legal = self.legal if seat == self.seat else ()
        events = tuple(visible(self.events[self._first_event :], seat))
        return View(self.rules, seat, self.hand(seat), legal, events)

    def copy(self) -> Self:
        """A game in the same position, whose moves leave this one as it is."""
        twin = shallow_copy(self)
        twin.events = self.events.copy()
        if self.events:
            twin._deal = self._deal.copy(twin.events)
            twin._stage = self._stage.copy(twin._deal)
        return twin

    def _next_stage(self) -> None:
        while self._to_come and not self._deal.ending:
            stage = self._stage = self._to_come[0](self._deal)
            self._to_come = self._to_come[1:]
            if stage.legal:
                self.seat, self.legal = stage.seat, stage.legal
                return
        self._score()

    def _score(self) -> None:
        deal = self._deal
        self.seat, self.legal = None, ()
        self.scores = scores = scoring.totals(deal)
        self.events.append(Event(EventKind.SCORE, deal.dealer, scores=scores))
        self._winner = scoring.winner(deal, scores, self.target)
        self.over = self._winner is not None or self.deals == self.rules.max_deals
        if not self.over:
            self.target = scoring.raised(self.target, self.rules.target_step, scores)

    def _objection(self, text: str) -> str:
        if self.seat is None:
            return "the game is over" if self.over else "the next deal has not been dealt"
        try:
            move = Move(text)
        except InvalidInput as error:
            return f"seat {self.seat} made no move: {error}"
        if move in self.legal:
            return f"seat {self.seat} answered {text!r} but must write it as {move!r}"
        return f"seat {self.seat} {self._stage.objection(move)}"
