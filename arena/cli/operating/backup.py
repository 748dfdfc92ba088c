"""`arena backup` and `arena restore`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.operating.on_store import Data, on_the_store
from arena.cli.options import command
from arena.cli.output import Json, out, print_json, warn
from arena.settings import DataFolder
from arena.words import so_many

if TYPE_CHECKING:
    from arena.service.backup import Contents
    from arena.store.upload_folder import UploadFolder


app = typer.Typer()

File = Annotated[Path, typer.Argument(metavar="FILE", readable=False, help="The backup.")]


@app.command()
def backup(file: File, data: Data = None, as_json: Json = False) -> None:
    """Save the whole arena in one file. A running arena goes on playing.

    Example: arena backup arena.zip
    """
    from arena.service.backup import back_up

    contents = on_the_store(data, lambda store: back_up(store, _uploads(data), file))
    _report("Saved", contents, as_json)


@app.command()
def restore(file: File, data: Data = None, as_json: Json = False) -> None:
    """Fill a new data folder, or an empty Redis, from a backup. Then start the arena.

    Example: arena restore arena.zip --data ./moved
    """
    from arena.service import backup

    contents = backup.check_backup(file)
    on_the_store(data, lambda store: backup.restore(store, _uploads(data), file), create=True)
    _report("Restored", contents, as_json)


def _uploads(data: Path | None) -> "UploadFolder":
    from arena.store.upload_folder import UploadFolder

    return UploadFolder(DataFolder.find(data).uploads)


def _report(verb: str, contents: "Contents", as_json: bool) -> None:
    counts = contents._asdict()
    missing = counts.pop("missing")
    if as_json:
        print_json(counts | ({"missing": [each._asdict() for each in missing]} if missing else {}))
    else:
        counted = (so_many(n, plural.removesuffix("s"), plural) for plural, n in counts.items())
        lacking = f", but not {so_many(len(missing), 'lost upload')}" if missing else ""
        out.print(f"{verb} {', '.join(counted)}{lacking}.")
    for bot, version, current in missing:
        warn(
            f"Warning: the backup lacks version {version} of {bot}"
            f"{', by which it plays' if current else ''}: its file was missing, damaged or "
            "unreadable. Copy it into the folder of uploads from an older backup, or submit the "
            f"same content again: {command('bot submit PATH', name=bot)}"
        )
