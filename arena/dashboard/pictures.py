"""What to show for each move of a game other than Pinochle, a saved part at a time."""

import asyncio
import zlib
from collections.abc import Sequence
from functools import partial
from typing import Any

from msgspec import Struct, json

from arena.dashboard.captions import VERDICT_BEATS, fault_line, seat_labels, verdict
from arena.errors import InvalidInput
from arena.games import GameError
from arena.games.isolation import off_the_loop
from arena.games.registry import installed
from arena.games.rules import Rules, Score
from arena.games.running import Picture
from arena.match import Record
from arena.match.playback import Playback, Still
from arena.match.record import moves_before
from arena.service.viewing.watching import Spot, WatchedMatch

_KEPT_BYTES = 4 << 20
"""Of one game's pictures, deflated."""
_PARTS_TOLD = 4
"""How many earlier parts the list of moves goes back."""


class Narration(Struct, omit_defaults=True):
    lines: list[str]
    fault: str = ""


class PictureScene(Narration, kw_only=True):
    text: str
    svg: str
    to_move: int | None
    scores: tuple[Score, ...]
    """By seat, unless they may not be shown yet."""
    headline: str
    beats: int
    verdict: str = ""


class PlayedGame:
    """A game's stills. However its watchers jump about, each move is made once."""

    def __init__(self, number: int, reveal: bool) -> None:
        self._number, self._reveal = number, reveal
        self._playback: Playback | None = None
        self._parts: dict[int, bytes] = {}
        self._bytes = 0
        self._failure: tuple[int, str] | None = None
        """The part at which its code failed, and how. A hang is waited for only once."""
        self._lock = asyncio.Lock()
        self.stories: dict[int, list[Still]] = {}
        """Each part without its pictures."""

    async def part(self, record: Record, number: int) -> list[Still]:
        if number not in self._parts:
            async with self._lock:
                await self._play_to(record, number)
        return json.decode(zlib.decompress(self._parts[number]), type=list[Still])

    async def _play_to(self, record: Record, number: int) -> None:
        rules = record.terms.rules
        while number not in self._parts:
            if self._failure and number >= self._failure[0]:
                raise GameError(self._failure[1])
            if not self._playback or self._playback.parts >= number:
                self._playback = Playback(record, self._number, reveal=self._reveal, isolated=True)
            playback, self._playback = self._playback, None  # A cancelled call would spoil it.
            part = playback.parts + 1
            try:
                stills = await off_the_loop(rules, partial(playback.next_part, record))
            except (GameError, InvalidInput) as error:
                self._failure = part, _why_not(rules, error, reveal=self._reveal)
            else:
                self._playback = playback
                self._keep(part, stills)

    def _keep(self, part: int, stills: list[Still]) -> None:
        self.stories[part] = [still._replace(picture=Picture("", "")) for still in stills]
        data = zlib.compress(json.encode(stills), 1)
        self._bytes += len(data) - len(self._parts.pop(part, b""))
        while self._parts and self._bytes > _KEPT_BYTES:
            self._bytes -= len(self._parts.pop(next(iter(self._parts))))
        self._parts[part] = data


async def draw(played: PlayedGame, match: WatchedMatch, spot: Spot) -> dict[str, Any]:
    """Raises `GameError`, in words that the watcher may read."""
    record = match.record
    assert record
    rules, names = record.terms.rules, record.names(spot.game)
    labels = seat_labels(names, [f"seat {seat}" for seat in range(rules.seats)])
    scenes = [_scene(still, rules, labels) for still in await played.part(record, spot.deal)]
    if spot.deal == 1:
        scenes[0].headline = f"Game {spot.game} begins"
    if match.ends_game(spot):
        last, scores = scenes[-1], record.by_side(spot.game)[1]
        last.verdict, last.beats, last.to_move = verdict(record, spot.game), VERDICT_BEATS, None
        last.scores = _by_seat(rules, scores)
    earlier = range(max(1, spot.deal - _PARTS_TOLD), spot.deal)
    return {
        "names": names,
        "first": moves_before(rules, spot.deal) + (spot.deal > 1),
        "moves": _length(record, spot.game),
        "earlier": [
            _narration(still, labels) for each in earlier for still in played.stories[each]
        ],
        "scenes": scenes,
    }


def _narration(still: Still, labels: Sequence[str]) -> Narration:
    return Narration(list(still.lines(labels)), fault_line(still.fault, labels))


def _scene(still: Still, rules: Rules, labels: Sequence[str]) -> PictureScene:
    told = _narration(still, labels)
    return PictureScene(
        told.lines,
        told.fault,
        text=still.picture.text,
        svg=still.picture.svg,
        to_move=still.to_move,
        scores=_by_seat(rules, still.scores),
        headline=" · ".join(told.lines[:2]),
        beats=1,
    )


def _by_seat(rules: Rules, scores: Sequence[Score]) -> tuple[Score, ...]:
    return tuple(scores[rules.side_of(seat)] for seat in range(rules.seats)) if scores else ()


def _length(record: Record, game: int) -> int:
    """The number of its last scene. A forfeit has one of its own, if no move's can show it."""
    deals = record.games[game - 1].deals
    moves = len(deals[-1].each_move())
    forfeit = any(each.move == moves for each in deals[-1].faults) or (not moves and len(deals) > 1)
    return moves_before(record.terms.rules, len(deals)) + moves + forfeit


def _why_not(rules: Rules, error: Exception, *, reveal: bool) -> str:
    if rules.kind not in installed():
        reason = f"the package for {rules.base} is not installed where the dashboard runs"
    elif not reveal:  # The error may name what is hidden.
        reason = f"the code of {rules.base} failed here"
    elif isinstance(error, GameError):
        reason = str(error)
    else:
        reason = f"{rules.base}, as it is installed here, does not play as the record says"
    return f"This game cannot be shown: {reason}."
