"""What a person is shown in a game other than Pinochle, and how their moves are read."""

from collections.abc import Iterable, Sequence
from textwrap import indent
from typing import TypeVar

from rich.console import Console
from rich.text import Text

from arena.errors import InvalidInput, did_you_mean, harmless, quoted
from arena.games import GameView
from arena.match.playback import tell

_Move = TypeVar("_Move")

_MOST_LISTED = 60


def show_position(console: Console, view: GameView, names: Sequence[str]) -> None:
    distinct = [
        f"{name} (seat {seat})" if names.count(name) > 1 else name
        for seat, name in enumerate(names)
    ]
    for event in view.news:
        console.print(tell(event, distinct))
    console.print(f"\n{indent(harmless(view.text.expandtabs()).rstrip(), '  ')}\n")
    if view.legal:
        more = len(view.legal) - _MOST_LISTED
        rest = f"  … and {more:,} more, which ? lists" if more > 0 else ""
        label = (f"  Moves of seat {view.seat}  ", "dim")
        console.print(Text.assemble(label, _choices(view, _MOST_LISTED), rest))


def read_move(text: str, view: GameView) -> str:
    """The legal move that a person means by the text."""
    legal = view.legal
    if text in legal:
        return text
    if not text and len(legal) == 1:
        return legal[0]
    if len(alike := [move for move in legal if move.casefold() == text.casefold()]) == 1:
        return alike[0]
    if text.lower() in ("", "?", "help"):
        number = " or its number" if _takes_numbers(view) else ""
        raise InvalidInput(f"Type a move{number}, or quit: {_choices(view, len(legal)).plain}")
    if _takes_numbers(view) and text.isascii() and text.isdecimal():
        return pick(text, legal)
    hint = did_you_mean(text[:200], legal[:1000]) or ": ? lists them."
    raise InvalidInput(f"{quoted(text)} is not one of the moves{hint}")


def _takes_numbers(view: GameView) -> bool:
    """Not if a move is itself a number, which could be taken for another's."""
    return not any(map(str.isdecimal, view.legal))


def _choices(view: GameView, most: int) -> Text:
    if not _takes_numbers(view):
        return Text(", ".join(view.legal[:most]))
    return numbered(view.legal[:most])


def numbered(moves: Iterable[str | Text]) -> Text:
    listed = enumerate(moves, 1)
    return Text("  ").join(Text.assemble((f"{number}:", "dim"), move) for number, move in listed)


def pick(digits: str, moves: Sequence[_Move]) -> _Move:
    """The move that `numbered` gave this number."""
    if len(digits) > 5 or not 1 <= int(digits) <= len(moves):
        raise InvalidInput(f"The list runs from 1 to {len(moves)}.")
    return moves[int(digits) - 1]
