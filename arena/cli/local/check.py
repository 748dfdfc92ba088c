"""`arena check`: will this bot play without a fault?"""

from collections import Counter
from textwrap import indent
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.local import shared
from arena.cli.options import Bot, game_option
from arena.cli.output import Json, out, print_json, print_log, print_table
from arena.errors import Refused
from arena.words import so_many

if TYPE_CHECKING:
    from arena.local import Checked

app = typer.Typer()


@app.command()
def check(
    bot: Bot,
    game: Annotated[
        str | None, game_option("Try only this game.", "all that the bot plays")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="S", help="Another seed tries other games.")] = 0,
    sandbox: Annotated[
        bool, typer.Option("--sandbox", help="Build and try it as an arena tries an upload.")
    ] = False,
    jobs: shared.Jobs = None,
    move_time: shared.MoveTime = None,
    bank: shared.Bank = None,
    fault_limit: shared.FaultLimit = None,
    absence: shared.Absence = None,
    as_json: Json = False,
) -> None:
    """Try a bot in every kind of decision, and report its faults and its use of the clock.

    The exit status is 1 if there was any fault, or if a game could not be played.

    Example: arena check my_bot.py --move-time 250ms
    """
    from arena import local

    conditions = shared.conditions_from(move_time, bank, fault_limit, absence)
    run = shared.Run["Checked"](
        lambda so_far: f"{len(so_far.trials)} of {so_far.games} games", seed
    )
    checked = None
    with run.followed():
        checked = local.check(
            bot,
            game=game,
            seed=seed,
            conditions=conditions,
            jobs=jobs,
            progress=run.progress,
            sandbox=sandbox,
        )
    run.conclude()
    assert checked
    if as_json:
        in_sandbox = {"output": checked.output, "trial_failure": checked.trial_failure}
        print_json(_as_json(checked) | (in_sandbox if sandbox else {}))
    else:
        if checked.output:
            print_log("What it printed:", checked.output)
        if checked.trials:
            _print(checked)
        if sandbox and checked.trials:
            out.print(_verdict(checked))
    if checked.faults:
        raise Refused(checked.stopped or f"{checked.bot} made {so_many(checked.faults, 'fault')}")
    if checked.untried:
        raise Refused(f"the check is not complete: {'; '.join(checked.untried.values())}")


def _verdict(checked: "Checked") -> str:
    if checked.trial_failure:
        return f"As an upload it would fail its trial, for {checked.trial_failure}"
    warnings = ", with warnings" if checked.faults else ""
    return f"As an upload it would pass its trial{warnings}."


def _problems(checked: "Checked") -> list[dict[str, object]]:
    """The first of each kind, with how many there were."""
    counts: Counter[tuple[str, ...]] = Counter()
    firsts: dict[tuple[str, ...], dict[str, object]] = {}
    for trial in checked.trials:
        for problem in trial.problems:
            failure = problem.failure
            # An exception is known by its line, and an illegal move by what was being decided.
            kind = (failure.kind, failure.place or problem.decision)
            counts[kind] += 1
            firsts.setdefault(
                kind,
                {
                    "game": trial.game,
                    "decision": problem.decision,
                    "error": failure.error,
                    "position": problem.position,
                    "traceback": failure.traceback,
                },
            )
    return [{**first, "count": counts[kind]} for kind, first in firsts.items()]


def _as_json(checked: "Checked") -> dict[str, object]:
    from msgspec import to_builtins

    return {
        "bot": checked.bot,
        "faults": checked.faults,
        "stopped": checked.stopped,
        "move_time": checked.conditions.move_ms / 1000,
        "bank": checked.conditions.bank_ms / 1000,
        "games": [
            {
                "game": each.game,
                "bank_used": each.bank_used,
                "decisions": to_builtins(each.decisions),
            }
            for each in checked.trials
        ],
        "problems": _problems(checked),
        **({"untried": checked.untried} if checked.untried else {}),
    }


def _print(checked: "Checked") -> None:
    print_table(
        ["Game", "Decision", ">Asked", ">Faults", ">Mean", ">Slowest"],
        [
            (
                trial.game if row == 0 else "",
                kind,
                tried.asked,
                tried.faults,
                _time(tried.seconds / tried.asked) if tried.asked else "",
                _time(tried.slowest) if tried.asked else "",
            )
            for trial in checked.trials
            for row, (kind, tried) in enumerate(trial.decisions.items())
        ],
    )
    for problem in _problems(checked):
        times = "" if problem["count"] == 1 else f" ({problem['count']:,} like it)"
        heading = f"\n{problem['game']}, {problem['decision']}: {problem['error']}{times}"
        out.print(heading, style="red")
        if details := f"{problem['position']}\n{problem['traceback']}".strip():
            out.print(indent(details, "  "))
    clock = checked.conditions
    tried = [each for trial in checked.trials for each in trial.decisions.values()]
    slowest = max(each.slowest for each in tried)
    bank = max(trial.bank_used for trial in checked.trials)
    out.print(
        f"\nIts slowest move took {_time(slowest)}, of {clock.move_ms / 1000:g} s a move. "
        f"It drew {f'up to {_time(bank)}' if bank else 'nothing'} "
        f"from its bank of {clock.bank_ms / 1000:g} s a game."
    )
    if not checked.faults:
        asked = so_many(sum(each.asked for each in tried), "decision")
        out.print(f"{checked.bot} made no fault in {asked}.", style="bold green")


def _time(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.2f} ms"
