"""`arena replay`: a finished match move by move, and the reports of its faults."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.output import Json, err, out
from arena.cli.records.sources import find_record
from arena.errors import NotFound
from arena.words import so_many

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
    move: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help="Go to this move of the deal, or of a game with no deals."
        ),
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
        typer.Option("--bot", metavar="BOT", help="Give that fault's or move's view to your bot."),
    ] = None,
    debug: Annotated[
        bool, typer.Option("--debug", help="Stop in a debugger as that bot starts its move.")
    ] = False,
    web: Annotated[
        bool, typer.Option("--web", help="Show it in a browser, until Ctrl-C. It needs no arena.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Step through a match with all hands open, or look into any move or fault.

    Example: arena replay 1-2 --fault 1 --bot my_bot.py --debug

    Example: arena replay match.json --game 2 --deal 3 --move 20 --web
    """
    for wrong, why in (
        (bot is not None and not (fault or move), "--bot needs --fault N or --move N"),
        (debug and bot is None, "--debug needs --bot BOT"),
        (discarded and game, "--discarded cannot go with --game"),
        (debug and as_json, "--debug cannot go with --json"),
        (fault and (faults or game or deal), "--fault cannot go with --faults, --game or --deal"),
        (move and (fault or faults), "--move cannot go with --fault or --faults"),
        (
            web and (fault or faults or bot or as_json),
            "--web cannot go with --fault, --faults, --bot or --json",
        ),
    ):
        if wrong:
            raise typer.BadParameter(why)
    from arena.match.hindsight import check_place

    record = find_record(source)
    if discarded:
        record, game = _only_discarded(record, discarded)
    if move and record.terms.rules.has_deals:
        deal = deal or 1
    game = game or (1 if deal or move else None)
    check_place(record, game, deal, move)
    games = [game] if game else list(range(1, len(record.games) + 1))

    at_a_terminal = sys.stdin.isatty() and sys.stdout.isatty()

    from arena.cli.records import story

    if web:
        if not any(each.deals for each in record.games):
            raise NotFound("there is nothing to show: no game of this match began")
        _show_in_a_browser(record, {"game": game, "deal": deal, "move": move})
    elif fault:
        from arena.cli.records.faults import show_fault

        show_fault(record, fault, bot, debug, as_json)
    elif faults:
        from arena.cli.records.faults import list_faults

        list_faults(record, source, discarded, game, deal, as_json)
    elif move and (bot or as_json or not at_a_terminal):
        from arena.cli.records.faults import show_turn

        show_turn(record, games[0], deal, move, bot, debug, as_json)
    elif as_json:
        story.print_plain(record, games, deal)
    elif at_a_terminal and record.games[games[0] - 1].deals:
        from arena.cli.records.stepping import step_through

        step_through(record, games[0], deal or 1, move or 0)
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


def _show_in_a_browser(record: "Record", place: dict[str, int | None]) -> None:
    import threading
    import webbrowser

    from arena.dashboard.viewer import Viewer

    with Viewer(record) as viewer:
        out.print(address := viewer.address(**place))
        err.print("The replay is at that address, for this machine alone, until Ctrl-C.")
        # Some browsers return only when they are closed.
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        viewer.serve()
