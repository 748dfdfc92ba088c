"""What to draw for each move of a deal. The page's script knows no rule, and no game's name."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec import Raw, Struct, json

from arena.dashboard.captions import VERDICT_BEATS, fault_line, isolated, verdict, whereabouts
from arena.dashboard.positions import Position, positions, shown_cards
from arena.dashboard.rendering import Data
from arena.rules import Card, Event, EventKind, Meld, Suit, View
from arena.rules.narration import SYMBOLS, Part, side_names, tell
from arena.service.viewing.watching import Spot, WatchedMatch

CHAIRS = {
    2: ("South", "North"),
    3: ("South", "West", "East"),
    4: ("South", "West", "North", "East"),
}
_BEATS = {EventKind.DEAL: 2, EventKind.TRICK: 2, EventKind.MELD: 4, EventKind.SCORE: 5}


class SeatScene(Struct):
    hand: list[str | None]
    """None is the back of a card."""
    raised: list[int]
    """The places in the hand of the cards that are being shown to all."""
    marks: list[str]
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


class Drawn(NamedTuple):
    """The part of a deal that is slow to make, and that later play does not change."""

    target: int
    scenes: Raw
    """A list of `Scene`, as JSON."""


def draw(match: WatchedMatch, spot: Spot, *, open_hands: bool) -> Drawn:
    each_move = list(positions(match, spot, open_hands=open_hands))
    assert match.record
    scenes = scenes_of(each_move, match.record.names(spot.game))
    if match.ends_game(spot):
        scenes[-1].verdict, scenes[-1].beats = verdict(match.record, spot.game), VERDICT_BEATS
    return Drawn(each_move[0].table.target, Raw(json.encode(scenes)))


def scenes_of(each_move: Sequence[Position], names: Sequence[str]) -> list[Scene]:
    callings = _callings(names)
    return [_scene(position, callings, names) for position in each_move]


def deal(match: WatchedMatch, spot: Spot, drawn: Drawn) -> Data:
    assert match.record
    names, rules = match.record.names(spot.game), match.record.terms.rules
    return {
        **whereabouts(match, spot),
        "target": drawn.target,
        "chairs": CHAIRS[rules.seats],
        "names": names,
        "sides": side_names(names, rules.sides),
        "scenes": drawn.scenes,
    }


def _scene(position: Position, callings: Sequence[str], names: Sequence[str]) -> Scene:
    table, last = position.table, position.table.events[-1]
    scores = last.scores if last.kind is EventKind.SCORE else table.scores
    lines = list(_lines(position, callings, names))
    return Scene(
        seats=list(_seats(position)),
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
        fault=fault_line(position.fault, callings),
    )


def _seats(position: Position) -> Iterator[SeatScene]:
    table = position.table
    plays = [event for event in table.events if event.kind is EventKind.PLAY]
    trick = {
        play.seat: str(play.cards[0]) for play in plays[-(len(table.trick) or table.rules.seats) :]
    }
    for seat, (hand, shown) in enumerate(zip(position.hands, shown_cards(table), strict=True)):
        yield SeatScene(
            hand=[card and str(card) for card in hand],
            raised=[
                place
                for place, card in enumerate(hand)
                if card in shown and hand[:place].count(card) < shown.count(card)
            ],
            marks=list(_marks(table, seat)),
            melds=_melds(table.melds[seat]),
            played=trick.get(seat),
        )


@lru_cache(maxsize=64)  # They stay the same for most of a deal.
def _melds(melds: tuple[Meld, ...]) -> tuple[str, ...]:
    labels = Counter(f"{meld.name.replace('-', ' ')} {meld.points}" for meld in melds)
    return tuple(label if count == 1 else f"{count} × {label}" for label, count in labels.items())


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


def _lines(position: Position, callings: Sequence[str], names: Sequence[str]) -> Iterator[str]:
    for event in position.news:
        if event.kind is EventKind.SCORE:
            yield from _contract_line(position.table, callings)
        yield _line(
            event, list(map(isolated, names)) if event.kind is EventKind.SCORE else callings
        )
    if position.seat is not None and position.gave and not position.news:
        yield f"{callings[position.seat]} passed a card across"


def _fate_of_contract(table: View) -> str:
    """Empty until the deal is scored, and if the game was forfeited before then."""
    last = table.events[-1]
    if table.bidder is None or last.kind is not EventKind.SCORE:
        return ""
    side = table.rules.side_of(table.bidder)
    gain = last.scores[side] - table.scores[side]
    return "made" if gain > 0 else "set" if gain else ""


def _contract_line(table: View, callings: Sequence[str]) -> Iterator[str]:
    if table.bidder is not None and (fate := _fate_of_contract(table)):
        did = "made" if fate == "made" else "went set, and failed"
        yield f"{callings[table.bidder]} {did} the contract of {table.contract}"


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
    return part if isinstance(part, str) else " ".join(map(written, part))


def written(card: Card) -> str:
    return card.rank.letter.replace("T", "10") + SYMBOLS[card.suit]


def _callings(names: Sequence[str]) -> list[str]:
    """A bot that holds two seats is called by its chair as well."""
    return [
        isolated(name) + (f" ({chair})" if names.count(name) > 1 else "")
        for name, chair in zip(names, CHAIRS[len(names)], strict=True)
    ]
