"""Playing a game at random, to find where it breaks the contract."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from time import monotonic
from typing import Any

from arena.errors import InvalidInput
from arena.games.engine import SpecEngine, new_engine
from arena.games.rules import Engine, GameError, Rules, Score, Spec

_MOVES_SHOWN = 40
_PARTS = ("seat to move", "legal moves", "view", "events", "scores", "places")


@dataclass
class ContractCheck:
    games: int = 0
    moves: int = 0
    problem: str = ""
    """The first that was found, in the last of those games."""
    last_moves: list[str] = field(default_factory=list)
    """The moves that led to the problem."""


def check_game(rules: Rules, games: int, seconds: float, seed: int = 0) -> ContractCheck:
    """At least one game is played, and no other is begun after those seconds."""
    found, deadline = ContractCheck(), monotonic() + seconds
    for number in range(1, games + 1):
        found.games = number
        moves: list[str] = []
        try:
            _play_twice(rules, f"{seed}/{number}", moves)
        except GameError as error:
            found.problem = str(error)
            found.last_moves = ["..."] * (len(moves) > _MOVES_SHOWN) + moves[-_MOVES_SHOWN:]
            break
        finally:
            found.moves += len(moves)
        if monotonic() > deadline:
            break
    return found


def _play_twice(rules: Rules, seed: str, moves: list[str]) -> None:
    """The replay is in another process, where sets have another order, and nobody watches it."""
    game, replay, chooser = new_engine(rules, isolated=True), new_engine(rules), Random(seed)
    while not game.over:
        if game.seat is None:
            for each in (game, replay):
                each.begin(f"{seed}/{each.deals}")
        else:
            moves.append(chooser.choice(game.legal))
            game.apply(moves[-1])
            try:
                replay.apply(moves[-1])
            except InvalidInput as error:
                raise GameError(f"a replay of {rules.name} differs: {error}") from None
        for part, ours, again in zip(_PARTS, _position(game), _position(replay), strict=True):
            if ours != again:
                raise GameError(
                    f"a replay of {rules.name} differs in its {part}. Take all chance from "
                    "self.chance, sort any set, and change nothing but in start and apply"
                )
        if isinstance(game, SpecEngine) and (game.seat is None or len(moves) < _MOVES_SHOWN):
            _check_views(game)
    if isinstance(rules, Spec):
        _check_scores(rules, game.scores)


def _check_scores(spec: Spec, scores: Sequence[Score]) -> None:
    if spec.worst_score is not None and min(scores) < spec.worst_score:
        raise GameError(f"{spec.name} gave a score of {min(scores)}, below its worst_score")
    if spec.best_score is not None and max(scores) > spec.best_score:
        raise GameError(f"{spec.name} gave a score of {max(scores)}, above its best_score")


def _position(game: Engine) -> tuple[Any, ...]:
    view = None if game.seat is None else game.view(game.seat)
    return game.seat, game.legal, view, game.events, game.scores, game.places


def _check_views(game: SpecEngine) -> None:
    for seat in range(game.rules.seats):
        game.view(seat)
    for reveal in (False, True):
        if (svg := game.picture(reveal=reveal).svg) and "http://www.w3.org/2000/svg" not in svg:
            raise GameError(f"a drawing of {game.rules.name} is not an <svg> with its xmlns")
