"""`arena play`: a match on this machine, between bots or with a person."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli import completion
from arena.cli.local import shared
from arena.cli.options import BOT_HELP, Game, as_usage, command
from arena.cli.output import Json, err, out, print_json, print_table
from arena.words import so_many

if TYPE_CHECKING:
    from arena.local import Played

app = typer.Typer()

_GAMES = 100


@app.command()
def play(
    bots: Annotated[
        list[str],
        typer.Argument(
            metavar="BOT BOT...",
            help=f"One for each side. {BOT_HELP} Or `you`, to take a seat.",
            autocompletion=completion.bots,
        ),
    ],
    game: Game = "partnership",
    games: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=10**9,
            metavar="N",
            help="How many to play.",
            show_default=f"{_GAMES}, or 1 with `you`",
        ),
    ] = None,
    seed: shared.Seed = None,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the match's record there.")
    ] = None,
    mirrored: Annotated[
        bool, typer.Option("--mirrored", help="Give each side the same cards or chance in turn.")
    ] = False,
    partner: Annotated[
        str,
        typer.Option(
            metavar="BOT",
            help="Who partners `you` in a game of pairs.",
            show_default="counter in Pinochle, or else random",
            autocompletion=completion.bots,
        ),
    ] = "",
    jobs: shared.Jobs = None,
    move_time: shared.MoveTime = None,
    bank: shared.Bank = None,
    fault_limit: shared.FaultLimit = None,
    absence: shared.Absence = None,
    as_json: Json = False,
) -> None:
    """Play a match on this machine, with no server.

    Example: arena play my_bot.py counter --game two-handed --games 200 --seed 1
    """
    from arena import local
    from arena.cli.local.person import Left, ask_person
    from arena.files.house_rules import load_rules
    from arena.files.records import RECORD
    from arena.files.saving import saving
    from arena.local.match_setup import new_seed
    from arena.local.named_bots import YOU
    from arena.local.playing import check_match
    from arena.match import seal

    rules, seated = load_rules(game), YOU in bots
    conditions = shared.conditions_from(move_time, bank, fault_limit, absence)
    if games is None:
        games = 1 if seated else _GAMES
        games += -games % rules.sides if mirrored else 0
    with as_usage():
        check_match(bots, rules, games, conditions, mirrored, partner)
    if record:
        shared.check_record_file(record)
    seed = new_seed() if seed is None else seed
    run = shared.Run["Played"](None if seated else _progress, seed)
    with run.followed(), suppress(Left):
        local.play(
            *bots,
            game=rules,
            games=games,
            seed=seed,
            mirrored=mirrored,
            conditions=conditions,
            jobs=jobs,
            keep_record=bool(record),
            progress=run.progress,
            person=partial(ask_person, err if as_json else out),
            partner=partner,
        )
    if run.state:
        if as_json:
            print_json(_as_json(rules.name, seed, mirrored, run.state))
        else:
            _print(run.state)
        faulty = any(run.state.faults.values())
        if record and run.state.games >= (rules.sides if mirrored else 1):
            with saving(record, RECORD) as file:
                file.write(seal(run.state.record).data)
            replay = command("replay --faults" if faulty else "replay", str(record))
            err.print(f"{'See each fault' if faulty else 'Step through it'}: {replay}", style="dim")
        elif faulty:
            err.print(f"To study the faults, add --seed {seed} --record FILE", style="dim")
    run.conclude()
    if as_json and not run.state:
        print_json(_as_json(rules.name, seed, mirrored, None))


def _progress(played: "Played") -> str:
    wins = ", ".join(f"{line.bot} {line.won:,}" for line in played.standings)
    return f"{played.games:,} of {so_many(played.terms.games, 'game')}: {wins}"


def _as_json(game: str, seed: int, mirrored: bool, played: "Played | None") -> dict[str, object]:
    """`played` is None if a person left during the first game."""
    from msgspec import to_builtins

    return {
        "game": game,
        "games": played.games if played else 0,
        "forfeits": played.forfeits if played else 0,
        "seed": seed,
        "mirrored": mirrored,
        "standings": to_builtins(played.standings) if played else [],
    }


def _print(played: "Played") -> None:
    terms = played.terms
    games = so_many(terms.games, "mirrored game" if terms.mirrored else "game")
    part = f"{played.games:,} of " if played.games < terms.games else ""
    print_table(
        [">#", "Bot", ">Won", ">Drawn", ">Lost", ">Faults", ">Score +/-"],
        [
            (s.place, s.bot, s.won, s.drawn, s.lost, s.faults, f"{s.score_difference:+}")
            for s in played.standings
        ],
        title=f"{part}{games} of {terms.rules.name}, seed {played.seed}",
    )
    if played.forfeits:
        limit = so_many(terms.conditions.fault_limit, "fault")
        out.print(f"\n{so_many(played.forfeits, 'game')} forfeited, for {limit} in one game.")
