"""A report of any turn or fault in a record, and a second try at it for the author's own bot."""

import importlib
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from threading import Thread
from time import perf_counter
from types import ModuleType
from typing import Any

from arena.local.match_setup import sitting_at
from arena.match import Decision, Fault, Record, decisions
from arena.match.hindsight import check_place
from arena.rules import Move, View
from arena.sdk import Bot, Failure, GameView, Seat, Sitting, prepare

PATIENCE_SECONDS = 5.0
"""How long past its time a bot is waited for, so that its author can see how late it is."""
_NOT_THE_BOTS = (__name__, "pdb", "bdb")


@dataclass(frozen=True)
class TurnReport:
    sitting: Sitting
    fault: Fault | None
    view: View | Any
    """A `GameView` in any other game."""
    move: str
    """What was played: after a fault, the referee's move, or nothing if that forfeited the game."""
    earlier: tuple[Decision, ...]
    """The turns that the same `Bot` object had been given."""

    @property
    def bot(self) -> str:
        return self.sitting.players[self.sitting.you]


@dataclass(frozen=True)
class FaultReport(TurnReport):
    fault: Fault
    number: int
    """Its place among the match's faults, from 1."""


@dataclass(frozen=True)
class Retry:
    """What a bot makes of a report's view now."""

    answer: str | Failure
    seconds: float
    differences: int
    """At how many of the earlier turns, faults apart, it did not answer as in the match."""


def fault_reports(record: Record) -> Iterator[FaultReport]:
    """One for each fault of a verified record, in order."""
    faulty = (
        report
        for game, played in enumerate(record.games, 1)
        if any(played.faults())
        for report in _reports(record, game, lambda decision: decision.fault)
    )
    for number, turn in enumerate(faulty, 1):
        assert turn.fault
        yield FaultReport(turn.sitting, turn.fault, turn.view, turn.move, turn.earlier, number)


def turn_report(record: Record, game: int, deal: int | None, move: int) -> TurnReport:
    """All count from 1. A game other than Pinochle has no `deal`."""
    check_place(record, game, deal, move)

    def is_it(decision: Decision) -> bool:
        return decision.turn == move and (not deal or decision.view.deal_number == deal)

    return next(_reports(record, game, is_it))


def _reports(
    record: Record, game: int, wanted: Callable[[Decision], object]
) -> Iterator[TurnReport]:
    given: dict[int, list[Decision]] = {}
    for decision in decisions(record, game):
        view, seat = decision.view, decision.view.seat
        if decision.fresh:
            given[seat] = []
        if wanted(decision):
            sitting = sitting_at(record.terms, game, seat)
            yield TurnReport(sitting, decision.fault, view, decision.move, tuple(given[seat]))
        given[seat].append(decision)


def retry(report: TurnReport, bot_class: type[Bot], *, debug: bool = False) -> Retry:
    """Bring a new `Bot` object through the seat's earlier turns, then give it the report's view.

    With `debug` a debugger stops at the start of that last `move`, and again if it raises.
    """
    prepare(bot_class)
    debugger = _Debugger() if debug else None
    seat = Seat(debugger.watch(bot_class) if debugger else bot_class, report.sitting, seed=0)
    differences = 0
    for decision in report.earlier:
        answer = _ask(seat, decision.view)
        differences += not decision.fault and answer != decision.move
        if isinstance(answer, _Stuck):
            seat = seat.afresh()  # As online, where the stuck object cannot be asked again.
    began = perf_counter()
    answer = debugger.ask(seat, report.view) if debugger else _ask(seat, report.view)
    return Retry(answer, perf_counter() - began, differences)


class _Stuck(Failure):
    """A move that has not returned."""


def _answer(seat: Seat, view: View | GameView) -> str | Failure:
    seat.follow(view.news)
    hand = view.hand if isinstance(view, View) else view.text
    return seat.answer(hand, view.legal, view.time_left, view.time_charged)


def _ask(seat: Seat, view: View | GameView) -> str | Failure:
    answers: list[str | Failure] = []
    thread = Thread(target=lambda: answers.append(_answer(seat, view)), daemon=True)
    thread.start()
    thread.join(view.time_left + PATIENCE_SECONDS)
    return answers[0] if answers else _Stuck.stuck(thread)


class _Debugger:
    """Stands between a seat and its bot for one move."""

    def __init__(self) -> None:
        self._tool = _chosen_debugger()
        self._armed = False
        self._failure: Failure | None = None

    def watch(self, bot_class: type[Bot]) -> type[Bot]:
        def move(bot: Bot, view: View) -> Move | str:
            own = partial(bot_class.move, bot)
            return self._step_into(own, view) if self._armed else own(view)

        return type(bot_class.__name__, (bot_class,), {"move": move})

    def ask(self, seat: Seat, view: View | GameView) -> str | Failure:
        self._armed = True
        answer = _answer(seat, view)
        return self._failure or answer

    def _step_into(self, move: Callable[[View], Move | str], view: View) -> Move | str:
        try:
            if runcall := getattr(self._tool, "runcall", None):
                answer: Move | str = runcall(move, view)
                if answer is None:
                    self._failure = Failure("the debugger was quit, or move() returned None")
                return answer
            sys.breakpointhook()
            return move(view)
        except Exception as error:
            trace = error.__traceback__
            while trace and trace.tb_frame.f_globals.get("__name__") in _NOT_THE_BOTS:
                trace = trace.tb_next
            self._failure = Failure.of(error.with_traceback(trace))
            if trace and (post_mortem := getattr(self._tool, "post_mortem", None)):
                print(self._failure.traceback, file=sys.stderr)
                post_mortem(trace)
            raise


def _chosen_debugger() -> ModuleType | None:
    """The module of the function that `breakpoint()` would call, if there is one."""
    hook = os.environ.get("PYTHONBREAKPOINT") or "pdb.set_trace"
    try:
        return importlib.import_module(hook.rpartition(".")[0])
    except (ImportError, ValueError):
        return None  # `sys.breakpointhook` will say what is wrong with it, if anything is.
