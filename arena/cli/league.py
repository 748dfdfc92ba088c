"""`arena league`: leagues, their settings and their entrants."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from arena.cli.options import command, connect, duration, duration_option, league_name, read_names
from arena.cli.output import Json, out, print_table
from arena.cli.reports import print_message, print_messages, word
from arena.errors import Unauthenticated

if TYPE_CHECKING:
    from arena.client import Client
    from arena.v1.leagues_pb2 import League

app = typer.Typer()

Name = Annotated[
    str, typer.Argument(metavar="LEAGUE", callback=league_name, help="The league's name.")
]
Bots = Annotated[list[str], typer.Argument(metavar="BOT...", help="Apart by spaces or commas.")]
MoveTime = Annotated[float | None, duration_option("The time for each move, such as 1 or 250ms.")]
Bank = Annotated[float | None, duration_option("A seat's extra time for a whole game.")]
FaultLimit = Annotated[
    int | None, typer.Option(metavar="N", help="This many faults in a game forfeit it.")
]
Absence = Annotated[
    float | None, duration_option("How long a match waits for a bot that has gone.")
]
Entry = Annotated[
    Literal["open", "closed"] | None, typer.Option(help="Whether bots may join by themselves.")
]


@app.command()
def create(
    name: Name,
    game: Annotated[
        str, typer.Option(metavar="GAME_OR_FILE", help="A built-in game, or a file of house rules.")
    ] = "partnership",
    move_time: MoveTime = None,
    bank: Bank = None,
    fault_limit: FaultLimit = None,
    absence: Absence = None,
    entry: Entry = None,
    as_json: Json = False,
) -> None:
    """Create a league.

    Example: arena league create blitz --game two-handed --move-time 250ms
    """
    from arena.files import load_rules

    rules = load_rules(game)
    with connect() as client:
        league = client.create_league(
            name,
            rules,
            move_time=move_time,
            bank=bank,
            fault_limit=fault_limit,
            absence=absence,
            entry=entry,
        )
    _print_league(league, as_json)


@app.command("list")
def list_leagues(as_json: Json = False) -> None:
    """List the leagues.

    Example: arena league list
    """
    with connect() as client:
        leagues = client.leagues()
    if as_json:
        print_messages(leagues)
        return
    print_table(
        ["League", "Game", ">Move", ">Bank", "Entry", ">Bots"],
        [
            (
                league.name,
                _game(league),
                duration(league.conditions.move_ms),
                duration(league.conditions.bank_ms),
                word(league, "entry"),
                len(league.entrants),
            )
            for league in leagues
        ],
    )


@app.command()
def show(name: Name = "main", as_json: Json = False) -> None:
    """Show a league's game, settings and entrants.

    Example: arena league show blitz
    """
    with connect() as client:
        _print_league(client.league(name), as_json)


@app.command("set")
def set_league(
    name: Name,
    move_time: MoveTime = None,
    bank: Bank = None,
    fault_limit: FaultLimit = None,
    absence: Absence = None,
    entry: Entry = None,
    as_json: Json = False,
) -> None:
    """Change a league's settings. Seasons that have begun keep the old ones.

    Example: arena league set blitz --bank 5s --entry closed
    """
    if all(setting is None for setting in (move_time, bank, fault_limit, absence, entry)):
        raise typer.BadParameter("give --move-time, --bank, --fault-limit, --absence or --entry")
    with connect() as client:
        league = client.update_league(
            name,
            move_time=move_time,
            bank=bank,
            fault_limit=fault_limit,
            absence=absence,
            entry=entry,
        )
    _print_league(league, as_json)


@app.command()
def join(name: Name, as_json: Json = False) -> None:
    """Enter a league, as the bot whose token is in ARENA_TOKEN.

    Example: ARENA_TOKEN=... arena league join blitz
    """
    with _connect_as_bot(command("league add", name, "BOT")) as client:
        _print_league(client.join_league(name), as_json)


@app.command()
def leave(name: Name, as_json: Json = False) -> None:
    """Leave a league, as the bot whose token is in ARENA_TOKEN.

    Example: ARENA_TOKEN=... arena league leave blitz
    """
    with _connect_as_bot(command("league remove", name, "BOT")) as client:
        _print_league(client.leave_league(name), as_json)


@app.command()
def add(name: Name, bots: Bots, as_json: Json = False) -> None:
    """Enter bots in a league, as the organiser.

    Example: arena league add blitz greedy counter
    """
    names = read_names(bots, "BOT")
    with connect() as client:
        _print_league(client.join_league(name, names), as_json)


@app.command()
def remove(name: Name, bots: Bots, as_json: Json = False) -> None:
    """Take bots out of a league, as the organiser. Their ratings and fixtures stay.

    Example: arena league remove blitz greedy
    """
    names = read_names(bots, "BOT")
    with connect() as client:
        _print_league(client.leave_league(name, names), as_json)


def _connect_as_bot(organisers_way: str) -> "Client":
    from arena.wire.endpoint import Endpoint

    endpoint = Endpoint.find(as_organiser=False)
    if not endpoint.token:
        raise Unauthenticated(
            f"set ARENA_TOKEN to the bot's token, or as the organiser run: {organisers_way}"
        )
    return connect(endpoint)


def _game(league: "League") -> str:
    rules = league.rules
    return rules.name if rules.name == rules.base else f"{rules.name} (from {rules.base})"


def _print_league(league: "League", as_json: bool) -> None:
    if as_json:
        print_message(league)
        return
    out.print(f"League {league.name}", style="bold")
    for label, value in (
        ("Game", f"{_game(league)}, to {league.rules.target}"),
        ("Move time", duration(league.conditions.move_ms)),
        ("Bank", duration(league.conditions.bank_ms)),
        ("Fault limit", league.conditions.fault_limit),
        ("Absence", duration(league.conditions.absence_ms)),
        ("Entry", word(league, "entry")),
        ("Bots", ", ".join(league.entrants) or "none"),
    ):
        out.print(f"{label:<12} {value}")
    if not league.entrants:
        out.print(f"\nAdd some: {command('league add', league.name, 'BOT')}")
