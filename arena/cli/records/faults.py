"""The reports of a match's faults and other turns, as `arena replay` prints them."""

from contextlib import nullcontext
from typing import Any

import typer
from rich.text import Text

from arena.cli.narration import narrate, show_cards
from arena.cli.options import command
from arena.cli.output import out, print_json, print_table
from arena.cli.records import story
from arena.errors import NotFound
from arena.files.export import plain_view
from arena.files.records import using_the_game
from arena.games import Event, GameView
from arena.local.fault_reports import (
    FaultReport,
    Retry,
    TurnReport,
    fault_reports,
    retry,
    turn_report,
)
from arena.local.processes.bot_output import printing_aside
from arena.match import Record
from arena.match.playback import tell
from arena.match.record import PlacedFault
from arena.process import resume_collecting
from arena.programs.commands import command_for
from arena.rules import MoveKind, View
from arena.sdk import Failure, load_bot
from arena.sdk.workdir import restoring_cwd
from arena.words import so_many

_LEGAL_SHOWN = 100


def list_faults(
    record: Record,
    source: str,
    discarded: int | None,
    game: int | None,
    deal: int | None,
    as_json: bool,
) -> None:
    with using_the_game(record.terms.rules, source):
        chosen = [
            _summary(report, place)
            for report, place in zip(fault_reports(record), record.each_fault(), strict=True)
            if game in (None, place.game) and deal in (None, place.deal)
        ]
    if as_json:
        print_json(chosen)
    elif not chosen:
        out.print("There were no faults.")
    else:
        where = ">Deal" if record.terms.rules.has_deals else ">Turn"
        columns = (">Fault", "Bot", ">Game", where, ">Seat", "Kind", "Reason")
        keys = [column.removeprefix(">").lower() for column in columns]
        print_table(columns, [[row[key] for key in keys] for row in chosen])
        words = f"replay --discarded {discarded}" if discarded else "replay"
        example = command(words, source, fault=str(chosen[0]["fault"]))
        out.print(f"\nFor its report: {example}")


def show_fault(record: Record, number: int, bot: str | None, debug: bool, as_json: bool) -> None:
    with using_the_game(record.terms.rules, f"match {record.terms.match}"):
        report = next((each for each in fault_reports(record) if each.number == number), None)
    if report is None:
        faults = so_many(sum(record.faults()), "fault")
        raise NotFound(f"there is no fault {number}: the match has {faults}")
    place = list(record.each_fault())[number - 1]
    _show(record, report, f"Fault {number}", _summary(report, place), bot, debug, as_json)


def show_turn(
    record: Record,
    game: int,
    deal: int | None,
    move: int,
    bot: str | None,
    debug: bool,
    as_json: bool,
) -> None:
    with using_the_game(record.terms.rules, f"match {record.terms.match}"):
        report = turn_report(record, game, deal, move)
    seat = report.sitting.seat
    summary = {
        "bot": record.names(game)[seat],
        "game": game,
        **({"deal": deal} if deal else {}),
        "turn": move,
        "seat": seat,
        "kind": report.fault and report.fault.kind,
        "move": report.move or None,
    }
    _show(record, report, f"Move {move}", summary, bot, debug, as_json)


def _show(
    record: Record,
    report: TurnReport,
    title: str,
    summary: dict[str, Any],
    bot: str | None,
    debug: bool,
    as_json: bool,
) -> None:
    if bot and command_for(bot):
        raise typer.BadParameter("--bot takes a Python bot: for a program, --json gives the view")
    resume_collecting()
    with printing_aside() if as_json else nullcontext():
        bot_class = None if bot is None else load_bot(bot)
        if not as_json:
            names = story.seat_names(record, report.sitting.game)
            where = (f"{key} {summary[key]}" for key in ("game", "deal", "turn") if key in summary)
            out.print(f"{title}, of {names[report.sitting.seat]}: {', '.join(where)}", style="bold")
            _print_report(report, names)
        with restoring_cwd(bot_class or object):
            retrial = retry(report, bot_class, debug=debug) if bot_class else None
    view = report.view
    if as_json:
        clock = {"time_left": view.time_left, "time_charged": view.time_charged}
        now = {"retrial": _plain_retrial(retrial, view)} if retrial else {}
        print_json(summary | {"view": plain_view(view) | clock} | now)
    elif retrial:
        _print_retrial(retrial, report, timed=not debug)


