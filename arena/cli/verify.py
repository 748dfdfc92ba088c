"""`arena verify`: checking a record, with no arena."""

import re
from typing import Annotated

import typer

from arena.cli.output import Json, out, print_json
from arena.cli.reports import so_many
from arena.errors import quoted

app = typer.Typer()


def _read_digest(text: str) -> str:
    digest = text.strip().lower()
    if not re.fullmatch("[0-9a-f]{64}", digest):
        raise typer.BadParameter(f"{quoted(text, 70)} is not 64 hexadecimal digits")
    return digest


@app.command()
def verify(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A match's record.")],
    digest: Annotated[
        str | None,
        typer.Option(
            metavar="HEX", parser=_read_digest, help="The digest published with the result."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Check a match's record offline: its secret, and every deal, move and score.

    Example: arena verify match.json
    """
    from arena.cli import story
    from arena.files.records import load_record
    from arena.match import LOCAL_MATCH

    record, own_digest, turns = load_record(file, digest)
    played = (*record.games, *(each.game for each in record.discarded))
    deals = [deal for game in played for deal in game.deals]
    attempts = sorted({deal.attempt for deal in deals})
    faults = sum(len(deal.faults) for deal in deals)
    if as_json:
        print_json(
            {
                "match": record.terms.match,
                "rules": record.terms.rules.name,
                "bots": [player.name for player in record.terms.players],
                "seating": record.terms.seating,
                "games": len(record.games),
                "discarded": [each.number for each in record.discarded],
                "deals": len(deals),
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
    out.print(f"It replays: {', '.join(so_many(*count) for count in counts)}.", style="green")
    for line in story.replays(record):
        out.print(line)
    if attempts and attempts[-1] > 1:
        out.print(f"It was resumed, and its last cards are those of attempt {attempts[-1]}.")
    out.print(f"Commitment {record.commitment}")
    out.print(f"Digest     {own_digest}")
    if digest:
        out.print("That is the published digest.")
    elif record.terms.match == LOCAL_MATCH:
        out.print("It is a record of local play, for which no arena publishes a digest.")
    else:
        out.print("To know that this is the published record, give that digest with --digest.")
