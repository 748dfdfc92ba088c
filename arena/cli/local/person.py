"""A person's seat in the terminal: what they are shown, and how their moves are read."""

import sys
from collections.abc import Callable
from functools import partial

from rich.console import Console
from rich.text import Text

from arena.cli.local import other_games
from arena.cli.narration import narrate, show_cards, show_suit
from arena.errors import InvalidInput, quoted
from arena.local import Question
from arena.local.named_bots import YOU
from arena.rules import Card, Move, MoveKind, Phase, View, suit
from arena.rules.narration import show_scores
from arena.rules.view import offered_moves
from arena.sdk import GameView, Outcome

_PROMPTS = {
    Phase.BID: "Bid",
    Phase.TRUMP: "Name trump",
    Phase.GIVE: "Give your partner a card",
    Phase.CONCEDE: "Concede, or decline and play on",
    Phase.EXCHANGE: "Exchange the dix",
    Phase.MELD: "Announce",
    Phase.PLAY: "Play",
}
_HELP = "Type a number from the list, a card (AS, 10h), a bid (250), a suit, a move, or quit."


class Left(BaseException):
    """The person has left the table."""


def ask_person(console: Console, question: Question) -> str:
    names, view = _distinct(question.names), question.view
    if isinstance(view, GameView):
        other_games.show_position(console, view, question.names)
    else:
        for event in view.news:
            console.print(narrate(event, names))
    if question.outcome:
        console.print(f"{_result(question.outcome)}\n", style="bold")
        return ""
    if isinstance(view, GameView):
        return _ask(console, "Move", partial(other_games.read_move, view=view))
    if offered_moves(view) == (Move.DECLINE,):
        return Move.DECLINE
    _show_table(console, view, names)
    return _ask(console, _PROMPTS[view.phase], partial(read_move, view=view))


def _ask(console: Console, prompt: str, meaning: Callable[[str], str]) -> str:
    while True:
        try:
            return meaning(_read(console, prompt))
        except InvalidInput as error:
            console.print(str(error), style="yellow")


def _show_table(console: Console, view: View, names: list[str]) -> None:
    rows: dict[str, str | Text] = {"Score": show_scores(view.scores, names)}
    if view.running_scores != view.scores:
        rows["So far"] = show_scores(view.running_scores, names)
    if view.bidder is not None:
        rows["Bid"] = f"{view.contract}, by {names[view.bidder]}"
    if view.trump:
        rows["Trump"] = show_suit(view.trump)
    if view.turned_card:
        talon = f", under a talon of {view.talon_size}" if view.talon_size else ""
        rows["Turned"] = show_cards([view.turned_card]) + talon
    if view.trick and view.winning is not None:
        rows["Trick"] = show_cards(view.trick) + f" (best so far: {names[view.winning]})"
    rows["Hand"] = show_cards(view.hand)
    rows["Moves"] = _choices(view)
    console.print()
    for label, text in rows.items():
        console.print(Text.assemble((f"  {label:<7}", "dim"), text))


def _read(console: Console, prompt: str) -> str:
    console.print(f"{prompt}> ", end="", style="bold")
    try:
        line = sys.stdin.readline()
    except UnicodeDecodeError:
        raise InvalidInput("That is not text. Type ? for help.") from None
    if not line or not sys.stdin.isatty():
        console.print()
    text = line.lstrip("\ufeff").strip()
    if not line or text.lower() in ("quit", "q", "exit"):
        console.print("You left the table.")
        raise Left
    return text


def read_move(text: str, view: View) -> Move:
    """The legal move that a person means by the text."""
    legal = offered_moves(view)
    if not text and len(legal) == 1:
        return legal[0]
    if text.lower() in ("", "?", "help"):
        raise InvalidInput(_HELP)
    if view.phase is Phase.BID:
        move = _read_bid(text)
    elif text.isascii() and text.isdecimal():
        move = other_games.pick(text, legal)
    elif named := [
        each for each in legal if each.meld and each.meld == "-".join(text.lower().split())
    ]:
        move = named[0] if len(named) == 1 else Move(f"meld {text}")
    elif text.split()[0].lower() in set(MoveKind):
        move = Move(text)
    elif view.phase is Phase.TRUMP:
        move = Move.trump(suit(text))
    elif view.playable:
        move = Move(f"{legal[0].kind} {Card(text)}")
    else:
        raise InvalidInput(f"{quoted(text)} is not one of the moves. {_HELP}")
    if move not in view.legal:
        raise InvalidInput(_objection(move, view))
    return move


def _read_bid(text: str) -> Move:
    if text.lower() == "p":
        return Move.PASS
    return Move(f"bid {text}" if text.isdecimal() else text)


def _objection(move: Move, view: View) -> str:
    if move.card and move.card not in view.hand:
        return f"You do not hold {move.card}."
    return f"You cannot {move} now. Your moves: {_choices(view).plain}"


def _choices(view: View) -> Text:
    if view.phase is Phase.BID:
        bids = [str(move.points) for move in view.legal[1:]]
        shown = bids if len(bids) <= 4 else [*bids[:3], f"… {bids[-1]}"]
        return Text(", ".join(["pass", *shown]))
    return other_games.numbered(map(_shown, offered_moves(view)))


def _shown(move: Move) -> Text:
    if move.card:
        return show_cards([move.card])
    return show_suit(move.suit) if move.kind is MoveKind.TRUMP and move.suit else Text(move)


def _distinct(names: tuple[str, ...]) -> list[str]:
    """A bot that holds both seats of a pair is told apart by where it sits."""
    you = names.index(YOU)
    return [
        f"{name} ({'left' if seat == (you + 1) % len(names) else 'right'})"
        if names.count(name) > 1
        else name
        for seat, name in enumerate(names)
    ]


def _result(outcome: Outcome) -> str:
    first = outcome.places[outcome.side] == 1
    result = "You won" if outcome.won else "You drew" if first else "You lost"
    return f"{result}: {outcome.forfeit}." if outcome.forfeit else f"{result}."
