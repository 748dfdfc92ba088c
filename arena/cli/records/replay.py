"""`arena replay`: a finished match move by move, and the reports of its faults."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.output import Json
from arena.cli.records.sources import find_record
from arena.cli.words import so_many
from arena.errors import NotFound, Refused

if TYPE_CHECKING:
    from arena.match import Record

app = typer.Typer()


@app.command()
def replay(
    source: Annotated[
        str, typer.Argument(metavar="ID_OR_FILE", help="A match's id, or its record's file.")
    ],
    game: Annotated[int | None, typer.Option(metavar="N", min=1, help="Go to this game.")] = None,
    deal: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Go to this deal of a game of Pinochle.")
    ] = None,
    discarded: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help="Take the Nth of the games that had to be played again."
        ),
    ] = None,
    faults: Annotated[bool, typer.Option("--faults", help="List the faults.")] = False,
    fault: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Show this fault's report.")
    ] = None,
    bot: Annotated[
        str | None,
        typer.Option("--bot", metavar="BOT", help="Give the fault's view to this bot of yours."),
    ] = None,
    debug: Annotated[
        bool, typer.Option("--debug", help="Stop in a debugger as that bot starts its move.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Step through a match with all hands open, or look into its faults.

    Example: arena replay 1-2 --fault 1 --bot my_bot.py --debug
    """
    for wrong, why in (
        (bot is not None and not fault, "--bot needs --fault N"),
        (debug and bot is None, "--debug needs --bot BOT"),
        (discarded and game, "--discarded cannot go with --game"),
        (debug and as_json, "--debug cannot go with --json"),
        (fault and (faults or game or deal), "--fault cannot go with --faults, --game or --deal"),
    ):
        if wrong:
            raise typer.BadParameter(why)
    record = find_record(source)
    if discarded:
        record, game = _only_discarded(record, discarded)
    game = game or (1 if deal else None)
    _check_place(record, game, deal)
    games = [game] if game else list(range(1, len(record.games) + 1))

    from arena.cli.records import story

    if fault:
        from arena.cli.records.faults import show_fault

        show_fault(record, fault, bot, debug, as_json)
    elif faults:
        from arena.cli.records.faults import list_faults

        list_faults(record, source, discarded, game, deal, as_json)
    elif as_json:
        story.print_plain(record, games, deal)
    elif sys.stdin.isatty() and sys.stdout.isatty() and record.games[games[0] - 1].deals:
        from arena.cli.records.stepping import step_through

        step_through(record, games[0], deal or 1)
    else:
        story.print_story(record, games, deal)


def _only_discarded(record: "Record", nth: int) -> "tuple[Record, int]":
    """A record that has that game in its old place and no deal in any other; and its number."""
    from msgspec.structs import replace

    if nth > len(record.discarded):
        games = so_many(len(record.discarded), "discarded game")
        raise NotFound(f"there is no discarded game {nth}: the match has {games}")
    chosen = record.discarded[nth - 1]
    in_place = tuple(
        chosen.game if number == chosen.number else replace(game, deals=())
        for number, game in enumerate(record.games, 1)
    )
    return replace(record, games=in_place, discarded=()), chosen.number


def _check_place(record: "Record", game: int | None, deal: int | None) -> None:
    from arena.games import Spec

    if deal and isinstance(rules := record.terms.rules, Spec):
        raise Refused(f"{rules.name} has no deals, only games and their moves: leave out --deal")
    if game and game > (games := len(record.games)):
        raise NotFound(f"there is no game {game}: the match has {so_many(games, 'game')}")
    if game and deal and deal > (deals := len(record.games[game - 1].deals)):
        raise NotFound(f"there is no deal {deal}: game {game} has {so_many(deals, 'deal')}")
