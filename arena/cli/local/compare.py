"""`arena compare`: is the new version better?"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli import completion
from arena.cli.local import shared
from arena.cli.options import BOT_HELP, Game, as_usage, command
from arena.cli.output import Json, err, out, print_json, print_table

if TYPE_CHECKING:
    from arena.games.rules import Rules
    from arena.league import PointsSprt, Sprt
    from arena.local import Comparison
    from arena.local.comparing import Swing

app = typer.Typer()

_SAME_MOVES = (
    "The two bots made the same moves throughout: check that the change is saved, and that it "
    "matters in this game."
)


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
    by: Annotated[
        shared.By | None,
        typer.Option(help="What decides. Points need far fewer games.", show_default="wins"),
    ] = None,
    elo0: Annotated[
        float | None,
        typer.Option(metavar="ELO", help="A lead that is not better.", show_default="0"),
    ] = None,
    elo1: Annotated[
        float | None, typer.Option(metavar="ELO", help="A lead that is better.", show_default="20")
    ] = None,
    points0: Annotated[
        float | None,
        typer.Option(metavar="X", help="Points a deal that are not better.", show_default="0"),
    ] = None,
    points1: Annotated[
        float | None,
        typer.Option(
            metavar="X", help="Points a deal that are better.", show_default="5 in partnership"
        ),
    ] = None,
    alpha: Annotated[
        float, typer.Option(metavar="P", help='The chance of "better" at the lower lead.')
    ] = 0.05,
    beta: Annotated[
        float, typer.Option(metavar="P", help='The chance of "not better" at the higher lead.')
    ] = 0.05,
    record: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Save the games in FILE and FILE-swapped, and list the widest swings.",
        ),
    ] = None,
    resume: shared.Resume = None,
    jobs: shared.Jobs = None,
    move_time: shared.MoveTime = None,
    bank: shared.Bank = None,
    fault_limit: shared.FaultLimit = None,
    absence: shared.Absence = None,
    as_json: Json = False,
) -> None:
    """Find out whether NEW is better than OLD, from mirrored games.

    It plays until a sequential test decides. Ctrl-C prints what is known so far.

    Example: arena compare my_bot.py old/my_bot.py --game two-handed --by points
    """
    from arena import local
    from arena.files.house_rules import load_rules

    rules = load_rules(game)
    with as_usage():
        test = _test(rules, by, (elo0, elo1), (points0, points1), alpha, beta)
    conditions = shared.conditions_from(move_time, bank, fault_limit, absence)
    paths = [record, record.parent / f"{record.stem}-swapped{record.suffix}"] if record else []
    if resume and resume.resolve() in map(Path.resolve, paths):
        raise typer.BadParameter("--record and --resume need a file each")
    for path in paths:
        shared.check_record_file(path)
    checkpoint = local.Checkpoint(resume)
    seed = checkpoint.seed_for(seed)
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
            keep_record=bool(record),
            checkpoint=checkpoint,
        )
    if comparison := run.state:
        swings = comparison.swings() if record else []
        if as_json:
            listed = {"swings": [swing._asdict() for swing in swings]} if record else {}
            print_json(_as_json(comparison) | listed)
        else:
            _print(comparison)
            _print_swings(comparison, swings)
        if comparison.verdict == "undecided":
            spent = comparison.games + 2 > max_games
            shared.offer_to_resume(checkpoint, " with a higher --max-games" if spent else "")
        if record:
            _save(comparison, paths, swings)
    run.conclude()


def _test(
    rules: "Rules",
    by: shared.By | None,
    elo: tuple[float | None, float | None],
    points: tuple[float | None, float | None],
    alpha: float,
    beta: float,
) -> "Sprt | PointsSprt":
    from arena.league import PointsSprt, Sprt
    from arena.local.comparing import DEFAULT_TEST, small_lead

    if by != "points" and points == (None, None):
        low, high = elo
        return Sprt(low or 0, DEFAULT_TEST.elo1 if high is None else high, alpha, beta)
    if by == "wins" or elo != (None, None):
        raise typer.BadParameter(
            "--elo0 and --elo1 go with --by wins, and --points0 and --points1 with --by points"
        )
    low, high = points
    return PointsSprt(low or 0, small_lead(rules) if high is None else high, alpha, beta)


def _save(comparison: "Comparison", paths: list[Path], swings: "list[Swing]") -> None:
    from arena.files.records import RECORD
    from arena.files.saving import saving
    from arena.match import seal

    place = {"game": str(swings[0].game)} if swings else {}
    if swings and swings[0].deal:
        place["deal"] = str(swings[0].deal)
    for path, record in zip(paths, comparison.records, strict=True):
        with saving(path, RECORD) as file:
            file.write(seal(record).data)
        replay = command("replay", str(path), variables=None, **place)
        err.print(f"Step through it: {replay}", style="dim")


def _progress(comparison: "Comparison") -> str:
    lead, _ = _lead_and_bar(comparison)
    more = f"; about {_more(comparison)} more" if comparison.more_games else ""
    return f"{comparison.games:,} games: {lead}; {_llr(comparison)}{more}"


def _lead_and_bar(comparison: "Comparison") -> tuple[str, str]:
    """The lead so far, and that which counts as better, in the test's own measure."""
    from arena.league import Sprt
    from arena.local.match_setup import points_text

    test, rules = comparison.test, comparison.rules
    if isinstance(test, Sprt):
        return f"{_elo(comparison)} Elo", f"{test.elo1:g} Elo"
    unit = f"points a {rules.scoring_unit}"
    return f"{points_text(rules, *comparison.points_a_deal)} {unit}", f"{test.points1:g} {unit}"


