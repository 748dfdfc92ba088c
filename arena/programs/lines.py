"""The arena's side of the lines that a bot reads and writes. docs/lines.md is the reference."""

import re
from collections.abc import Callable, Iterable, Mapping

from arena.errors import one_line, quoted
from arena.games.rules import Score
from arena.programs.seat import Session
from arena.rules import CARDS, Move, MoveKind
from arena.sdk.lines import options_of
from arena.v1 import game_pb2, play_pb2
from arena.wire.choices import choice_from_wire
from arena.wire.events import SEPARATOR
from arena.wire.legal import BIDS
from arena.wire.play import hello_of
from arena.wire.terms import rules_from_wire
from arena.wire.turns import Answer, Turn, scores_from_wire

MOST_A_TURN = {"lines": 64, "bytes": 64 * 1024}

_COMMON_ANSWERS = {
    f"{prefix}{move}\n".encode(): Answer(move)
    for move in (Move.PASS, *map(Move.play, CARDS))
    for prefix in ("", "move ")
}
"""Nearly every answer is one of these, whole and alone."""
_MOVES = frozenset(MoveKind)
_OPTIONS = re.compile(r"\([^()]*\)+")
_LOG_ADVICE = "only answers go to standard output, and a log goes to standard error"
_FLUSH_ADVICE = "a line counts only once it is ended and standard output is flushed"


