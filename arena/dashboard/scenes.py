"""What to draw for each move of a deal. The page's script knows no rule, and no game's name."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from msgspec import Raw, Struct, json

from arena.dashboard.captions import VERDICT_BEATS, fault_line, isolated, seat_labels, verdict
from arena.dashboard.positions import Position, watched_position
from arena.pinochle.moments import DealByDeal
from arena.rules import Card, Event, EventKind, Suit, View
from arena.rules.narration import SYMBOLS, Part, side_names, tell
from arena.service.viewing.watching import Spot, WatchedMatch

CHAIRS = {
    2: ("South", "North"),
    3: ("South", "West", "East"),
    4: ("South", "West", "North", "East"),
}
_PLAYING = {EventKind.PLAY, EventKind.TRICK}
_BEATS = {EventKind.DEAL: 2, EventKind.TRICK: 2, EventKind.MELD: 4, EventKind.SCORE: 5}


class SeatScene(Struct):
    hand: list[str | None]
    """None is the back of a card."""
    raised: list[int]
    """The places in the hand of the cards that are being shown to all."""
    marks: tuple[str, ...]
    melds: tuple[str, ...]
    played: str | None
    """Its card in the trick. A trick that has been taken lies there until the next lead."""


class SidePoints(Struct):
    score: int
    meld: int
    tricks: int


class Scene(Struct, omit_defaults=True):
    seats: list[SeatScene]
    sides: list[SidePoints]
    lines: list[str]
    headline: str
    beats: int
    """How long a person needs to take it in, where a card played is 1."""
    moved: int | None = None
    taker: int | None = None
    trump: Suit | None = None
    bid: int = 0
    talon: int = 0
    turned: str | None = None
    fault: str = ""
    verdict: str = ""


class _Plate(NamedTuple):
    """What is written beside a seat's name."""

    marks: tuple[str, ...]
    melds: tuple[str, ...]


def draw(game: DealByDeal, match: WatchedMatch, spot: Spot, *, open_hands: bool) -> dict[str, Any]:
    record = match.record
    assert record
    moments = game.moments(record, spot.deal)
    positions = [watched_position(moment, open_hands=open_hands) for moment in moments]
    names, rules = record.names(spot.game), record.terms.rules
    scenes = scenes_of(positions, names)
    if match.ends_game(spot):
        scenes[-1].verdict, scenes[-1].beats = verdict(record, spot.game), VERDICT_BEATS
    return {
        "target": positions[0].table.target,
        "chairs": CHAIRS[rules.seats],
        "names": names,
        "sides": side_names(names, rules.sides),
        "scenes": Raw(json.encode(scenes)),
    }


def scenes_of(positions: Sequence[Position], names: Sequence[str]) -> list[Scene]:
    labels, scenes = seat_labels(names, CHAIRS[len(names)]), list[Scene]()
    for position in positions:
        # Most moves are plays, and these are slow to make.
        if not (scenes and all(event.kind in _PLAYING for event in position.news)):
            plates = [_plate(position.table, seat) for seat in range(len(names))]
        scenes.append(_scene(position, plates, labels, names))
    return scenes


def _scene(
    position: Position, plates: Sequence[_Plate], labels: Sequence[str], names: Sequence[str]
) -> Scene:
    table, last = position.table, position.table.events[-1]
    scores = last.scores if last.kind is EventKind.SCORE else table.scores
    lines = list(_lines(position, labels, names))
    return Scene(
        seats=list(_seats(position, plates)),
        sides=list(map(SidePoints, scores, table.meld_points, table.points_taken)),
        lines=lines,
        headline=" · ".join(lines) if len(lines) <= 2 else _summary(position, lines),
        beats=max((_BEATS.get(event.kind, 1) for event in position.news), default=1),
        moved=position.seat,
        taker=table.leader if table.played and not table.trick else None,
        trump=table.trump,
        bid=table.contract or table.high_bid,
        talon=position.talon,
        turned=position.turned and str(position.turned),
        fault=fault_line(position.fault, labels),
    )


def _seats(position: Position, plates: Sequence[_Plate]) -> Iterator[SeatScene]:
    table = position.table
    latest_plays = (event for event in reversed(table.events) if event.kind is EventKind.PLAY)
    plays = islice(latest_plays, len(table.trick) or table.rules.seats)
    trick = {play.seat: str(play.cards[0]) for play in plays}
    for seat, (hand, shown) in enumerate(zip(position.hands, position.shown, strict=True)):
        raised = [
            place
            for place, card in enumerate(hand if shown else ())
            if hand[:place].count(card) < shown.count(card)
        ]
        yield SeatScene(
            [card and str(card) for card in hand], raised, *plates[seat], trick.get(seat)
        )


def _plate(table: View, seat: int) -> _Plate:
    melds = Counter(f"{meld.name.replace('-', ' ')} {meld.points}" for meld in table.melds[seat])
    return _Plate(
        tuple(_marks(table, seat)),
        tuple(meld if count == 1 else f"{count} × {meld}" for meld, count in melds.items()),
    )


def _marks(table: View, seat: int) -> Iterator[str]:
    if seat == table.dealer:
        yield "Dealer"
    if table.bidder is not None:
        if seat == table.bidder:
            yield ", ".join(filter(None, [f"Bid {table.contract}", _fate_of_contract(table)]))
    elif seat in table.passed:
        yield "Pass"
    elif bids := [bid.points for bid in table.bids if bid.seat == seat]:
        yield f"Bid {bids[-1]}"


def _lines(position: Position, labels: Sequence[str], names: Sequence[str]) -> Iterator[str]:
    for event in position.news:
        if event.kind is EventKind.SCORE:
            yield from _contract_line(position.table, labels)
        yield _line(event, list(map(isolated, names)) if event.kind is EventKind.SCORE else labels)
    if position.seat is not None and position.gave and not position.news:
        yield f"{labels[position.seat]} passed a card across"


def _fate_of_contract(table: View) -> str:
    """Empty until the deal is scored, and if the game was forfeited before then."""
    last = table.events[-1]
    if table.bidder is None or last.kind is not EventKind.SCORE:
        return ""
    side = table.rules.side_of(table.bidder)
    gain = last.scores[side] - table.scores[side]
    return "made" if gain > 0 else "set" if gain else ""


def _contract_line(table: View, labels: Sequence[str]) -> Iterator[str]:
    if table.bidder is not None and (fate := _fate_of_contract(table)):
        did = "made" if fate == "made" else "went set, and failed"
        yield f"{labels[table.bidder]} {did} the contract of {table.contract}"


def _summary(position: Position, lines: Sequence[str]) -> str:
    """One line for a move of which there is much to tell."""
    if position.news[-1].kind is EventKind.MELD:
        return f"{lines[0]} · the melds are shown"
    return " · ".join(lines[-2:] if position.news[-1].kind is EventKind.SCORE else lines[:2])


def _line(event: Event, names: Sequence[str]) -> str:
    return "".join(map(_part, tell(event, names)))


def _part(part: Part) -> str:
    if isinstance(part, Suit):
        return part.name.lower()
    return part if isinstance(part, str) else " ".join(map(card_label, part))


def card_label(card: Card) -> str:
    return card.rank.letter.replace("T", "10") + SYMBOLS[card.suit]
