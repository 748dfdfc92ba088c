"""Calling a game's own code, and holding it to the contract. Only plain values come out."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import isfinite
from typing import Any, NamedTuple

from arena.errors import quoted
from arena.games.chance import Chance
from arena.games.game import Game
from arena.games.registry import described, provider
from arena.games.rules import NO_SEAT, Event, GameError, Score, Spec, places_by
from arena.names import is_printable

LONGEST_MOVE = 200
MOST_LEGAL = 20_000
LONGEST_VIEW = 200_000


class Step(NamedTuple):
    """Either a deal's seed or a move. A game is its spec and its steps."""

    seed: str = ""
    move: str = ""


class Position(NamedTuple):
    seat: int | None
    legal: tuple[str, ...]
    views: dict[int, str]
    """Only the view of the seat to move; at the end, every seat's."""
    scores: tuple[Score, ...]
    places: tuple[int, ...]
    news: list[Event]
    """What the last step added."""


class Picture(NamedTuple):
    text: str
    svg: str
    """Empty if the game has no drawing."""


class RunningGame:
    """A game's object in this process. Whatever goes wrong in it is a `GameError`."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._game: Game | None = None
        self._seat: int | None = None

    def step(self, step: Step) -> Position:
        with self._calling() as game:
            if step.move:
                if not self._spec.hidden and self._seat is not None:
                    game.tell(f"move {step.move}", self._seat)
                game.apply(step.move)
            else:
                game.chance.reseed(step.seed)
                if self._game is None:
                    game.start()
                    self._game = game
            position = self._position(game)
        self._seat = position.seat
        return position

    def view(self, seat: int) -> str:
        with self._calling() as game:
            return _text(game.view(seat))

    def picture(self, reveal: bool) -> Picture:
        with self._calling() as game:
            text = game.reveal() if reveal else game.view(None)
            return Picture(_text(text), _text(game.draw(reveal)))

    def luck(self, record: Any, number: int) -> tuple[float, ...]:
        """It is checked, since one bad entry in the results log would stop every league."""
        with self._calling() as game:
            shares = tuple(map(float, game.luck(record, number)))
            if len(shares) != len(record.terms.entrants) or not all(abs(s) < 1e3 for s in shares):
                raise GameError("its luck is not a share of a win for each entrant")
            return shares

    @contextmanager
    def _calling(self) -> Iterator[Game]:
        spec = self._spec
        try:
            yield provider(spec.kind)(spec, Chance("")) if self._game is None else self._game
        except GameError as broken:
            raise GameError(f"{spec.name} cannot go on: {broken}") from broken.__cause__
        except (Exception, SystemExit) as error:
            raise GameError(f"{spec.name} failed with {described(error)}") from error

    def _position(self, game: Game) -> Position:
        spec, seat = self._spec, game.to_move()
        if game.chance.draws and not spec.has_chance:
            raise GameError("it uses chance, but says that it has none")
        scores = tuple(map(_score, game.scores()))
        places = tuple(map(int, game.places())) if seat is None else places_by(scores)
        if len(scores) != spec.sides or places != places_by([-place for place in places]):
            raise GameError(f"it needs a score, and a place from 1, for each of {spec.sides} sides")
        if len(places) != spec.sides:
            raise GameError(f"it has {len(places)} places for {spec.sides} sides")
        news, game.events[:] = [self._event(each) for each in game.events], []
        if seat is None:
            views = {each: _text(game.view(each)) for each in range(spec.seats)}
            return Position(None, (), views, scores, places, news)
        if seat not in range(spec.seats):
            raise GameError(f"it has no seat {seat!r}, which it says is to move")
        legal = _legal(int(seat), game.legal(), game.default_move())
        return Position(int(seat), legal, {seat: _text(game.view(seat))}, scores, places, news)

    def _event(self, event: Event) -> Event:
        seats = range(self._spec.seats)
        if event.seat not in (NO_SEAT, *seats) or not all(each in seats for each in event.seen_by):
            raise GameError(f"the event {quoted(str(event.text))} names a seat that it lacks")
        if event.seen_by and not self._spec.hidden:
            raise GameError("it has a private event, but says that it hides nothing")
        return event._replace(text=_line(event.text, LONGEST_MOVE + len("move ")))


def _legal(seat: int, moves: Sequence[str], default: str | None) -> tuple[str, ...]:
    if not moves:
        raise GameError(f"seat {seat} is to move, but has no legal move")
    if len(moves) > MOST_LEGAL:
        raise GameError(f"seat {seat} has more than {MOST_LEGAL:,} legal moves")
    if len(set(moves)) < len(moves):
        raise GameError("two legal moves are written alike")
    if default is not None:
        if default not in moves:
            raise GameError(f"its default move, {quoted(str(default))}, is not legal")
        moves = [default, *(move for move in moves if move != default)]
    return tuple(_line(move, LONGEST_MOVE) for move in moves)


def _line(text: str, most: int) -> str:
    """Moves and events travel in lists, and as lines."""
    if not (isinstance(text, str) and 0 < len(text) <= most and is_printable(text)):
        raise GameError(f"{quoted(str(text))} is not text of 1 to {most} printable characters")
    if ", " in text or " @" in text or text != text.strip(" ,"):
        raise GameError(f"{quoted(text)} has `, ` or ` @` in it, or a space or a comma at an end")
    return str(text)


def _text(text: str) -> str:
    if not isinstance(text, str) or len(text) > LONGEST_VIEW:
        raise GameError(f"a view or a drawing is text of at most {LONGEST_VIEW:,} characters")
    return text.encode(errors="replace").decode()


def _score(score: Score) -> Score:
    """Rounded, so that a record does not depend on one machine's last digits."""
    if not (isfinite(score) and abs(score) < 2**31):
        raise GameError(f"a score is a number within 2^31, not {score}")
    rounded = round(float(score), 6)
    return int(rounded) if rounded.is_integer() else rounded
