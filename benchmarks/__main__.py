"""Runs the module of that name, whose `run` takes the options and returns the figures."""

import json
import os
import sys
from importlib import import_module

import typer

NAMES = (
    *("referee", "latency", "rules", "scale", "history", "start", "pages", "watchers", "chaos"),
    *("strength", "compare", "search", "ratings", "luck", "matchmaking", "sandboxes", "storage"),
    *("readers", "learning"),
)


def main() -> None:
    name = sys.argv.pop(1) if len(sys.argv) > 1 else ""
    if name not in NAMES:
        print(f"usage: python -m benchmarks {{{','.join(NAMES)}}} [--help]", file=sys.stderr)
        sys.exit(2)
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    # Standard output is always one JSON value, so the flag that asks for it changes nothing.
    options = [word for word in sys.argv[1:] if word != "--json"]
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command(name)(import_module(f"benchmarks.{name}").run)
    if figures := app(options, prog_name=f"python -m benchmarks {name}", standalone_mode=False):
        print(json.dumps(figures, indent=2))
        sys.exit(1 if figures.get("failures") else 0)


if __name__ == "__main__":
    main()
