"""`arena token`."""

import typer

from arena.cli.on_store import Data, on_the_store
from arena.cli.output import Json, out, print_json

app = typer.Typer()


@app.command()
def organiser(data: Data = None, as_json: Json = False) -> None:
    """Make a token for the organiser, for an arena that `arena up` did not start.

    Example: ARENA_REDIS_URL=redis://store:6379 arena token organiser
    """
    from arena.service.setup import appoint_organiser

    made = on_the_store(data, appoint_organiser)
    if as_json:
        print_json({"token": made})
    else:
        out.print(made)
