"""`arena backup`, `arena restore` and `arena token`: the operator's commands, on Redis itself."""

import os
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from arena.cli.output import Json, err, out, print_json
from arena.errors import Refused

if TYPE_CHECKING:
    from arena.service.backup import Contents
    from arena.store import Store

T = TypeVar("T")

app = typer.Typer()

File = Annotated[Path, typer.Argument(metavar="FILE", readable=False, help="The backup.")]
Data = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The data folder, unless ARENA_REDIS_URL is set."),
]


@app.command()
def backup(file: File, data: Data = None, as_json: Json = False) -> None:
    """Save the whole arena in one file. It may be running, and goes on playing.

    Example: arena backup arena.zip
    """
    from arena.service.backup import back_up

    _report("Saved", _on_the_store(data, lambda store: back_up(store, file)), as_json)


@app.command()
def restore(file: File, data: Data = None, as_json: Json = False) -> None:
    """Fill a new data folder, or an empty Redis, from a backup. Then start the arena.

    Example: arena restore arena.zip --data ./moved
    """
    from arena.service import backup

    contents = backup.check_backup(file)
    _on_the_store(data, lambda store: backup.restore(store, file), create=True)
    _report("Restored", contents, as_json)


@app.command()
def token(data: Data = None, as_json: Json = False) -> None:
    """Make a token for the organiser, for an arena that `arena up` did not start.

    Example: ARENA_REDIS_URL=redis://store:6379 arena token
    """
    from arena.service.setup import appoint_organiser

    made = _on_the_store(data, appoint_organiser)
    if as_json:
        print_json({"token": made})
    else:
        out.print(made)


def _on_the_store(
    data: Path | None, work: Callable[["Store"], Awaitable[T]], *, create: bool = False
) -> T:
    if os.name == "nt":
        raise Refused("this needs Linux or macOS: on Windows, run it in WSL (wsl --install)")

    import asyncio

    from arena.settings import DataFolder
    from arena.stack import Interrupted
    from arena.stack.offline import redis_of
    from arena.store import Store

    async def run(url: str) -> T:
        async with Store.at(url) as store:
            return await work(store)

    try:
        with redis_of(DataFolder.find(data), err.print, create=create) as url:
            return asyncio.run(run(url))
    except Interrupted:
        raise Refused("stopped early: run the command again") from None


def _report(verb: str, contents: "Contents", as_json: bool) -> None:
    if as_json:
        print_json(contents._asdict())
    else:
        counts = (
            f"{n:,} {name[: -1 if n == 1 else None]}" for name, n in contents._asdict().items()
        )
        out.print(f"{verb} {', '.join(counts)}.")
