"""`arena season export`."""

import typer

app = typer.Typer()
