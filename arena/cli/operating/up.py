"""`arena up`."""

import shlex
import shutil
import sysconfig
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.leagues.ladder import print_ladder
from arena.cli.operating.on_store import require_unix
from arena.cli.output import Json, err, out
from arena.cli.seasons.report import print_season
from arena.cli.waiting import is_finished, wait_for_season
from arena.environment import variable
from arena.errors import Refused
from arena.settings import DataFolder

if TYPE_CHECKING:
    from arena.stack.lifecycle import Stack

app = typer.Typer()

_INVITATION = """
The ladder is on the web at {http}
Bots connect to {referees}

To join in, save this as my_bot.py:

  from arena.sdk import Bot

  class MyBot(Bot):
      def move(self, view):
          return view.legal[0]

Register it in another terminal, which prints the command that runs it:

{setup}  arena bot register mine

While it runs it plays ladder matches (`arena match list`). Or give it a season:

  arena season create first --bots mine,random,greedy,counter --wait

Ctrl-C stops the arena. Everything is kept in {folder}"""


@app.command()
def up(
    data: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="The data folder.", show_default="ARENA_DATA, else the user's own"
        ),
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen; 0.0.0.0 for everywhere.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="For gRPC; 0 picks a free one.")
    ] = 50051,
    http_port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="For the web; 0 picks a free one.")
    ] = 8080,
    referees: Annotated[
        int, typer.Option(min=1, max=64, metavar="N", help="Referees, on ports from --port up.")
    ] = 1,
    tls_cert: Annotated[
        str,
        typer.Option(metavar="FILE", envvar="ARENA_TLS_CERT", help="A certificate chain, for TLS."),
    ] = "",
    tls_key: Annotated[
        str, typer.Option(metavar="FILE", envvar="ARENA_TLS_KEY", help="Its private key.")
    ] = "",
    insecure: Annotated[
        bool,
        typer.Option(
            "--insecure", envvar="ARENA_INSECURE", help="Listen beyond loopback with no TLS."
        ),
    ] = False,
    once: Annotated[
        bool, typer.Option("--once", help="Print the opening season, and stop.")
    ] = False,
    no_install: Annotated[
        bool, typer.Option("--no-install", help="Never install a Redis server.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Run a whole arena on this machine: Redis, referee, worker, runner, web site, sample bots.

    Example: arena up --data ./club --referees 2
    """
    require_unix()
    from arena.stack.interrupts import Interrupted
    from arena.stack.lifecycle import running
    from arena.wire.certificate import Certificate

    folder, host = DataFolder.find(data), host.strip("[]")
    certificate = Certificate.for_host(host, tls_cert, tls_key, insecure=insecure)
    try:
        with running(
            folder,
            host=host,
            port=port,
            http_port=http_port,
            referees=referees,
            certificate=certificate,
            install=not no_install,
            say=_say,
        ) as stack:
            _play_opening(stack, as_json, always_print=once or as_json)
            if once:
                return
            if not as_json:
                _invite(stack, folder.path, is_default=not (data or variable("ARENA_DATA")))
            while True:
                time.sleep(1)
    except Interrupted:
        if once:
            raise Refused("stopped early: the next start goes on with the opening season") from None


def _play_opening(stack: "Stack", as_json: bool, always_print: bool) -> None:
    from arena.stack.lifecycle import once_available, opening_season

    season = once_available(lambda: opening_season(stack.client), float("inf"), _say)
    if not is_finished(season):
        _say("The sample bots are playing the opening season.")
        name = season.name
        season = stack.read(lambda client: wait_for_season(client, name, patience=float("inf")))
    elif not always_print:
        return
    print_season(season, as_json)


def _invite(stack: "Stack", folder: Path, is_default: bool) -> None:
    from arena.stack.lifecycle import once_available

    out.print()
    ladder = stack.read(lambda client: once_available(client.ladder, float("inf"), _say))
    print_ladder(ladder, as_json=False)

    setup = ""
    scripts = sysconfig.get_path("scripts")
    ours, found = shutil.which("arena", path=scripts), shutil.which("arena")
    if ours and not (found and Path(found).samefile(ours)):
        setup += f'  export PATH={shlex.quote(scripts)}:"$PATH"\n'
    if not is_default:
        setup += f"  export ARENA_DATA={shlex.quote(str(folder))}\n"
    out.print(
        _INVITATION.format(http=stack.layout.http, referees=stack.url, setup=setup, folder=folder)
    )


def _say(notice: str) -> None:
    # A terminal that has gone away must not keep a part from being restarted or stopped.
    with suppress(OSError, SystemExit):
        err.print(notice, style="dim")