class LineSession(Session):
    """One process's seat in one game. It does no I/O of its own.

    Answers do not name their turns. So once one is late, or something else comes in its place, the
    session is `out_of_step` for good.
    """

    START = "answer `isready` with `ready`"
    TAKE_SEAT = "take its seat"

    def __init__(
        self,
        changed: Callable[[], None],
        *,
        seed: int | None = None,
        flushes: bool = False,
        parameters: Mapping[str, str] = {},
    ) -> None:
        """`flushes` is for our own player, whose silence cannot come of a buffer."""
        self._send: Callable[[bytes], None] = lambda data: None
        self._hang_up: Callable[[], None] = lambda: None
        self.advice = "" if flushes else _FLUSH_ADVICE
        self._changed, self._seed = changed, seed
        self._parameters = parameters
        self._declared = hello_of("")
        self._offer: play_pb2.Offer | None = None
        self._asking = False
        self._legal: list[str] = []
        """Only in a game other than Pinochle, where no first word tells a move from a log."""
        self._common_answers = _COMMON_ANSWERS
        self._unasked = ""
        self._partial_line = b""
        self._lines = self._bytes = 0

    def begin(self, send: Callable[[bytes], None], hang_up: Callable[[], None]) -> None:
        self._send, self._hang_up = send, hang_up
        told = "".join(f"parameter {name} {text}\n" for name, text in self._parameters.items())
        send(f"{told}isready\n".encode())

    def offer(self, offer: play_pb2.Offer) -> None:
        self._offer, self.ready = offer, True

    def ask(self, turn: Turn) -> None:
        self.answer, self._asking = None, True
        if self._unasked:
            self._reject(f"{quoted(self._unasked, 50)} when it was not asked")
            return
        self._lines = self._bytes = 0
        if turn.view is None:
            position = f"hand {turn.hand}\nlegal " + turn.legal.replace(BIDS, "\nbids ")
        else:
            self._legal, self._common_answers = turn.legal.split(SEPARATOR), {}
            position = f"{_view(turn.view)}legal {turn.legal}"
        go = f"go {int(turn.time_left * 1000)} {round(turn.time_charged * 1000)}"
        self._send(f"{self._news(turn.game, turn.seat, turn.events)}{position}\n{go}\n".encode())

    def stop_asking(self) -> None:
        self.out_of_step |= self._asking
        self._asking = False

    def tell_fault(self, fault: play_pb2.Fault) -> None:
        kind = choice_from_wire(game_pb2.FaultKind, fault.kind)
        self._send(f"fault {kind} {one_line(fault.reason)}\n".encode())

    def end(self, end: play_pb2.GameEnd) -> None:
        forfeit = f"forfeit {one_line(end.forfeit)}\n" if end.forfeit else ""
        result = f"scores {_words(scores_from_wire(end))}\nplaces {_words(end.places)}\n"
        news = self._news(end.game, end.seat, end.events) + (end.view and _view(end.view))
        self._send(f"{news}{forfeit}{result}end\n".encode())
        self._hang_up()

    def hear(self, data: bytes) -> None:
        """Take in some of what the bot has written to standard output."""
        if self._asking and not self._partial_line and (common := self._common_answers.get(data)):
            self.answer, self._asking = common, False
            self._changed()
            return
        self._lines += data.count(b"\n")
        self._bytes += len(data)
        if self._lines > MOST_A_TURN["lines"] or self._bytes > MOST_A_TURN["bytes"]:
            unit = "lines" if self._lines > MOST_A_TURN["lines"] else "bytes"
            most = f"{MOST_A_TURN[unit]:,} {unit}"
            self.offence = f"flooded its output, with more than {most} in one turn: {_LOG_ADVICE}"
        else:
            *lines, self._partial_line = (self._partial_line + data).split(b"\n")
            for line in lines:
                if text := line.decode(errors="replace").lstrip("\ufeff").strip():
                    self._take(text)
        self._changed()

    def _take(self, line: str) -> None:
        word, _, rest = line.partition(" ")
        if self.hello is None:
            self._take_before_ready(line, word, rest)
        elif not self._asking:
            self._unasked = self._unasked or line
        elif line in self._legal if self._legal else word.lower() in _MOVES:
            self.answer, self._asking = Answer(move=line), False
        elif word == "move":
            self.answer, self._asking = Answer(move=rest), False
        elif word == "error" and rest:
            self.answer, self._asking = Answer(error=one_line(rest)), False
        else:
            self._reject(f"{quoted(line, 50)}, which is not a {'legal ' * bool(self._legal)}move")

    def _take_before_ready(self, line: str, word: str, rest: str) -> None:
        if line == "ready":
            self.hello = self._declared
        elif word == "games":
            self._declared.games.extend(_OPTIONS.sub("", rest).replace(",", " ").split())
        elif word == "version":
            self._declared.version = rest
        elif not self.offence:
            self.offence = f"wrote {quoted(line, 50)} in place of `ready`: {_LOG_ADVICE}"

    def _reject(self, what: str) -> None:
        self.answer = Answer(error=f"the bot wrote {what}: {_LOG_ADVICE}")
        self._asking, self.out_of_step = False, True

    def _news(self, game: int, seat: int, events: str) -> str:
        text = ""
        if offer := self._offer:
            text, self._offer = _sitting(offer, game, seat, self._seed), None
        if events:
            text += "event " + events.replace(SEPARATOR, "\nevent ") + "\n"
        return text


def _sitting(offer: play_pb2.Offer, game: int, seat: int, seed: int | None) -> str:
    clock = offer.conditions
    lines = [
        *(f"match {offer.match}", f"game {game}", f"seat {seat}", f"you {offer.you}"),
        *(f"player {number} {name}" for number, name in enumerate(offer.players)),
        f"clock {clock.move_ms} {clock.bank_ms} {clock.fault_limit} {clock.absence_ms}",
        *([] if seed is None else [f"seed {seed % 2**31}"]),
        *(f"rule {option}" for option in options_of(rules_from_wire(offer.rules))),
    ]
    return "\n".join(lines) + "\n"


def _view(text: str) -> str:
    """Whatever any language takes for the end of a line is one, so no text can pose as a word."""
    return "".join(f"view {line}\n" for line in f"{text}\n".splitlines())


def _words(numbers: Iterable[Score]) -> str:
    return " ".join(map(str, numbers))
