"""`arena verify`: checking a record or a season's archive, with no arena."""

import re
from typing import Annotated

import typer

from arena.cli.output import Json, out, print_json, progress_bar
from arena.errors import quoted
from arena.words import so_many

app = typer.Typer()


def _read_digest(text: str) -> str:
    digest = text.strip().lower()
    if not re.fullmatch("[0-9a-f]{64}", digest):
        raise typer.BadParameter(f"{quoted(text, 70)} is not 64 hexadecimal digits")
    return digest


@app.command()
def verify(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A match's record, or a season's archive.")
    ],
    digest: Annotated[
        str | None,
        typer.Option(metavar="HEX", parser=_read_digest, help="The digest that was published."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Check a match's record or a season's archive offline: every deal, move, score and place.

    Example: arena verify match.json
    """
    from arena.files.season_archive import is_archive

    (_verify_archive if is_archive(file) else _verify_record)(file, digest, as_json)


def _verify_archive(file: str, digest: str | None, as_json: bool) -> None:
    from msgspec.structs import asdict

    from arena.files.season_audit import audit

    with progress_bar() as progress:
        bar = progress.add_task("Replaying", total=None)
        heading, found, report, own_digest = audit(
            file, digest, lambda done, total: progress.update(bar, completed=done, total=total)
        )
    has_deals = heading.rules.has_deals
    if as_json:
        counted = {name: n for name, n in asdict(found).items() if has_deals or name != "deals"}
        lines = [asdict(line) | {"bot": heading.names[line.bot]} for line in report.standings]
        season = {"season": heading.name, "league": heading.league, "state": heading.state}
        sealed = {"digest": own_digest, "published": digest is not None}
        print_json(season | counted | {"standings": lines} | sealed)
        return
    title = f"{heading.format.title} of {so_many(len(heading.bots), 'bot')}"
    out.print(f"Season {heading.name}, in league {heading.league}: {title}")
    length = (found.deals, "deal") if has_deals else (found.turns, "turn")
    counts = ((found.fixtures, "fixture"), (found.games, "game"), length)
    replayed = ", ".join(so_many(*count) for count in counts)
    out.print(f"It replays, and gives its standings: {replayed}.", style="green")
    if heading.state != "finished":
        out.print(f"It is {heading.state}, and has not finished.", style="yellow")
    for number, what in (
        (found.unplayed, "Not played"),
        (found.walkovers, "Walkovers"),
        (found.set_aside, "Set aside"),
        (found.void, "Voided"),
        (found.replays, "Played again"),
        (len(heading.withdrawn), "Bots withdrawn"),
        (found.renamed, "Records with a new digest, since a bot was renamed"),
    ):
        if number:
            out.print(f"{what}: {number:,}")
    out.print(f"Digest {own_digest}")
    if digest:
        out.print("That is the published digest.")
    else:
        out.print("To know that this is the published archive, give that digest with --digest.")


def _verify_record(file: str, digest: str | None, as_json: bool) -> None:
    from arena.cli.records import story
    from arena.files.records import load_record
    from arena.match import LOCAL_MATCH

    record, own_digest, turns = load_record(file, digest)
    played = (*record.games, *(each.game for each in record.discarded))
    deals = [deal for game in played for deal in game.deals]
    attempts = sorted({deal.attempt for deal in deals})
    faults = sum(len(deal.faults) for deal in deals)
    has_deals = record.terms.rules.has_deals
    if as_json:
        print_json(
            {
                "match": record.terms.match,
                "rules": record.terms.rules.name,
                "bots": [player.name for player in record.terms.players],
                "seating": record.terms.seating,
                "games": len(record.games),
                "discarded": [each.number for each in record.discarded],
                **({"deals": len(deals)} if has_deals else {}),
                "turns": turns,
                "faults": faults,
                "attempts": attempts,
                "commitment": record.commitment,
                "nonces": record.dealing.nonces,
                "digest": own_digest,
                "published": digest is not None,
            }
        )
        return
    counts = ((len(record.games), "game"), (len(deals), "deal"), (turns, "turn"), (faults, "fault"))
    out.print(story.title(record))
    replayed = ", ".join(so_many(*count) for count in counts if has_deals or count[1] != "deal")
    out.print(f"It replays: {replayed}.", style="green")
    for line in story.replays(record):
        out.print(line)
    if attempts and attempts[-1] > 1:
        last = "cards" if has_deals else "moves"
        out.print(f"It was resumed, and its last {last} are those of attempt {attempts[-1]}.")
    out.print(f"Commitment {record.commitment}")
    out.print(f"Digest     {own_digest}")
    if digest:
        out.print("That is the published digest.")
    elif record.terms.match == LOCAL_MATCH:
        out.print("It is a record of local play, for which no arena publishes a digest.")
    else:
        out.print("To know that this is the published record, give that digest with --digest.")
