"""Drawings of some of OpenSpiel's games, in SVG."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

_FONT = 'font-family="system-ui, sans-serif" text-anchor="middle"'


def _svg(width: int, height: int, colour: str, shapes: Iterable[str]) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" {_FONT}>'
        f'<rect width="{width}" height="{height}" rx="16" fill="{colour}"/>{"".join(shapes)}</svg>'
    )


def _text(x: float, y: float, size: int, colour: str, text: object) -> str:
    return f'<text x="{x:g}" y="{y:g}" font-size="{size}" fill="{colour}">{text}</text>'


# Connect Four

_HOLE = 64
_DISCS = {".": "#eef2f8", "x": "#d7322f", "o": "#f6c915"}


def connect_four(state: Any, reveal: bool) -> str:
    """Each disc bears the letter that its moves begin with, and the last one is ringed."""
    rows = str(state).split()
    last = state.history()[-1] if state.history() else None
    shapes = []
    for column in range(len(rows[0])):
        x, top = (column + 0.75) * _HOLE, sum(row[column] == "." for row in rows)
        shapes.append(_text(x, (len(rows) + 0.65) * _HOLE, 18, "#fff", column))
        for height, row in enumerate(rows):
            y, disc = (height + 0.75) * _HOLE, row[column]
            ring = ' stroke="#fff" stroke-width="5"' * ((column, height) == (last, top))
            shapes.append(f'<circle cx="{x:g}" cy="{y:g}" r="26" fill="{_DISCS[disc]}"{ring}/>')
            if disc != ".":
                shapes.append(_text(x, y + 7, 24, "#fff" if disc == "x" else "#4a3b00", disc))
    width, height = len(rows[0]) * _HOLE + _HOLE // 2, (len(rows) + 1) * _HOLE - 8
    return _svg(width, height, "#1f4fb5", shapes)


# Hearts

_RANKS, _SUITS = "23456789TJQKA", "♣♦♥♠"
"""OpenSpiel numbers a card by four times its rank, plus its suit."""
_SEATS = ("North", "East", "South", "West")
_PASSES = ("No pass", "Pass left", "Pass across", "Pass right")
_HANDS = ((430, 76), (706, 256), (430, 436), (154, 256))
_TRICK = ((430, 204), (488, 256), (430, 308), (372, 256))
_NAMES = ((430, 28), (706, 206), (430, 500), (154, 206))
_QUEEN_OF_SPADES = 43


class _HeartsTable(NamedTuple):
    passing: int
    hands: list[set[int]]
    trick: list[tuple[int, int]]
    """Each card after its seat: of the present trick, or else of the last."""


def hearts(state: Any, reveal: bool) -> str:
    table = _hearts_table(state)
    shapes = [_text(70, 28, 16, "#fff", _PASSES[table.passing])]
    for seat, hand in enumerate(table.hands):
        turn = " ◀" * (seat == state.current_player())
        name = f"{_SEATS[seat]}, seat {seat} · {state.points(seat)} taken{turn}"
        shapes.append(_text(*_NAMES[seat], 17, "#fff", name))
        x, y = _HANDS[seat]
        step = 19 if seat % 2 else 28
        for place, card in enumerate(sorted(hand, key=lambda each: (each % 4, each))):
            shapes += _card(x + (place - (len(hand) - 1) / 2) * step, y, card if reveal else None)
    for seat, card in table.trick:
        shapes += _card(*_TRICK[seat], card)
    return _svg(860, 516, "#17603a", shapes)


def _hearts_table(state: Any) -> _HeartsTable:
    """Its history is the way to pass, 52 cards that are dealt, any 12 passed, and those played."""
    (_, passing), *history = [(each.player, each.action) for each in state.full_history()]
    hands = [{card for _, card in history[seat:52:4]} for seat in range(4)]
    passed = history[52:64] if passing else []
    played = history[52 + len(passed) :]
    for seat, card in (*passed, *played):
        hands[seat].discard(card)
    for seat, card in passed if len(passed) == 12 else ():
        if card not in (each for _, each in played):
            hands[(seat + passing) % 4].add(card)
    return _HeartsTable(passing, hands, played[(len(played) - 1) // 4 * 4 :])


def _card(x: float, y: float, card: int | None) -> Iterator[str]:
    """With None, its back."""
    fill = "#2b4c9b" if card is None else "#fff6d6" if card == _QUEEN_OF_SPADES else "#fff"
    box = f'x="{x - 24:g}" y="{y - 34:g}" width="48" height="68" rx="5"'
    yield f'<rect {box} fill="{fill}" stroke="{"#dfe6f5" if card is None else "#555"}"/>'
    if card is not None:
        rank, suit = divmod(card, 4)
        colour = "#c01818" if suit in (1, 2) else "#111"
        yield _text(x - 14, y - 16, 16, colour, _RANKS[rank].replace("T", "10"))
        yield _text(x - 14, y + 2, 17, colour, _SUITS[suit])
        yield _text(x + 9, y + 26, 28, colour, _SUITS[suit])


DRAWINGS: dict[str, Callable[[Any, bool], str]] = {"connect_four": connect_four, "hearts": hearts}
"""By game. Each is given a state, and whether to show what is hidden."""
