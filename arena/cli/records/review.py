"""`arena review`: where a bot loses its points, in some records or in an arena."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli import completion
from arena.cli.local import shared
from arena.cli.options import BOT_HELP, command, connect, given_name
from arena.cli.output import Json, err, out, print_json, print_table, progress_bar, word
from arena.cli.records.sources import fetch_record, find_record, is_in_the_arena
from arena.errors import NotFound, quoted
from arena.names import fold
from arena.words import so_many

if TYPE_CHECKING:
    from arena.league.review import CostlyMove, Review
    from arena.match import Record

app = typer.Typer()


@app.command()
def review(
    bot: Annotated[
        str, typer.Option(metavar="NAME", help="The bot to review, as the matches name it.")
    ],
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="ID_OR_FILE...",
            help="Matches' ids, or their records' files.",
            show_default="its latest matches in the arena",
        ),
    ] = None,
    league: Annotated[
        str | None,
        typer.Option(
            metavar="LEAGUE",
            callback=given_name,
            help="Review its latest matches in this league.",
            show_default="main",
        ),
    ] = None,
    season: Annotated[
        str | None,
        typer.Option(
            metavar="SEASON", callback=given_name, help="Review its matches in this season."
        ),
    ] = None,
    reference: Annotated[
        str,
        typer.Option(
            metavar="BOT",
            help=f"The bot to judge moves by. {BOT_HELP}",
            autocompletion=completion.bots,
        ),
    ] = "counter",
    games: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            help="The most games to review.",
            show_default="all; of its latest matches, 200",
        ),
    ] = None,
    jobs: shared.Jobs = None,
    as_json: Json = False,
) -> None:
    """Find out where a bot loses its points, by kind of decision, and its costliest moves.

    Example: arena review match.json --bot my_bot

    Example: arena review --bot ada --reference search
    """
    if sum((bool(sources), league is not None, season is not None)) > 1:
        raise typer.BadParameter("give only one of records, --league and --season")

    from msgspec import to_builtins

    from arena import local
    from arena.league.review import LATEST_GAMES
    from arena.process import resume_collecting

    if sources:
        records = {source: find_record(source) for source in sources}
    else:
        games = games or (None if season else LATEST_GAMES)
        records = dict(_in_the_arena(bot, league or "main", season, games))
    pages = _pages([each for each in records if not sources or is_in_the_arena(each)])
    resume_collecting()
    with progress_bar() as line:
        task = line.add_task("Judging games", total=None)
        found = local.review(
            *(_known_as(source, record) for source, record in records.items()),
            bot=bot,
            reference=reference,
            games=games,
            jobs=jobs,
            progress=lambda done, total: line.update(task, completed=done, total=total),
        )
    if as_json:
        moves = [
            to_builtins(move) | {"replay": _replay(move), "link": _link(move, pages)}
            for move in found.costliest
        ]
        print_json(to_builtins(found) | {"costliest": moves})
    else:
        _print(found, pages)


def _in_the_arena(
    bot: str, league: str, season: str | None, most: int | None
) -> Iterator[tuple[str, "Record"]]:
    """Its records in the season, or else of its latest version, up to `most` games."""
    from arena.league.review import of_the_latest_version

    games = 0
    with connect() as client:
        versions = {
            match.id: player.version
            for match in (
                client.matches(season) if season else client.ended_matches(bot, league=league)
            )
            if word(match, "state") == "finished" and not match.walkover
            for player in match.players
            if fold(player.bot) == fold(bot)
        }
        for match in versions if season else of_the_latest_version(versions):
            try:
                record = fetch_record(client, match)
            except NotFound as error:
                err.print(f"Left out: {error}.")
                continue
            yield match, record
            games += sum(bool(game.deals) for game in record.games)
            if most and games >= most:
                return
    if not games:
        where = f"season {quoted(season)}" if season else f"league {quoted(league)}"
        raise NotFound(f"{quoted(bot)} has no finished match with a record in {where}")


def _pages(matches: list[str]) -> dict[str, str]:
    """Where the site replays each of these matches of the arena's, if its address is known."""
    if not matches:
        return {}
    with connect() as client:
        site = client.site().address
    return {match: f"{site}/matches/{match}" for match in matches if site}


def _known_as(source: str, record: "Record") -> "Record":
    """All local matches share one id, so give each the name that `arena replay` takes."""
    from msgspec.structs import replace

    return replace(record, terms=replace(record.terms, match=source))


def _replay(move: "CostlyMove") -> str:
    game, deal, turn = map(str, (move.game, move.deal, move.move))
    return command("replay", move.match, game=game, deal=deal, move=turn)


def _link(move: "CostlyMove", pages: dict[str, str]) -> str | None:
    page = pages.get(move.match)
    return page and f"{page}?game={move.game}&deal={move.deal}&move={move.move}"


def _print(found: "Review", pages: dict[str, str]) -> None:
    from arena.league.review import FIGURES

    deals = f", {so_many(found.deals, 'deal')}, judged by {found.reference}" if found.deals else ""
    out.print(f"{found.bot} in {so_many(found.games, 'game')} of {found.game}{deals}.")
    if found.deals:
        out.print(found.verdict, style="bold")
    if found.losses:
        out.print()
        print_table(
            ("Decision", ">Beyond opponents", ">± (95%)", ">Its own", ">Opponents'"),
            (
                (
                    loss.kind,
                    f"{loss.points:+.1f}",
                    "" if loss.error is None else f"{loss.error:.1f}",
                    f"{loss.own:.1f}",
                    f"{loss.opponents:.1f}",
                )
                for loss in found.losses
            ),
            "Points lost a deal",
        )
    if found.costliest:
        where = "To see it" if pages else "To see it, with or without --web"
        out.print()
        print_table(
            (">Cost", "Decision", "Played", "Better", where),
            (
                (
                    f"{move.points:.0f}",
                    move.kind,
                    move.played,
                    move.better,
                    _link(move, pages) or _replay(move),
                )
                for move in found.costliest
            ),
            "Costliest moves",
        )
    out.print()
    print_table(
        ("Figure", ">Its own", ">Opponents'"),
        (
            (FIGURES[name], f"{figure.own:,g}", f"{figure.opponents:,g}")
            for name, figure in found.figures.items()
        ),
    )
    for note in found.notes:
        out.print(f"\n{note}")
