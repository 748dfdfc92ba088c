"""The engine of every game but Pinochle: a `Game`, cut into deals so that it can be saved."""

from collections.abc import Iterable

from arena.errors import InvalidInput, Refused, did_you_mean, quoted
from arena.games.registry import provider
from arena.games.rules import (
    MOST_MOVES,
    MOVES_A_SAVE,
    Engine,
    Event,
    GameError,
    GameView,
    IllegalMove,
    Rules,
    Score,
    Spec,
    places_by,
    visible,
)
from arena.games.running import LONGEST_MOVE, Picture, Position, RunningGame, Step
from arena.names import is_printable


def new_engine(rules: Rules, *, isolated: bool = False) -> Engine:
    """With `isolated`, a game's own code runs in another process, and calls to it block."""
    if isinstance(rules, Spec):
        return SpecEngine(rules, isolated=isolated)
    engine: Engine = provider(rules.kind).Game(rules)
    return engine


class SpecEngine:
    def __init__(self, spec: Spec, *, isolated: bool = False) -> None:
        self.rules = spec
        self.seat: int | None = None
        self.to_move: int | None = None
        """As `seat`, but also between two saves."""
        self.legal: tuple[str, ...] = ()
        self.events: list[Event] = []
        self.scores: tuple[Score, ...] = (0,) * spec.sides
        self.places = (1,) * spec.sides
        self.deals = 0
        self.moves = 0
        self.over = False
        if isolated:
            from arena.games.isolation import IsolatedGame  # A bot's start must not pay for it.

            self._game: IsolatedGame | RunningGame = IsolatedGame(spec)
        else:
            self._game = RunningGame(spec)
        self._views: dict[int, str] = {}

    def begin(self, seed: str) -> str:
        if self.over or self.seat is not None:
            raise Refused("the game is over" if self.over else "the last deal is not finished")
        self.deals += 1
        self._take(self._game.step(Step(seed=seed)))
        if self.over:
            raise GameError(f"{self.rules.name} cannot go on: it is over before any move")
        return ""

    @staticmethod
    def read_move(text: str) -> str:
        if not (0 < len(move := text.strip()) <= LONGEST_MOVE and is_printable(move)):
            raise InvalidInput(f"{quoted(text)} is not a move")
        return move

    def apply(self, move: str) -> None:
        if move not in self.legal:
            some = ", ".join(self.legal[:5]) + (", ..." if self.legal[5:] else "")
            hint = did_you_mean(move, self.legal[:200]) or f"; the legal moves are {some}"
            raise IllegalMove(f"seat {self.seat} may not play {quoted(move)}{hint}")
        self._take(self._game.step(Step(move=move)))
        self.moves += 1
        if self.moves >= MOST_MOVES and not self.over:
            raise GameError(f"{self.rules.name} has not ended after {MOST_MOVES:,} moves")
        if self.moves % MOVES_A_SAVE == 0:
            self.seat, self.legal = None, ()

    def forfeit(self, sides: Iterable[int]) -> None:
        if self.over:
            raise Refused("the game is over")
        last = frozenset(sides)
        self.places = places_by(
            [(0, 0) if side in last else (1, score) for side, score in enumerate(self.scores)]
        )
        self.seat, self.to_move, self.legal, self.over = None, None, (), True

    def known_view(self, seat: int) -> str:
        """Without a call to the game. Only the seat to move has one, or all at a normal end."""
        return self._views.get(seat, "")

    def view(self, seat: int) -> GameView:
        text = self._views[seat] if seat in self._views else self._game.view(seat)
        legal = self.legal if seat == self.seat else ()
        return GameView(self.rules, seat, text, legal, tuple(visible(self.events, seat)))

    def picture(self, *, reveal: bool) -> Picture:
        """What a spectator may see; with `reveal`, everything."""
        return self._game.picture(reveal)

    def _take(self, position: Position) -> None:
        self.seat, self.legal, self._views, self.scores, self.places, news = position
        self.events += news
        self.to_move, self.over = position.seat, position.seat is None
