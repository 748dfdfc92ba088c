"""Drawings of some of OpenSpiel's games, in SVG."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from arena.words import so_many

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


# Chess

_SQUARE = 64
_PIECES = dict(zip("kqrbnp", "♚♛♜♝♞♟", strict=True))
_AS_TEXT = "\ufe0e"
"""Without it, a phone draws the pawn as an emoji."""


def chess(state: Any, reveal: bool) -> str:
    """From the position's FEN, with White at the bottom."""
    shapes = []
    for row, rank in enumerate(str(state).split()[0].split("/")):
        y = (row + 0.5) * _SQUARE
        shapes.append(_text(16, y + 39, 18, "#f0d9b5", 8 - row))
        shapes.append(_text((row + 1) * _SQUARE, 8.85 * _SQUARE, 18, "#f0d9b5", "abcdefgh"[row]))
        squares = "".join("." * int(each) if each.isdigit() else each for each in rank)
        for column, piece in enumerate(squares):
            x, fill = (column + 0.5) * _SQUARE, "#b58863" if (row + column) % 2 else "#f0d9b5"
            box = f'x="{x:g}" y="{y:g}" width="{_SQUARE}" height="{_SQUARE}"'
            shapes.append(f'<rect {box} fill="{fill}"/>')
            if piece != ".":
                colour = "#fff" if piece.isupper() else "#111"
                glyph = _text(x + 32, y + 52, 58, colour, _PIECES[piece.lower()] + _AS_TEXT)
                shapes.append(
                    f'<g stroke="#111" stroke-width="3" paint-order="stroke">{glyph}</g>'
                    if piece.isupper()
                    else glyph
                )
    return _svg(9 * _SQUARE, 9 * _SQUARE, "#3b2a1c", shapes)


# Hearts

_RANKS, _SUITS = "23456789TJQKA", "♣♦♥♠"
"""OpenSpiel numbers a card by four times its rank, plus its suit."""
_PASSES = ("No pass", "Pass left", "Pass across", "Pass right")
# Nearly square, with large indices, so that it can be read on a phone.
_HANDS = ((320, 92), (578, 310), (320, 528), (62, 310))
_FAN = ((32, 0), (0, 26))
"""From one card to the next: at the top and the bottom, and at the sides."""
_TRICK = ((320, 244), (394, 310), (320, 376), (246, 310))
_NAMES = ((320, 160), (482, 304), (320, 452), (158, 304))
_QUEEN_OF_SPADES = 43


class _HeartsTable(NamedTuple):
    passing: int
    hands: list[set[int]]
    trick: list[tuple[int, int]]
    """Each card after its seat: of the present trick, or else of the last."""


def hearts(state: Any, reveal: bool) -> str:
    table = _hearts_table(state)
    shapes = [_text(320, 32, 20, "#cfe3d8", _PASSES[table.passing])]
    for seat, hand in enumerate(table.hands):
        x, y = _NAMES[seat]
        colour = "#f0c85a" if seat == state.current_player() else "#fff"
        shapes.append(_text(x, y, 22, colour, f"Seat {seat}"))
        shapes.append(_text(x, y + 23, 19, colour, so_many(state.points(seat), "point")))
        (x, y), (across, down) = _HANDS[seat], _FAN[seat % 2]
        for place, card in enumerate(sorted(hand, key=_order_in_hand)):
            offset = place - (len(hand) - 1) / 2
            face = card if reveal else None
            shapes += _card(x + offset * across, y + offset * down, face, stacked=bool(down))
    for seat, card in table.trick:
        shapes += _card(*_TRICK[seat], card)
    return _svg(640, 590, "#17603a", shapes)


def _order_in_hand(card: int) -> tuple[int, int]:
    """Black and red suits by turns."""
    return "♣♦♠♥".index(_SUITS[card % 4]), card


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


def _card(x: float, y: float, card: int | None, *, stacked: bool = False) -> Iterator[str]:
    """With None, its back. Of one that is `stacked` only the top shows, and else only the left."""
    fill = "#2b4c9b" if card is None else "#fff0bd" if card == _QUEEN_OF_SPADES else "#fffdf7"
    box = f'x="{x - 31:g}" y="{y - 43:g}" width="62" height="86" rx="6"'
    yield f'<rect {box} fill="{fill}" stroke="{"#dfe6f5" if card is None else "#555"}"/>'
    if card is not None:
        rank, suit = divmod(card, 4)
        colour = "#c01818" if suit in (1, 2) else "#111"
        yield _text(x - 15, y - 22, 22, colour, _RANKS[rank].replace("T", "10"))
        index = (x + 11, y - 22) if stacked else (x - 15, y + 1)
        yield _text(*index, 24, colour, _SUITS[suit])
        yield _text(x + 14, y + 34, 36, colour, _SUITS[suit])


DRAWINGS: dict[str, Callable[[Any, bool], str]] = {
    "chess": chess,
    "connect_four": connect_four,
    "hearts": hearts,
}
"""By game. Each is given a state, and whether to show what is hidden."""
