"""A line on standard error, for where `output` and its rich would add a tenth to the start."""

import os

import typer


def notify(text: str, colour: str | None = None) -> None:
    typer.secho(text, fg=None if os.environ.get("NO_COLOR") else colour, err=True)
