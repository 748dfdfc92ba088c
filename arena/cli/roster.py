"""`arena roster`: class lists."""

import typer

app = typer.Typer()
