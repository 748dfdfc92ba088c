"""`arena bot versions`, `logs`, `rollback`, `practice` and `retire`."""

import time
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.bots.deadlines import tell_what_it_counts_for
from arena.cli.bots.submit import print_warnings
from arena.cli.options import command, connect, given_name
from arena.cli.output import (
    Json,
    out,
    print_json,
    print_list,
    print_log,
    print_result,
    print_table,
    word,
)
from arena.errors import one_line
from arena.wire.times import moment
from arena.words import size

if TYPE_CHECKING:
    from arena.v1.ladders_pb2 import VersionRating
    from arena.v1.uploads_pb2 import Version

app = typer.Typer()

Name = Annotated[
    str, typer.Argument(metavar="NAME", help="The bot. If you have only one, leave it out.")
]


@app.command()
def versions(name: Name = "", as_json: Json = False) -> None:
    """List a bot's uploads, which one plays, and each version's rating against the last.

    Example: arena bot versions ada
    """
    from arena.wire.plain import plain

    with connect() as client:
        uploads, ratings = client.versions(name), client.version_ratings(name)
    if as_json:
        print_json(
            [
                plain(each) | {"ratings": [own for own in ratings if own.version == each.label]}
                for each in uploads
            ]
        )
        return
    headers = ["Version", "Submitted", "By", "Entry", ">Size", "Trial", "Note"]
    rows = (
        (
            each.label,
            moment(each.submitted),
            each.sent_by,
            one_line(each.entry),
            size(each.size),
            word(each, "state"),
            "plays now" if each.current else one_line(each.failure),
        )
        for each in uploads
    )
    submit = command("bot submit PATH", name=name) if name else command("bot submit PATH")
    if_none = f"No uploads yet. Submit one: {submit}"
    print_list(uploads, headers, rows, if_none, as_json, optional=["By"])
    for league, own in groupby(ratings, lambda each: each.league):
        _print_ratings(league, list(own))
    for each in uploads:
        print_warnings(each)


@app.command()
def logs(
    name: Name = "",
    match: Annotated[str, typer.Option(metavar="ID", help="Only in this match.")] = "",
    trial: Annotated[str, typer.Option(metavar="VERSION", help="In this version's trial.")] = "",
    as_json: Json = False,
) -> None:
    """Show what an uploaded bot printed in its latest games, once their matches have ended.

    Example: arena bot logs ada --match 3-17
    """
    if match and trial:
        raise typer.BadParameter("it cannot be given with --match", param_hint="--trial")
    with connect() as client:
        if trial:
            _print_trial(client.version(name, trial), as_json)
            return
        kept = client.logs(name, match=match)
    if as_json:
        print_json(kept)
        return
    for log in kept:
        print_log(f"Match {log.match}, game {log.game}, seat {log.seat}:", log.text)
    if not kept:
        out.print("There are no logs yet. What it prints in a match is shown once that has ended.")


@app.command()
def rollback(
    name: Name = "",
    to: Annotated[
        str,
        typer.Option(
            metavar="VERSION", show_default="the one before", help="Any version that has passed."
        ),
    ] = "",
    as_json: Json = False,
) -> None:
    """Go back to a version that passed its trial.

    Example: arena bot rollback ada
    """
    with connect() as client:
        version = client.roll_back(name, to)
        print_result(version, f"{version.bot} now plays by version {version.label}.", as_json)
        tell_what_it_counts_for(client, version, time.time())


@app.command()
def practice(
    allowed: Annotated[
        bool,
        typer.Option(
            "--allow/--deny",
            help="Whether anybody but its owner and staff may.",
            show_default=False,
        ),
    ],
    name: Name = "",
    as_json: Json = False,
) -> None:
    """Let other people play against a bot's upload in their browsers.

    Example: arena bot practice ada --allow
    """
    with connect() as client:
        bot = client.allow_practice(name, allowed=allowed)
    who = "Anybody who can see it" if bot.allowed else "Only its owner and staff"
    print_result(bot, f"{who} may now play against {bot.bot}.", as_json)


@app.command()
def retire(
    name: Annotated[str, typer.Argument(metavar="NAME", callback=given_name, help="The bot.")],
    as_json: Json = False,
) -> None:
    """Take a bot out of play for good. Its name and its results stay.

    Example: arena bot retire ada
    """
    with connect() as client:
        retired = client.retire(name)
    print_result({"bot": retired}, f"{retired} is retired. Its results stay.", as_json)


def _print_ratings(league: str, ratings: list["VersionRating"]) -> None:
    from arena.wire.ratings import version_words

    rows = [(each.version, each.games, *version_words(each)[1:]) for each in ratings]
    headers = ["Version", ">Games", f">{version_words(ratings[-1]).unit}", ">From the last", ""]
    out.print()
    print_table(headers, rows, title=f"Ratings in league {league}, with 95% intervals")


def _print_trial(version: "Version", as_json: bool) -> None:
    if as_json:
        print_json(version)
        return
    cause = f": {one_line(version.failure, 1000)}" if version.failure else ""
    print_log(f"Trial of {version.label}, {word(version, 'state')}{cause}", version.output)
