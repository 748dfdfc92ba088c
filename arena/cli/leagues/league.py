"""`arena league`: leagues, their settings and their entrants."""

from collections.abc import Callable
from contextlib import suppress
from itertools import zip_longest
from typing import TYPE_CHECKING, Annotated, Any

import typer

from arena.cli.leagues.settings import league_options, with_options
from arena.cli.options import Game, command, connect, course_option, given_name, read_names
from arena.cli.output import Json, out, print_fields, print_json, print_table, warn, word
from arena.errors import ArenaError, Unauthenticated, quoted
from arena.league_settings import SETTINGS
from arena.words import duration, so_many

if TYPE_CHECKING:
    from arena.client import Client
    from arena.v1.leagues_pb2 import League

app = typer.Typer()

_MOST_BOTS_CHECKED = 20

Name = Annotated[
    str, typer.Argument(metavar="LEAGUE", callback=given_name, help="The league's name.")
]
NamedBots = Annotated[
    list[str], typer.Argument(metavar="BOT...", help="Names, separated by spaces or commas.")
]
Bots = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="BOT...",
        help="Names, separated by spaces or commas.",
        show_default="the bot whose token is in ARENA_TOKEN",
    ),
]


@app.command()
@with_options(league_options(SETTINGS))
def create(
    name: Name,
    game: Game = "partnership",
    course: Annotated[
        str | None, course_option("A course whose bots play in it, unseen by outsiders.")
    ] = None,
    as_json: Json = False,
    **settings: Any,
) -> None:
    """Create a league.

    Example: arena league create blitz --game two-handed --move-time 250ms
    """
    from arena.files.house_rules import game_for_arena

    rules = game_for_arena(game)
    with connect() as client:
        league = client.create_league(name, rules, course=course or "", **settings)
    _print_league(league, as_json)


@app.command("list")
def list_leagues(as_json: Json = False) -> None:
    """List the leagues.

    Example: arena league list
    """
    with connect() as client:
        leagues = client.leagues()
    if as_json:
        print_json(leagues)
        return
    print_table(
        ["League", "Game", ">Move", ">Bank", "Entry", "Admits", ">Bots"],
        [
            (
                league.name,
                _game(league),
                *(_in_words(league, name) for name in ("move_time", "bank", "entry", "admit")),
                len(league.entrants),
            )
            for league in leagues
        ],
    )


@app.command()
def show(name: Name = "main", as_json: Json = False) -> None:
    """Show a league's game, settings, entrants and protections.

    Example: arena league show blitz
    """
    with connect() as client:
        _print_league(client.league(name), as_json)


@app.command("set")
@with_options(league_options(SETTINGS))
def set_league(name: Name, as_json: Json = False, **settings: Any) -> None:
    """Change a league's settings. Seasons that have begun keep the old ones.

    Example: arena league set blitz --bank 5s --entry closed
    """
    if set(settings.values()) == {None}:
        raise typer.BadParameter("give a setting to change, such as --move-time; see --help")
    with connect() as client:
        league = client.update_league(name, **settings)
    _print_league(league, as_json)


@app.command()
def join(name: Name, bots: Bots = None, as_json: Json = False) -> None:
    """Enter bots in a league, all or none.

    Example: arena league join blitz greedy counter
    """
    names = read_names(bots, "BOT")
    with _connect_for(names, command("league join", name, "BOT")) as client:
        _print_league(league := client.join_league(name, names), as_json)
        _warn_of_slow_uploads(client, league.name, names)


@app.command()
def leave(name: Name, bots: Bots = None, as_json: Json = False) -> None:
    """Take bots out of a league, all or none. Their ratings and fixtures stay.

    Example: arena league leave blitz greedy
    """
    names = read_names(bots, "BOT")
    with _connect_for(names, command("league leave", name, "BOT")) as client:
        _print_league(client.leave_league(name, names), as_json)


@app.command()
def add(name: Name, bots: NamedBots, as_json: Json = False) -> None:
    """Enter other people's bots in a league, as its organiser.

    Example: arena league add blitz greedy counter
    """
    join(name, bots, as_json)


@app.command()
def remove(name: Name, bots: NamedBots, as_json: Json = False) -> None:
    """Take other people's bots out of a league, as its organiser.

    Example: arena league remove blitz greedy
    """
    leave(name, bots, as_json)


def _connect_for(bots: list[str], example: str) -> "Client":
    """With no bot named, the call is a bot's own."""
    from arena.wire.endpoint import Endpoint

    endpoint = Endpoint.find(as_organiser=bool(bots))
    if not (bots or endpoint.token):
        raise Unauthenticated(f"set ARENA_TOKEN to the bot's token, or name the bot: {example}")
    return connect(endpoint)


def _game(league: "League") -> str:
    rules = league.rules
    return rules.name if rules.name == rules.base else f"{rules.name} (from {rules.base})"


def _print_league(league: "League", as_json: bool) -> None:
    from arena.wire.terms import protections

    if as_json:
        print_json(league)
        return
    out.print(f"League {league.name}", style="bold")
    fields = [("Course", league.course)] if league.course else []
    target = f", to {league.rules.target}" if league.rules.target else ""
    fields.append(("Game", _game(league) + target))
    for name, setting in SETTINGS.items():
        if setting.about.label:
            fields.append((setting.about.label, _in_words(league, name)))
    holding = [f"{'yes' if holds else 'no':<4} {what}" for holds, what in protections(league)]
    fields += zip_longest(["Protections"], holding, fillvalue="")
    fields.append(("Bots", ", ".join(league.entrants) or "none"))
    print_fields(fields, 12)
    if not league.entrants:
        out.print(f"\nEnter some: {command('league add', league.name, 'BOT')}")


def _warn_of_slow_uploads(client: "Client", league: str, bots: list[str]) -> None:
    for bot in (bots or [""])[:_MOST_BOTS_CHECKED]:
        with suppress(ArenaError):  # They have joined, so the command has not failed.
            for version in client.versions(bot):
                for warning in version.warnings:
                    if f"too slow for the league {quoted(league)}" in warning:
                        warn(f"Warning, of {version.bot}: {warning}")


def _in_words(league: "League", name: str) -> str:
    if name in _WORDS:
        return _WORDS[name](league)
    kind, _, field = SETTINGS[name]
    value = getattr(league if hasattr(league, field) else league.conditions, field)
    if kind is float:
        return duration(value)
    if kind is bool:
        return "yes" if value else "no"
    if kind in (int, str):
        return str(value) or "none"
    return word(league, field)


def _seen_by(league: "League") -> str:
    if league.course:
        return "its course and the organiser"
    return "its entrants and the organiser" if league.private else "everybody"


def _matchmaking(league: "League") -> str:
    if not league.matchmaking:
        return "off"
    same_owner = ", also between one owner's bots" if league.same_owner else ""
    return f"{so_many(league.daily_games, 'game')} a day for each version{same_owner}"


_WORDS: dict[str, Callable[["League"], str]] = {
    "admit": lambda league: word(league, "admit") + (", mirrored" if league.mirrored else ""),
    "seating": lambda league: word(league, "seating") + (league.house and f", with {league.house}"),
    "private": _seen_by,
    "matchmaking": _matchmaking,
    "luck": lambda league: "taken out of the ratings" if league.luck else "left in the ratings",
}
