"""`arena new`: a first bot."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.options import NewName, command, game_option
from arena.cli.output import Json, out, print_json

app = typer.Typer()


@app.command()
def new(
    name: NewName,
    language: Annotated[
        str, typer.Option(metavar="NAME", help="One of python, c, cpp, rust, java and javascript.")
    ] = "python",
    game: Annotated[str | None, game_option("The game that it plays.", "all of Pinochle")] = None,
    as_json: Json = False,
) -> None:
    """Write a working bot into a new folder.

    Example: arena new ada

    Example: arena new ada --language c --game openspiel:connect_four
    """
    from arena.files.house_rules import load_rules
    from arena.files.starter import write_starter
    from arena.rules import Ruleset

    rules = None if game is None else load_rules(game)
    starter = write_starter(name, language=language, game=rules)
    if as_json:
        print_json({part: path and str(path) for part, path in vars(starter).items()})
        return
    bot = starter.bot.name
    if game and Path(game).is_file():
        game = str(Path("..", game))  # The commands are run in the new folder.
    in_game = partial(command, game=game) if game else command
    opponents = " random" * (rules.sides - 1 if rules else 1)
    sample = (rules or Ruleset).default_bot
    steps = {
        f"cd {starter.folder}": "",
        in_game(f"play {bot}{opponents}"): "play a match",
        in_game(f"check {bot}"): "look for faults" if game else "look for faults, in every game",
        in_game(f"compare {bot} {sample}"): "is it better than that sample?",
        f"arena bot run {bot}": "go online, once ARENA_URL and ARENA_TOKEN are set",
        f"arena bot submit {bot}": "or upload it, and let the arena run it",
    }
    if starter.test:
        steps["pytest"] = "run its test (pip install pytest)"
    width = max(map(len, steps))
    out.print(f"Wrote {starter.bot}{' and its test' if starter.test else ''}. Next:\n")
    for step, purpose in steps.items():
        out.print(f"  {step:<{width}}  # {purpose}" if purpose else f"  {step}")
