"""What a player can do, and how it is written."""

from collections.abc import Sequence
from enum import StrEnum
from typing import ClassVar, NoReturn

from arena.errors import InvalidInput, did_you_mean, quoted
from arena.memo import memo
from arena.rules.cards import CARDS, Card, Suit
from arena.rules.cards import suit as read_suit
from arena.rules.melds import MELD_CLASSES

_LONGEST = 60
_BID_DIGITS = 9


class MoveKind(StrEnum):
    """Each is the first word of its moves."""

    PASS = "pass"
    BID = "bid"
    TRUMP = "trump"
    GIVE = "give"
    PLAY = "play"
    MELD = "meld"
    EXCHANGE = "exchange"
    DECLINE = "decline"
    CONCEDE = "concede"
    CLAIM = "claim"


class Move(str):
    """A move is its own notation, on the wire and in records: `move == "play AS"` as it reads.

    The moves are `pass`, `bid 250`, `trump S`, `give AS`, `play AS`, `meld run`,
    `meld marriage H`, `exchange`, `decline`, `concede` and `claim`. `Move(text)` reads one in any
    case and spacing.
    """

    __slots__ = ("card", "kind", "meld", "points", "suit")

    kind: MoveKind
    card: Card | None
    """The card that is played or given."""
    points: int
    """The size of a bid; otherwise 0."""
    suit: Suit | None
    """The suit that is named as trump, or that of a plain marriage."""
    meld: str
    """The name of the meld that is announced; otherwise empty."""

    PASS: ClassVar["Move"]
    EXCHANGE: ClassVar["Move"]
    DECLINE: ClassVar["Move"]
    CONCEDE: ClassVar["Move"]
    CLAIM: ClassVar["Move"]

    def __new__(cls, text: str) -> "Move":
        if not isinstance(text, str):
            raise InvalidInput(f"a move is text such as 'play AS', not {type(text).__name__}")
        return read_move(text)

    @staticmethod
    def play(card: Card) -> "Move":
        return _PLAYS.get(card) or Move(f"play {card}")

    @staticmethod
    def give(card: Card) -> "Move":
        return Move(f"give {card}")

    @staticmethod
    def trump(suit: Suit) -> "Move":
        return Move(f"trump {suit}")

    @staticmethod
    def bid(points: int) -> "Move":
        return read_move(f"bid {points}")

    @staticmethod
    def announce(meld: str, suit: Suit | None = None) -> "Move":
        """The move that announces a meld. Only a plain `marriage` takes a suit."""
        return Move(f"meld {meld} {suit}" if suit else f"meld {meld}")

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a move cannot be changed")

    def __reduce__(self) -> tuple[type["Move"], tuple[str]]:
        return Move, (str(self),)


def announcing(meld: str, cards: Sequence[Card]) -> Move:
    """The move that announces these cards as that meld."""
    return Move.announce(meld, cards[0].suit if meld == "marriage" else None)


def _make(
    kind: MoveKind,
    *,
    card: Card | None = None,
    points: int = 0,
    suit: Suit | None = None,
    meld: str = "",
) -> Move:
    words = (kind, meld, card, points, suit)
    move = str.__new__(Move, " ".join(str(word) for word in words if word))
    for name, value in zip(Move.__slots__, (card, kind, meld, points, suit), strict=True):
        object.__setattr__(move, name, value)
    return move


Move.PASS = _make(MoveKind.PASS)
Move.EXCHANGE = _make(MoveKind.EXCHANGE)
Move.DECLINE = _make(MoveKind.DECLINE)
Move.CONCEDE = _make(MoveKind.CONCEDE)
Move.CLAIM = _make(MoveKind.CLAIM)

_PLAYS = {card: _make(MoveKind.PLAY, card=card) for card in CARDS}
_FIXED = {
    str(move): move
    for move in (
        *(Move.PASS, Move.EXCHANGE, Move.DECLINE, Move.CONCEDE, Move.CLAIM),
        *_PLAYS.values(),
        *(_make(MoveKind.GIVE, card=card) for card in CARDS),
        *(_make(MoveKind.TRUMP, suit=suit) for suit in Suit),
        *(_make(MoveKind.MELD, meld="marriage", suit=suit) for suit in Suit),
        *(_make(MoveKind.MELD, meld=name) for name in MELD_CLASSES if name != "marriage"),
    )
}
"""Every move but the bids."""


@memo
def read_move(text: str) -> Move:
    """`Move(text)`, but quicker, for what is known to be text."""
    hint = ""
    match text.lower().split() if len(text) <= _LONGEST else None:
        case ["bid", digits] if digits.isascii() and digits.isdecimal():
            if len(digits) <= _BID_DIGITS and int(digits):
                bid = _make(MoveKind.BID, points=int(digits))
                return bid if text == bid else read_move(bid)  # So that there is one of each.
            hint = f": a bid is above 0, and has at most {_BID_DIGITS} digits"
        case ["play" | "give" as kind, card]:
            return _FIXED[f"{kind} {Card(card)}"]
        case ["trump", suit]:
            return _FIXED[f"trump {read_suit(suit)}"]
        case ["meld", "marriage", suit]:
            return _FIXED[f"meld marriage {read_suit(suit)}"]
        case ["meld", "marriage"]:
            hint = ": name the suit, as in 'meld marriage H'"
        case ["meld", *words] if words:
            if move := _FIXED.get(f"meld {'-'.join(words)}"):
                return move
            hint = did_you_mean("-".join(words), MELD_CLASSES)
        case [word] if word in _FIXED:
            return _FIXED[word]
    hint = hint or ": write one such as 'pass', 'bid 250', 'trump S', 'play AS' or 'meld run'"
    raise InvalidInput(f"{quoted(text)} is not a move{hint}")
