"""`arena new`: a first bot."""

from typing import Annotated

import typer

from arena.cli.output import Json, out, print_json

app = typer.Typer()


@app.command()
def new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Up to 40 characters, no comma.")],
    language: Annotated[
        str, typer.Option(metavar="L", help="One of python, c, cpp, rust, java and javascript.")
    ] = "python",
    as_json: Json = False,
) -> None:
    """Write a working bot into a new folder.

    Example: arena new ada

    Example: arena new ada --language c
    """
    from arena.files.starter import write_starter

    starter = write_starter(name, language=language)
    if as_json:
        print_json({part: path and str(path) for part, path in vars(starter).items()})
        return
    bot = starter.bot.name
    steps = {
        f"cd {starter.folder}": "",
        f"arena play {bot} random": "play a match",
        f"arena check {bot}": "look for faults, in every game",
        f"arena compare {bot} counter": "is it better than that sample?",
        f"arena bot run {bot}": "go online, once ARENA_URL and ARENA_TOKEN are set",
        f"arena bot submit {bot}": "or upload it, and let the arena run it",
    }
    if starter.test:
        steps["pytest"] = "run its test (pip install pytest)"
    width = max(map(len, steps))
    out.print(f"Wrote {starter.bot}{' and its test' * bool(starter.test)}. Next:\n")
    for step, purpose in steps.items():
        out.print(f"  {step:<{width}}  # {purpose}" if purpose else f"  {step}")