def _elo(comparison: "Comparison") -> str:
    estimate = comparison.estimate
    return f"{estimate.elo:+z.0f} ± {estimate.error:.0f}"


def _llr(comparison: "Comparison") -> str:
    lower, upper = comparison.test.bounds
    return f"LLR {comparison.llr:+z.2f}, ending at {lower:+.2f} or {upper:+.2f}"


def _more(comparison: "Comparison") -> str:
    """To two figures, since it is a rough guess."""
    return f"{float(f'{comparison.more_games:.2g}'):,.0f}"


def _as_json(comparison: "Comparison") -> dict[str, object]:
    from msgspec import to_builtins

    from arena.league import Sprt

    (points, points_error), unit = comparison.points_a_deal, comparison.rules.scoring_unit
    return {
        "verdict": comparison.verdict,
        **to_builtins(comparison.estimate),
        "games": comparison.games,
        "more_games": comparison.more_games,
        **dict(zip(("won", "drawn", "lost"), comparison.results, strict=True)),
        "pairs": comparison.counts,
        "same_moves": comparison.same_moves,
        f"points_a_{unit}": points,
        f"points_a_{unit}_error": points_error,
        "caveat": comparison.caveat or None,
        "by": "wins" if isinstance(comparison.test, Sprt) else "points",
        "llr": comparison.llr,
        **to_builtins(comparison.test),
        "new": comparison.new,
        "old": comparison.old,
        "faults": comparison.faults,
        "game": comparison.rules.name,
        "seed": comparison.seed,
    }


def _headline(comparison: "Comparison") -> tuple[str, str]:
    """Its text and its style."""
    new, old, (lead, error) = comparison.new, comparison.old, comparison.lead
    clear, way = error is not None and abs(lead) > error, "ahead of" if lead > 0 else "behind"
    if comparison.verdict == "better":
        return f"{new} is better than {old}.", "bold green"
    if comparison.verdict == "not better":
        if clear and lead < 0:
            return f"{new} is not better than {old}: it is behind.", "bold red"
        return f"{new} is not better than {old} by {_lead_and_bar(comparison)[1]}.", "bold red"
    if clear:
        return f"{new} is {way} {old} so far, though the test is still undecided.", "bold yellow"
    so_far = f"{new} is {way} {old}, within the margin of error" if lead else "they are level"
    return f"It is undecided whether {new} is better. So far {so_far}.", "bold yellow"


def _print(comparison: "Comparison") -> None:
    from arena.league import Sprt
    from arena.local.match_setup import points_text

    rules, test, (points, error) = comparison.rules, comparison.test, comparison.points_a_deal
    low = test.elo0 if isinstance(test, Sprt) else test.points0
    won, drawn, lost = comparison.results
    rows = {
        "Elo": f"{_elo(comparison)} (95%)",
        f"Points a {rules.scoring_unit}": points_text(rules, points, error)
        + ("" if error is None else " (95%)"),
        "Games": f"{comparison.games:,} of {rules.name}, seed {comparison.seed}: "
        f"won {won:,}, drew {drawn:,}, lost {lost:,}",
        "Test": f"{_lead_and_bar(comparison)[1]} against {low:g}: {_llr(comparison)}",
    }
    if comparison.more_games:
        rows["To decide"] = f"about {_more(comparison)} more games"
    headline, style = _headline(comparison)
    out.print(headline, style=style)
    if comparison.same_moves:
        out.print(_SAME_MOVES, style="yellow")
    if comparison.caveat:
        out.print(comparison.caveat, style="yellow")
    shared.print_summary(rows, comparison.faults)


def _print_swings(comparison: "Comparison", swings: "list[Swing]") -> None:
    if not swings:
        return
    out.print()
    print_table(
        [">Game", f">Lead of {comparison.new}", "First differ at"],
        [
            (
                str(swing.game),
                f"{swing.lead:+,g}",
                (f"deal {swing.deal}, " if swing.deal else "") + f"move {swing.move}",
            )
            for swing in swings
        ],
        title="The pairs that swung most",
    )
