"""`arena bot submit`: uploading a bot, and waiting for its trial."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from arena.cli.bots.deadlines import tell_what_it_counts_for
from arena.cli.options import command, connect, read_moment
from arena.cli.output import (
    Json,
    out,
    print_json,
    print_log,
    print_token,
    progress_line,
    warn,
    word,
)
from arena.cli.waiting import PATIENCE_SECONDS, wait_for_trial
from arena.errors import Refused, Unavailable, one_line
from arena.words import size, so_many

if TYPE_CHECKING:
    from arena.client import Client
    from arena.v1.uploads_pb2 import Submission, Version

app = typer.Typer()


@app.command()
def submit(
    path: Annotated[
        Path,
        typer.Argument(
            metavar="PATH",
            readable=False,
            help="A source file, a Linux executable, a folder or a zip.",
        ),
    ],
    name: Annotated[
        str,
        typer.Option(
            "--name",
            metavar="NAME",
            help="The bot, which is registered if it is new. Your only bot needs no name.",
        ),
    ] = "",
    entry: Annotated[
        str, typer.Option(metavar="FILE", help="The file that starts it, if that is in doubt.")
    ] = "",
    handed_in: Annotated[
        datetime | None,
        typer.Option(
            parser=read_moment,
            metavar="WHEN",
            help="For staff: when a student handed it in elsewhere, which is the time that counts.",
        ),
    ] = None,
    sent_by: Annotated[
        str, typer.Option(metavar="WHO", help="For staff: which of the team handed it in.")
    ] = "",
    wait: Annotated[bool, typer.Option(help="Wait for its trial.")] = True,
    as_json: Json = False,
) -> None:
    """Upload a bot for the arena to run. It plays once it has passed a trial.

    Example: arena bot submit my_bot.py --name ada
    """
    from arena.wire.plain import plain

    with connect() as client:
        submission = upload(client, path, name, entry=entry, handed_in=handed_in, sent_by=sent_by)
        version = submission.version
        if not as_json:
            _print_submission(submission)
        try:
            if wait:
                version = wait_for_trial(client, version)
        finally:
            if as_json:  # Even after Ctrl-C, since a new token is told only once.
                print_json(plain(version) | {"token": submission.token})
        if word(version, "state") == "failed":
            if version.output and not as_json:
                print_log("What it printed in its trial:", version.output)
            raise Refused(_failure(version, client.versions(version.bot)))
        if not as_json:
            out.print(_outcome(version))
        print_warnings(version)
        tell_what_it_counts_for(client, version, version.submitted)


def upload(client: "Client", path: Path, name: str, **options: Any) -> "Submission":
    """`Client.submit`, with its progress on show."""
    from rich.progress import BarColumn, DownloadColumn, TransferSpeedColumn

    progress = progress_line(BarColumn(), DownloadColumn(binary_units=True), TransferSpeedColumn())
    bar = progress.add_task("Packing", total=None)

    def show(received: int, total: int) -> None:
        progress.update(bar, description="Uploading", completed=received, total=total)

    told: set[str] = set()

    def show_retry(error: Unavailable) -> None:
        progress.update(bar, description="Waiting for the arena")
        if str(error) not in told:
            told.add(str(error))
            warn(f"Trying again: {error}")

    with progress:
        return client.submit(
            path, name, progress=show, patience=PATIENCE_SECONDS, waiting=show_retry, **options
        )


def _print_submission(submission: "Submission") -> None:
    version = submission.version
    if submission.token:
        print_token(
            f"Registered {version.bot}. Its own token is shown only this once:", submission.token
        )
    again = ", as it was before" if version.submitted != version.received else ""
    out.print(
        f"Uploaded version {version.label} of {version.bot}{again}: "
        f"{so_many(version.files, 'file')}, {size(version.size)}, "
        f"starting at {one_line(version.entry)}."
    )


def print_warnings(version: "Version") -> None:
    for warning in version.warnings:
        warn(f"Warning: {one_line(warning, 1000)}")


def _outcome(version: "Version") -> str:
    if word(version, "state") != "passed":
        return f"See how its trial goes: {command('bot versions', version.bot)}"
    if version.current:
        return f"It passed its trial, and {version.bot} now plays by it."
    return f"It passed its trial, but {version.bot} plays by a version that was submitted later."


def _failure(version: "Version", others: list["Version"]) -> str:
    current = next((each for each in others if each.current), None)
    rest = f"Version {current.label} plays on" if current else "Nothing has changed"
    cause = one_line(version.failure, 1000).removesuffix(".")
    return f"version {version.label} failed its trial: {cause}. {rest}"
