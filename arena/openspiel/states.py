"""Between OpenSpiel's numbered actions and our moves, which are text."""

from collections import Counter
from typing import Any

from arena.errors import InvalidInput
from arena.games import GameView
from arena.openspiel.catalogue import loaded

_LONGEST = 180


def moves_of(state: Any) -> dict[str, int]:
    """The legal actions, or at a chance node its outcomes, by the text of each.

    That is OpenSpiel's own, on one line. Two actions with the same text also get their numbers.
    """
    player = state.current_player()
    texts = {each: _line(state.action_to_string(player, each)) for each in state.legal_actions()}
    uses = Counter(texts.values())
    return {
        text if uses[text] == 1 and text else f"{text} #{action}".lstrip(): action
        for action, text in texts.items()
    }


def state_of(view: GameView) -> Any:
    """OpenSpiel's state at this turn, in a game that hides nothing."""
    if view.rules.hidden:
        raise InvalidInput(f"{view.rules.name} has hidden information, so a seat has no state")
    state = loaded(view.rules).new_initial_state()
    for event in view.events:
        state.apply_action(moves_of(state)[event.text.partition(" ")[2]])
    return state


def _line(text: str) -> str:
    line = " ".join(text.split())[:_LONGEST]
    return line.replace(", ", ",").replace(" @", "@").strip(" ,")
