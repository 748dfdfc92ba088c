"""`arena bot run`: put a bot online."""

import io
import logging
import sys
from contextlib import ExitStack
from importlib import import_module
from typing import Annotated, TextIO

import typer

from arena.cli.help import notify
from arena.cli.options import INTERRUPTED, Bot
from arena.process import resume_collecting
from arena.samples import samples

app = typer.Typer()

_COLOURS = {logging.WARNING: "yellow", logging.ERROR: "red"}


@app.command()
def run(
    bot: Bot,
    tables: Annotated[
        int, typer.Option(min=1, metavar="N", help="How many matches to play at once.")
    ] = 1,
    version: Annotated[
        str,
        typer.Option(
            metavar="LABEL",
            help="What to rate it as.",
            show_default="its own label, or a hash of its file",
        ),
    ] = "",
    skip_forced: Annotated[
        bool,
        typer.Option("--skip-forced", help="Let the referee make any move that is the only one."),
    ] = False,
    quiet: Annotated[bool, typer.Option("--quiet", help="Report only what goes wrong.")] = False,
) -> None:
    """Play as the bot whose token is in ARENA_TOKEN.

    Ctrl-C finishes the open matches and takes no more. A second one leaves at once.

    Example: arena bot run my_bot.py --tables 4
    """
    from arena import sdk
    from arena.sdk.running import bots_endpoint

    program = None
    if bot not in samples():
        from arena.programs.commands import command_for

        program = command_for(bot)
    if program and not program.reads_lines:
        if tables != 1 or version or skip_forced:
            raise typer.BadParameter("an exec: program sends its own hello, so it takes no options")
        program.become(bots_endpoint())
    import_module("arena.sdk.connection")  # Now, while loading is cheap.
    resume_collecting()
    sys.stdout, sys.stderr = _unbuffered(sys.stdout), _unbuffered(sys.stderr)
    log = logging.getLogger("arena.sdk")
    log.addHandler(_Notices())
    log.setLevel(logging.WARNING if quiet else logging.INFO)
    log.propagate = False
    with ExitStack() as stack:
        if program:
            from arena.programs.online import as_bot

            bot_class = stack.enter_context(as_bot(program, tables))
        else:
            bot_class = sdk.load_bot(bot)
        if skip_forced:
            bot_class.skip_forced = True
        try:
            sdk.run(bot_class, tables=tables, version=version)
        except KeyboardInterrupt:
            raise typer.Exit(INTERRUPTED) from None


def _unbuffered(stream: TextIO) -> TextIO:
    """A move that is still printing at the end would hold a buffer's lock, and abort the exit."""
    if not (raw := getattr(getattr(stream, "buffer", None), "raw", None)):
        return stream
    stream.flush()
    return io.TextIOWrapper(raw, stream.encoding, stream.errors, write_through=True)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notify(record.getMessage(), _COLOURS.get(record.levelno))
