"""Looking ahead when two play and the talon is gone, so that each knows the other's cards."""

from collections.abc import Callable
from contextlib import suppress
from math import inf

from arena.rules import Game
from arena.sdk import Move
from sample_bots.rollout import Effort, after


class _OutOfEffortError(Exception):
    pass


class Endgame:
    """Alpha-beta, deeper and deeper while the effort lasts, with a rollout where it stops."""

    def __init__(self, game: Game, worth: Callable[[Game], float], effort: Effort) -> None:
        self._game, self._worth, self._effort = game, worth, effort
        self._best: dict[tuple[Move, ...], Move] = {}
        """After each line of play, the best move found so far. To try it first prunes most."""

    def best_move(self, favourite: Move) -> Move:
        self._best[()] = favourite
        cards = sum(len(self._game.hand(seat)) for seat in range(2))
        with suppress(_OutOfEffortError):
            for depth in range(2 - cards % 2, cards, 2):
                self._value(self._game, (), depth, -inf, inf)
        return self._best[()]

    def _value(
        self, game: Game, line: tuple[Move, ...], depth: int, floor: float, ceiling: float
    ) -> float:
        if self._effort.spent:
            raise _OutOfEffortError
        if not depth or game.seat is None:
            return self._worth(self._effort.roll_out(game))
        first = self._best.get(line)
        moves = [move for move in reversed(game.legal) if move.card and move is not first]
        ours = game.seat == self._game.seat
        for move in [first, *moves] if first else moves:
            value = self._value(after(game, move), (*line, move), depth - 1, floor, ceiling)
            if ours and value > floor:
                floor, self._best[line] = value, move
            elif not ours and value < ceiling:
                ceiling, self._best[line] = value, move
            if floor >= ceiling:
                break
        return floor if ours else ceiling
