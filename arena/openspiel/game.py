"""Any of OpenSpiel's turn-based games, as a `Game`."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import pyspiel
from open_spiel.python.observation import make_observation

from arena.errors import InvalidInput
from arena.games import Game, GameError, Spec
from arena.openspiel.catalogue import hostable, loaded, needs_options, spec_for
from arena.openspiel.drawings import DRAWINGS
from arena.openspiel.states import moves_of

_VARIED = ("tic_tac_toe", "backgammon", "leduc_poker", "hearts", "euchre")
"""Between them they have commas in moves, chance, hidden cards, four sides and partners."""


class OpenSpielGame(Game):
    """A state's own text and its history show what is hidden, so only `reveal` may use them."""

    @classmethod
    def summary(cls) -> str:
        return f"As openspiel:NAME, with any options in brackets: {', '.join(hostable())}"

    @classmethod
    def about(cls, spec: Spec) -> str:
        return f"{loaded(spec).get_type().long_name}, by OpenSpiel's rules."

    @classmethod
    def games_to_try(cls, name: str) -> Sequence[str]:
        kind, _, game = name.partition(":")
        if needs_options(game):
            raise GameError(f"{name} cannot be played without options")
        return [f"{kind}:{each}" for each in _VARIED] if game == "*" else [name]

    @classmethod
    def spec_of(cls, kind: str, text: str) -> Spec:
        if not (name := text.partition(":")[2].strip()):
            raise InvalidInput(f"name one of OpenSpiel's games, as in {kind}:connect_four")
        return spec_for(kind, name)

    def start(self) -> None:
        self._state = loaded(self.spec).new_initial_state()
        self._go_on()

    def to_move(self) -> int | None:
        return None if self._state.is_terminal() else int(self._state.current_player())

    def legal(self) -> Sequence[str]:
        return list(self._moves)

    def apply(self, move: str) -> None:
        seat = self._state.current_player()
        if self.spec.hidden:
            self.tell(f"move {move}", seat, to=[seat])
        self._state.apply_action(self._moves[move])
        self._go_on()

    def view(self, seat: int | None) -> str:
        state, about = self._state, loaded(self.spec).get_type()
        if seat is None and self.spec.hidden:
            observer = _public_observer(self.spec)
            return str((observer and observer.string_from(state, 0)) or "")
        if seat is None:
            return str(state)
        # With nothing hidden, an information state is only numbers, and an observation a board.
        remembers = about.provides_information_state_string and self.spec.hidden
        if remembers or not about.provides_observation_string:
            return str(state.information_state_string(seat))
        return str(state.observation_string(seat))

    def scores(self) -> Sequence[float]:
        # Some games cannot give their returns before the end, and in others they would tell.
        ended = self._state.is_terminal()
        return list(self._state.returns()[: self.spec.sides]) if ended else [0] * self.spec.sides

    def reveal(self) -> str:
        return str(self._state)

    def draw(self, reveal: bool) -> str:
        drawing = DRAWINGS.get(loaded(self.spec).get_type().short_name)
        return drawing(self._state, reveal) if drawing else ""

    def _go_on(self) -> None:
        """Until a player is to move."""
        state = self._state
        while state.is_chance_node():
            action = self.chance.choice(*zip(*state.chance_outcomes(), strict=True))
            if not self.spec.hidden:
                texts = {each: text for text, each in moves_of(state).items()}
                self.tell(f"chance {texts[action]}")
            state.apply_action(action)
        self._moves = {} if state.is_terminal() else moves_of(state)


@lru_cache(64)
def _public_observer(spec: Spec) -> Any:
    """None if the game cannot say what all of its players know."""
    public = pyspiel.IIGObservationType(
        perfect_recall=False, public_info=True, private_info=pyspiel.PrivateInfoType.NONE
    )
    return make_observation(loaded(spec), public)
