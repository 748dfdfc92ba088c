"""`arena status`."""

from itertools import zip_longest
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import connect
from arena.cli.output import Json, out, print_fields, print_json, print_table, warn
from arena.environment import variable
from arena.settings import DataFolder
from arena.words import so_many

if TYPE_CHECKING:
    from arena.v1.status_pb2 import GetStatusResponse, RunnerStatus

app = typer.Typer()

_SLOW_PASS_MS = 3_000


@app.command()
def status(
    fixtures: Annotated[
        int, typer.Option(metavar="N", min=1, help="How many waiting fixtures to explain.")
    ] = 20,
    as_json: Json = False,
) -> None:
    """Say what is up, what is queued, and why each waiting fixture waits.

    Example: arena status --fixtures 100
    """
    from arena.files.disk import full_disk_under

    # Before we ask, since with a full disk there may be nobody to answer.
    if not variable("ARENA_URL") and (full := full_disk_under(DataFolder.find())):
        warn(f"Warning: {full}.")
    with connect() as client:
        report = client.status(fixtures=fixtures)
    if as_json:
        print_json(report)
    else:
        _print_parts(report)
        _print_warnings(report)
        _print_waiting(report)


def _print_parts(report: "GetStatusResponse") -> None:
    referees = [
        f"{referee.address}, {so_many(referee.tables, 'table')}, {so_many(referee.bots, 'bot')}"
        + (", draining" if referee.draining else "")
        + _given_back(referee.given_back_ms)
        for referee in report.referees
    ]
    runners = [
        f"{runner.name}, {_slots(runner)}{_given_back(runner.given_back_ms)}"
        for runner in report.runners
    ]
    mebibytes = report.store.memory_bytes / 2**20
    for label, lines in (
        ("Store", [report.store.server + (f", {mebibytes:,.1f} MiB" if mebibytes else "")]),
        ("Referees", referees),
        ("Workers", report.workers),
        ("Runners", runners),
        ("Bots", [f"{report.bots_online:,} online, {report.bots_uploaded:,} uploaded"]),
        ("Matches", [f"{report.matches_playing:,} playing, {report.fixtures_waiting:,} waiting"]),
        ("Trials", [f"{report.trials_waiting:,} waiting"]),
        ("Tasks", [f"{report.tasks_queued:,} queued"]),
    ):
        print_fields(zip_longest([label], lines or ["none"], fillvalue=""), 9)


def _given_back(ms: int) -> str:
    return f", {ms / 1000:,.2f} s of stalls given back to bots" if ms else ""


def _slots(runner: "RunnerStatus") -> str:
    if runner.problem:
        return f"cannot run bots: {runner.problem}"
    if not runner.slots:
        return f"draining, {so_many(runner.slots_taken, 'slot')} taken"
    return f"{runner.slots_taken:,} of {so_many(runner.slots, 'slot')} taken"


def _print_warnings(report: "GetStatusResponse") -> None:
    warnings = list(report.store.warnings)
    if not report.workers:
        warnings.append("no worker is running, so no match will start and no result be counted")
    if report.pass_ms > _SLOW_PASS_MS:
        warnings.append(
            f"a worker takes {report.pass_ms / 1000:,.1f} s to look through the store, so matches "
            "resume and walkovers come that much later: is Redis far away, or the worker starved?"
        )
    needs_runner = report.bots_uploaded or report.trials_waiting
    if needs_runner and not any(runner.slots for runner in report.runners):
        warnings.append("no runner has a slot, so no uploaded bot will play or be tried")
    if warnings:
        out.print()
    for warning in warnings:
        out.print(f"Warning: {warning}", style="yellow")


def _print_waiting(report: "GetStatusResponse") -> None:
    if report.held_seasons:
        out.print()
        print_table(["Season", "Why it waits"], [(s.season, s.reason) for s in report.held_seasons])
    if not report.waiting:
        return
    out.print()
    print_table(
        ["Match", "Season", "Bots", "Why it waits"],
        [(each.match, each.season, ", ".join(each.bots), each.reason) for each in report.waiting],
    )
    if (more := report.fixtures_waiting - len(report.waiting)) > 0:
        out.print(f"and {more:,} more; --fixtures N shows N of them")
