"""One game of a record, in a game other than Pinochle, as it looked after each turn."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from arena.games.engine import SpecEngine
from arena.games.rules import NO_SEAT, Event, Score, visible
from arena.games.running import Picture
from arena.match.hindsight import turns_of
from arena.match.record import Fault, Record
from arena.match.timed_game import TimedGame


class Still(NamedTuple):
    """The game at its start, or just after a turn."""

    picture: Picture
    to_move: int | None
    scores: tuple[Score, ...]
    """By side. Empty for a spectator of a game that hides something, until it is over."""
    news: tuple[Event, ...]
    seat: int | None
    """Whose turn it was."""
    move: str
    """Empty for a spectator, who has only the news, and if a fault forfeits the game."""
    fault: Fault | None

    def lines(self, names: Sequence[str]) -> Iterator[str]:
        """What has just happened, but for the fault."""
        if self.seat is not None:
            if self.move:
                yield f"{names[self.seat]}: {self.move}"
            elif not (self.fault or any(event.seat == self.seat for event in self.news)):
                yield f"{names[self.seat]} moved"
        for event in self.news:
            if (event.seat, event.text) != (self.seat, f"move {self.move}"):
                yield tell(event, names)


def tell(event: Event, names: Sequence[str]) -> str:
    line = event.text
    if event.seat != NO_SEAT:
        line = f"{names[event.seat]}: {line.removeprefix('move ')}"
    seers = ", ".join(names[seat] for seat in event.seen_by)
    return f"{line} (seen only by {seers})" if seers else line


class Playback:
    """It goes forward a saved part at a time, so it can follow a record that is still growing."""

    def __init__(self, record: Record, game: int, *, reveal: bool, isolated: bool = False) -> None:
        """Without `reveal`, its stills hold only what a spectator may see."""
        self._timed = TimedGame(record.terms, record.dealing, game, isolated=isolated)
        assert isinstance(self._timed.game, SpecEngine)
        self._engine, self._reveal, self._told = self._timed.game, reveal, 0

    @property
    def parts(self) -> int:
        """How many it has played."""
        return len(self._timed.deals)

    def next_part(self, record: Record) -> list[Still]:
        """One for each of its turns, after the game's start if it is the first. Never none."""
        deal, first = record.games[self._timed.number - 1].deals[self.parts], not self.parts
        stills = []
        last_turn: tuple[int | None, str, Fault | None] = (None, "", None)
        for move, fault in turns_of(record, self._timed, deal):
            if first or last_turn[0] is not None:
                stills.append(self._still(*last_turn))
            last_turn = (self._timed.seat, move, fault)
        return [*stills, self._still(*last_turn)]

    def _still(self, seat: int | None, move: str, fault: Fault | None) -> Still:
        engine = self._engine
        news, self._told = engine.events[self._told :], len(engine.events)
        picture, to_move = engine.picture(reveal=self._reveal), engine.to_move
        if self._reveal:
            return Still(picture, to_move, engine.scores, tuple(news), seat, move, fault)
        scores = engine.scores if engine.over or not engine.rules.hidden else ()
        mover = seat if move else None
        return Still(picture, to_move, scores, tuple(visible(news, None)), mover, "", None)


def stills(record: Record, game: int) -> list[Still]:
    """Of the whole game of that number (from 1), with nothing hidden."""
    playback = Playback(record, game, reveal=True)
    return [still for _ in record.games[game - 1].deals for still in playback.next_part(record)]