def _summary(report: FaultReport, place: PlacedFault) -> dict[str, Any]:
    fault = report.fault
    return {
        "fault": report.number,
        "bot": report.bot,
        "game": report.sitting.game,
        **({"deal": place.deal} if place.deal else {}),
        "turn": place.turn,
        "seat": fault.seat,
        "kind": fault.kind,
        "answer": fault.answer,
        "reason": fault.reason,
        "charged_ms": fault.charged_ms,
        "move": report.move or None,
    }


def _plain_retrial(retrial: Retry, view: View | GameView) -> dict[str, Any]:
    answer = retrial.answer
    failure = answer if isinstance(answer, Failure) else None
    return {
        "answer": None if failure else answer,
        "legal": answer in view.legal,
        "error": failure and failure.error,
        "traceback": failure and failure.traceback,
        "seconds": retrial.seconds,
        "differences": retrial.differences,
    }


def _print_report(report: TurnReport, names: list[str]) -> None:
    fault = report.fault
    view: View | GameView = report.view
    out.print("\nWhat it had seen (+ since its last turn)")
    old = view.events[: max(0, len(view.events) - len(view.news))]
    for mark, events in (("  ", old), ("+ ", view.news)):
        for event in events:
            line = tell(event, names) if isinstance(event, Event) else narrate(event, names)
            out.print(Text(mark) + line)
    if isinstance(view, GameView):
        out.print(Text("\n").join([Text("\nIts view"), *story.indented(view.text)]))
    out.print()
    if isinstance(view, View):
        out.print(Text.assemble((f"{'Hand':<11}", "bold"), show_cards(view.hand)))
    rows = {"Legal": _legal(view), "Time left": f"{view.time_left:.3f} s"}
    if fault:
        rows |= {
            "Answer": repr(fault.answer) if fault.answer else "none",
            "Charged": f"{fault.charged_ms / 1000:.3f} s",
            "Fault": f"{fault.kind}: {fault.reason}",
            "Then": f"the referee chose {report.move!r}" if report.move else "the game was over",
        }
    else:
        rows["Answer"] = repr(report.move)
    for label, value in rows.items():
        out.print(Text.assemble((f"{label:<11}", "bold"), value))


def _legal(view: View | GameView) -> str:
    if isinstance(view, GameView):
        more = len(view.legal) - _LEGAL_SHOWN
        return ", ".join(view.legal[:_LEGAL_SHOWN]) + (f", and {more:,} more" if more > 0 else "")
    bids = [move for move in view.legal if move.kind is MoveKind.BID]
    others = view.legal[: len(view.legal) - len(bids)]
    return ", ".join([*others, *(bids if len(bids) < 5 else [*bids[:2], "...", bids[-1]])])


def _print_retrial(retrial: Retry, report: TurnReport, *, timed: bool) -> None:
    answer, view = retrial.answer, report.view
    out.print()
    if report.earlier:
        out.print(f"Your bot was first given {so_many(len(report.earlier), 'earlier turn')}.")
    if retrial.differences:
        out.print(f"At {retrial.differences:,} of them it did not answer as in the match.")
    took = f" after {retrial.seconds:.3f} s" if timed else ""
    if isinstance(answer, Failure):
        out.print(f"It now fails{took}: {answer.error}", style="red")
        out.print(answer.traceback, end="")
        return
    legal, late = answer in view.legal, timed and retrial.seconds > view.time_left
    verdict = "not legal" if not legal else "legal but too late" if late else "legal"
    style = "green" if legal and not late else "red"
    out.print(f"It now answers {answer!r}{took}, which is {verdict}.", style=style)
