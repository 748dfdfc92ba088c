"""What a person is shown in a game other than Pinochle, and how their moves are read."""

from collections import Counter
from collections.abc import Sequence
from textwrap import indent

from rich.console import Console
from rich.text import Text

from arena.errors import InvalidInput, did_you_mean, harmless, quoted
from arena.games import GameView

_MOST_LISTED = 60


def show_position(console: Console, view: GameView, names: Sequence[str]) -> None:
    counts = Counter(names)
    for event in view.news:
        if event.seat >= 0:
            name = names[event.seat]
            who = f"{name} (seat {event.seat})" if counts[name] > 1 else name
            console.print(f"{who}: {event.text.removeprefix('move ')}")
        else:
            console.print(event.text)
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
        number = " or its number" * _numbered(view)
        raise InvalidInput(f"Type a move{number}, or quit: {_choices(view, len(legal)).plain}")
    if _numbered(view) and text.isascii() and text.isdecimal():
        if len(text) > 5 or not 1 <= int(text) <= len(legal):
            raise InvalidInput(f"The list runs from 1 to {len(legal)}.")
        return legal[int(text) - 1]
    hint = did_you_mean(text[:200], legal[:1000]) or ": ? lists them."
    raise InvalidInput(f"{quoted(text)} is not one of the moves{hint}")


def _numbered(view: GameView) -> bool:
    """Not if a move is itself a number, which could be taken for another's."""
    return not any(map(str.isdecimal, view.legal))


def _choices(view: GameView, most: int) -> Text:
    if not _numbered(view):
        return Text(", ".join(view.legal[:most]))
    listed = enumerate(view.legal[:most], 1)
    return Text("  ").join(Text.assemble((f"{number}:", "dim"), move) for number, move in listed)
