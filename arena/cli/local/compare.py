"""`arena compare`: is the new version better?"""

from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli import completion
from arena.cli.local import shared
from arena.cli.options import BOT_HELP, Game, as_usage
from arena.cli.output import Json, out, print_json
from arena.cli.words import so_many

if TYPE_CHECKING:
    from arena.local import Comparison

app = typer.Typer()


@app.command()
def compare(
    new: Annotated[
        str, typer.Argument(metavar="NEW", help=BOT_HELP, autocompletion=completion.bots)
    ],
    old: Annotated[
        str,
        typer.Argument(
            metavar="OLD", help="The bot that it should beat.", autocompletion=completion.bots
        ),
    ],
    game: Game = "partnership",
    seed: shared.Seed = None,
    max_games: Annotated[
        int, typer.Option(min=2, max=10**9, metavar="N", help="Give up after this many games.")
    ] = 20_000,
    elo0: Annotated[float, typer.Option(metavar="ELO", help="A lead that is not better.")] = 0,
    elo1: Annotated[float, typer.Option(metavar="ELO", help="A lead that is better.")] = 20,
    alpha: Annotated[
        float, typer.Option(metavar="P", help='The chance of "better" at a lead of elo0.')
    ] = 0.05,
    beta: Annotated[
        float, typer.Option(metavar="P", help='The chance of "not better" at a lead of elo1.')
    ] = 0.05,
    jobs: shared.Jobs = None,
    move_time: shared.MoveTime = None,
    bank: shared.Bank = None,
    fault_limit: shared.FaultLimit = None,
    absence: shared.Absence = None,
    as_json: Json = False,
) -> None:
    """Find out whether NEW is better than OLD, from mirrored games.

    It plays until a sequential test decides. Ctrl-C prints what is known so far.

    Example: arena compare my_bot.py old/my_bot.py --game two-handed
    """
    from arena import local
    from arena.files.house_rules import load_rules
    from arena.league import Sprt
    from arena.local.match_setup import new_seed

    with as_usage():
        test = Sprt(elo0, elo1, alpha, beta)
    rules = load_rules(game)
    conditions = shared.conditions_from(move_time, bank, fault_limit, absence)
    seed = new_seed() if seed is None else seed
    run = shared.Run["Comparison"](_progress, seed)
    with run.followed():
        local.compare(
            new,
            old,
            game=rules,
            seed=seed,
            test=test,
            max_games=max_games,
            conditions=conditions,
            jobs=jobs,
            progress=run.progress,
        )
    if run.state and as_json:
        print_json(_as_json(run.state))
    elif run.state:
        _print(run.state)
    run.conclude()


def _progress(comparison: "Comparison") -> str:
    return f"{comparison.games:,} games: {_elo(comparison)} Elo; {_llr(comparison)}"


def _elo(comparison: "Comparison") -> str:
    estimate = comparison.estimate
    return f"{estimate.elo:+.0f} ± {estimate.error:.0f}"


def _llr(comparison: "Comparison") -> str:
    lower, upper = comparison.test.bounds
    return f"LLR {comparison.llr:+.2f}, ending at {lower:+.2f} or {upper:+.2f}"


def _unit(comparison: "Comparison") -> str:
    from arena.games import Spec

    return "game" if isinstance(comparison.rules, Spec) else "deal"


def _as_json(comparison: "Comparison") -> dict[str, object]:
    from msgspec import to_builtins

    (points, points_error), unit = comparison.points_a_deal, _unit(comparison)
    return {
        "verdict": comparison.verdict,
        **to_builtins(comparison.estimate),
        "games": comparison.games,
        **dict(zip(("won", "drawn", "lost"), comparison.results, strict=True)),
        "pairs": comparison.counts,
        f"points_a_{unit}": points,
        f"points_a_{unit}_error": points_error,
        "llr": comparison.llr,
        **to_builtins(comparison.test),
        "new": comparison.new,
        "old": comparison.old,
        "faults": comparison.faults,
        "game": comparison.rules.name,
        "seed": comparison.seed,
    }


def _print(comparison: "Comparison") -> None:
    new, old, test = comparison.new, comparison.old, comparison.test
    verdict, style = {
        "better": (f"{new} is better than {old}", "bold green"),
        "not better": (f"{new} is not better than {old} by {test.elo1:g} Elo", "bold red"),
        "undecided": (f"It is undecided whether {new} is better than {old}", "bold yellow"),
    }[comparison.verdict]
    (points, error), unit = comparison.points_a_deal, _unit(comparison)
    digits = 1 if unit == "deal" else 3  # Many games score only a win and a loss.
    interval = "" if error is None else f" ± {error:.{digits}f} (95%)"
    won, drawn, lost = comparison.results
    rows = {
        "Elo": f"{_elo(comparison)} (95%)",
        f"Points a {unit}": f"{points:+.{digits}f}{interval}",
        "Games": f"{comparison.games:,} of {comparison.rules.name}, seed {comparison.seed}: "
        f"won {won:,}, drew {drawn:,}, lost {lost:,}",
        "Test": f"{test.elo1:g} Elo against {test.elo0:g}: {_llr(comparison)}",
    }
    if faults := [f"{bot}: {so_many(n, 'fault')}" for bot, n in comparison.faults.items() if n]:
        rows["Faults"] = ", ".join(faults)
    out.print(f"{verdict}.", style=style)
    for label, text in rows.items():
        out.print(f"  {label:<14} {text}")
