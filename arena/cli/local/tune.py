"""`arena tune`: the best values of a bot's parameters."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli import completion
from arena.cli.local import shared
from arena.cli.options import Bot, Game, as_usage, quote
from arena.cli.output import Json, out, print_json
from arena.errors import InvalidInput, quoted

if TYPE_CHECKING:
    from arena.local import Tuning

app = typer.Typer()


@app.command()
def tune(
    bot: Bot,
    opponent: Annotated[
        str,
        typer.Argument(
            metavar="OPPONENT", help="The bot to tune it against.", autocompletion=completion.bots
        ),
    ],
    vary: Annotated[
        list[str],
        typer.Option(
            metavar="NAME=LOW:HIGH", help="A parameter and its range. Give one for each parameter."
        ),
    ],
    game: Game = "partnership",
    games: Annotated[
        int, typer.Option(max=10**8, metavar="N", help="The games in all, with the final check.")
    ] = 4_000,
    seed: shared.Seed = None,
    resume: shared.Resume = None,
    jobs: shared.Jobs = None,
    move_time: shared.MoveTime = None,
    bank: shared.Bank = None,
    fault_limit: shared.FaultLimit = None,
    absence: shared.Absence = None,
    as_json: Json = False,
) -> None:
    """Find the parameters with which BOT scores most against OPPONENT.

    It ends with a check on fresh cards against BOT as it was. Ctrl-C prints the best so far.

    Example: arena tune counter greedy --vary CAUTION=0:0.5 --games 2000
    """
    from arena import local
    from arena.files.house_rules import load_rules
    from arena.local.tuning import check_tuning

    with as_usage():
        bounds = _read_bounds(vary)
        check_tuning(bounds, games)
    rules = load_rules(game)
    conditions = shared.conditions_from(move_time, bank, fault_limit, absence)
    checkpoint = local.Checkpoint(resume)
    seed = checkpoint.seed_for(seed)
    run = shared.Run["Tuning"](_progress, seed)
    with run.followed():
        local.tune(
            bot,
            opponent,
            bounds,
            game=rules,
            games=games,
            seed=seed,
            conditions=conditions,
            jobs=jobs,
            progress=run.progress,
            checkpoint=checkpoint,
        )
    if tuning := run.state:
        if as_json:
            print_json(_as_json(bot, tuning))
        else:
            _print(bot, tuning)
        if tuning.games < tuning.planned:
            shared.offer_to_resume(checkpoint)
    run.conclude()


def _read_bounds(texts: list[str]) -> dict[str, tuple[float, float]]:
    """Each text may have several, separated by commas, as a bot's name does."""
    bounds = {}
    for part in (part for text in texts for part in text.split(",")):
        name, _, ends = map(str.strip, part.partition("="))
        if name in bounds:
            raise InvalidInput(f"{quoted(name)} is varied twice")
        with suppress(ValueError):
            low, high = map(_number, ends.split(":"))
            bounds[name] = low, high
        if not name or name not in bounds:
            raise InvalidInput(f"cannot read {quoted(part)}: write NAME=LOW:HIGH, as in depth=1:6")
    return bounds


def _number(text: str) -> float:
    with suppress(ValueError):
        return int(text)
    return float(text)


def _values(tuning: "Tuning") -> str:
    return ", ".join(f"{name}={value}" for name, value in tuning.best.items())


def _progress(tuning: "Tuning") -> str:
    doing = "checking" if tuning.check.pairs else "best so far"
    return f"{tuning.games:,} of {tuning.planned:,} games; {doing}: {_values(tuning)}"


def _as_json(bot: str, tuning: "Tuning") -> dict[str, object]:
    from arena.sdk.parameters import join_parameters

    gain, error = tuning.gain or (None, None)
    return {
        "best": tuning.best,
        "tuned": join_parameters(bot, tuning.best),
        "gain": gain,
        "gain_error": error,
        "games": tuning.games,
        "check_games": 2 * tuning.check.pairs,
        "bot": tuning.bot,
        "opponent": tuning.opponent,
        "faults": tuning.faults,
        "game": tuning.rules.name,
        "seed": tuning.seed,
    }


def _headline(tuning: "Tuning") -> tuple[str, str]:
    """Its text and its style."""
    if not tuning.gain:
        return f"The tuning of {tuning.bot} is unfinished, and not checked.", "bold yellow"
    gain, error = tuning.gain
    if not (gain or error):
        advice = f"check that they matter in {tuning.rules.name}"
        return f"These values made no difference to {tuning.bot}: {advice}.", "bold yellow"
    if gain > error:
        return f"{tuning.bot} is better with these values.", "bold green"
    if gain < -error:
        return f"{tuning.bot} is worse with these values: keep those that it has.", "bold red"
    return f"The check shows no clear gain for {tuning.bot} from these values.", "bold yellow"


def _print(bot: str, tuning: "Tuning") -> None:
    from arena.local.match_setup import points_text
    from arena.sdk.parameters import join_parameters

    rules, rows = tuning.rules, {"Best": _values(tuning)}
    if tuning.gain:
        rows["Gain"] = (
            f"{points_text(rules, *tuning.gain)} points a {rules.scoring_unit} (95%) "
            f"against the untuned bot, in {2 * tuning.check.pairs:,} fresh games"
        )
    rows["Games"] = f"{tuning.games:,} of {rules.name}, seed {tuning.seed}"
    rows["To play it"] = quote(join_parameters(bot, tuning.best))
    headline, style = _headline(tuning)
    out.print(headline, style=style)
    shared.print_summary(rows, tuning.faults)
