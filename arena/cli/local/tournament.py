"""`arena tournament`: a ladder of any number of bots, on this machine."""

from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli import completion
from arena.cli.local import shared
from arena.cli.options import BOT_HELP, Game, as_usage
from arena.cli.output import Json, out, print_json, print_table
from arena.words import with_error

if TYPE_CHECKING:
    from arena.local import Tournament
    from arena.local.tournaments import Rung

app = typer.Typer()


@app.command()
def tournament(
    bots: Annotated[
        list[str],
        typer.Argument(metavar="BOT BOT...", help=BOT_HELP, autocompletion=completion.bots),
    ],
    game: Game = "partnership",
    games: Annotated[
        int | None,
        typer.Option(
            min=1, max=10**9, metavar="N", help="The games of each match.", show_default="about 100"
        ),
    ] = None,
    by: Annotated[shared.By, typer.Option(help="What ranks the bots.")] = "wins",
    seed: shared.Seed = None,
    resume: shared.Resume = None,
    jobs: shared.Jobs = None,
    move_time: shared.MoveTime = None,
    bank: shared.Bank = None,
    fault_limit: shared.FaultLimit = None,
    absence: shared.Absence = None,
    as_json: Json = False,
) -> None:
    """Play a round robin of mirrored games, and print a ladder and a cross-table.

    Ctrl-C prints what is known so far.

    Example: arena tournament my_bot.py old.py counter greedy --games 200
    """
    from arena import local
    from arena.files.house_rules import load_rules
    from arena.local.tournaments import check_tournament

    rules = load_rules(game)
    conditions = shared.conditions_from(move_time, bank, fault_limit, absence)
    with as_usage():
        check_tournament(len(bots), rules, games, by == "points")
    checkpoint = local.Checkpoint(resume)
    seed = checkpoint.seed_for(seed)
    run = shared.Run["Tournament"](_progress, seed)
    with run.followed():
        local.tournament(
            *bots,
            game=rules,
            games=games,
            seed=seed,
            by_points=by == "points",
            conditions=conditions,
            jobs=jobs,
            progress=run.progress,
            checkpoint=checkpoint,
        )
    if played := run.state:
        if as_json:
            print_json(_as_json(played))
        else:
            ladder = played.ladder
            _print_ladder(played, ladder)
            _print_cross_table(played, ladder)
        if played.games < played.planned:
            shared.offer_to_resume(checkpoint)
    run.conclude()


def _progress(played: "Tournament") -> str:
    return f"{played.games:,} of {played.planned:,} games"


def _as_json(played: "Tournament") -> dict[str, object]:
    return {
        "game": played.rules.name,
        "games": played.games,
        "seed": played.seed,
        "by": "points" if played.by_points else "wins",
        "ladder": [rung._asdict() for rung in played.ladder],
        "cross_table": {
            bot: {opponent: versus._asdict() for opponent, versus in row.items()}
            for bot, row in played.cross_table.items()
        },
    }


def _print_ladder(played: "Tournament", ladder: "list[Rung]") -> None:
    from arena.league.fitted import decimals

    has_points = played.rules.widest_lead is not None
    places = decimals(rung.points_error or 0 for rung in ladder)

    def points(rung: "Rung") -> tuple[str, ...]:
        return with_error(rung.points, rung.points_error, places) if has_points else ()

    headers = [f">Points a {played.rules.scoring_unit}", ">±"] if has_points else []
    part = f"{played.games:,} of " if played.games < played.planned else ""
    print_table(
        [">#", "Bot", ">Elo", ">±", *headers, ">Games", ">Faults"],
        [
            (r.place, r.bot, round(r.elo), round(r.error), *points(r), r.games, r.faults)
            for r in ladder
        ],
        title=f"{part}{played.planned:,} mirrored games of {played.rules.name}, seed {played.seed}",
    )
    out.print("Each ± is a 95% interval of the distance from the field's mean.\n")


def _print_cross_table(played: "Tournament", ladder: "list[Rung]") -> None:
    table, bots = played.cross_table, [rung.bot for rung in ladder]

    def row(bot: str) -> list[str]:
        return [f"{table[bot][other].share:.0%}" if other in table[bot] else "" for other in bots]

    print_table(
        [">", "Bot", *(f">{number}" for number in range(1, len(bots) + 1))],
        [(number, bot, *row(bot)) for number, bot in enumerate(bots, 1)],
        title="Each row's share of its games against each column",
    )
