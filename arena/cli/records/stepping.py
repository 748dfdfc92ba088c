"""Stepping through a recorded match, key by key."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import typer
from rich.console import Group
from rich.text import Text

from arena.cli.output import out
from arena.cli.records import story
from arena.match import Record
from arena.match.playback import Still
from arena.pinochle.moments import Moment
from arena.rules import EventKind

_HELP = "back/on:  ←/→ move   ↑/↓ trick   D/d deal   G/g game   F/f fault    q quits"
_HELP_WITHOUT_DEALS = "back/on:  ←/→ move   ↑/↓ ten moves   G/g game   F/f fault    q quits"
_STRIDE = 10
# Terminals send an arrow as an escape and two characters, and Windows as a prefix and one.
_KEY = re.compile("\x1b[\\[O][0-9;]*.|[\x00\xe0].|.", re.DOTALL)
_ARROWS = {
    key: letter
    for letter, terminal, windows in ("nCM", "NDK", "tBP", "TAH")
    for key in (f"\x1b[{terminal}", f"\x1bO{terminal}", f"\xe0{windows}", f"\x00{windows}")
}
_ALIASES = {**_ARROWS, " ": "n", "\r": "n", "p": "N", "\x1b": "q", "Q": "q"}


class Place(NamedTuple):
    game: int
    deal: int
    """Always 1 in a game that has none."""
    turn: int
    """How many of the deal's turns are over."""


class Stepper:
    """A place in a match. Only the games near it are kept in memory."""

    def __init__(self, record: Record, game: int = 1, deal: int = 1, turn: int = 0) -> None:
        self.place = Place(game, deal, turn)
        self._record, self._has_deals = record, record.terms.rules.has_deals
        self._faults = {Place(*at): number for at, number in story.fault_numbers(record).items()}
        self._deals = [
            Place(game_number, deal_number, 0)
            for game_number, each in enumerate(record.games, 1)
            for deal_number in range(1, len(each.deals) + 1)
            if self._has_deals or deal_number == 1
        ]
        self._moments = lru_cache(4)(self._replay)

    def press(self, key: str) -> None:
        """A small letter goes on to the next place of its kind, and a capital goes back."""
        key = _ALIASES.get(key, key)
        stops: dict[str, Callable[[], list[Place]]] = {
            "n": lambda: [place for place, _ in self._nearby()],
            "t": lambda: [place for place, moment in self._nearby() if _is_a_pause(place, moment)],
            "d": lambda: self._deals,
            "g": lambda: [place for place in self._deals if place.deal == 1],
            "f": lambda: list(self._faults),
        }
        here, places = self.place, stops.get(key.lower(), list)()
        if key.islower():
            self.place = min((place for place in places if place > here), default=here)
        else:
            self.place = max((place for place in places if place < here), default=here)

    def screen(self, height: int) -> list[Text]:
        record, (game, deal, turn) = self._record, self.place
        deals, names = self._moments(game), story.seat_names(record, game)
        turns = len(deals[deal - 1]) - 1
        where = f"deal {deal} of {len(deals)}, turn" if self._has_deals else "move"
        head = [
            story.title(record),
            Text(f"Game {game} of {len(record.games)}, {where} {turn} of {turns}"),
            Text(),
            *story.picture(deals[deal - 1][turn], names),
            Text(),
        ]
        told: list[Text] = []
        first = max(0, turn - height)
        for each, moment in enumerate(deals[deal - 1][first : turn + 1], first):
            for line in story.lines(moment, names, self._faults.get(Place(game, deal, each))):
                line.stylize("" if each == turn else "dim")
                told += line.wrap(out, out.width)
        if (deal, turn) == (len(deals), turns):
            told += story.result(record, game).wrap(out, out.width)
        head = [part for line in head for part in line.wrap(out, out.width)]
        keys = _HELP if self._has_deals else _HELP_WITHOUT_DEALS
        foot = [Text(), *Text(keys, "dim").wrap(out, out.width)]
        if not self._has_deals and len(head) > (most := max(3, height - len(foot) - 1)):
            head[most - 1 :] = [Text("  (a taller window shows more)", "dim")]
        room = max(1, height - len(head) - len(foot))
        return [*head, *told[-room:], *[Text()] * (room - len(told)), *foot]

    def _replay(self, game: int) -> list[Sequence[Moment | Still]]:
        return [deal for _, deal in story.deals(self._record, game)]

    def _nearby(self) -> Iterator[tuple[Place, Moment | Still]]:
        first, last = max(1, self.place.game - 1), min(self.place.game + 1, self._deals[-1].game)
        for game in range(first, last + 1):
            for number, deal in enumerate(self._moments(game), 1):
                for turn, moment in enumerate(deal):
                    yield Place(game, number, turn), moment


def step_through(record: Record, game: int, deal: int, turn: int = 0) -> None:
    stepper = Stepper(record, game, deal, turn)
    with out.screen() as screen:
        while True:
            screen.update(Group(*stepper.screen(out.height)))
            try:
                keys = _KEY.findall(typer.getchar())
            except EOFError:
                return
            if not keys or "q" in (_ALIASES.get(key, key) for key in keys):
                return
            for key in keys:
                stepper.press(key)


def _is_a_pause(place: Place, moment: Moment | Still) -> bool:
    if isinstance(moment, Still):
        return place.turn % _STRIDE == 0 or moment.to_move is None
    kinds = {event.kind for event in moment.table.news}
    over = {EventKind.TRUMP, EventKind.TRICK, EventKind.SCORE}
    return not place.turn or bool(kinds & over) or not moment.move
