"""Telling an entrant that a season keeps an earlier version, since its deadline has passed."""

from typing import TYPE_CHECKING

from arena.cli.output import err
from arena.cli.seasons.report import has_ended
from arena.wire.times import moment

if TYPE_CHECKING:
    from arena.client import Client
    from arena.v1.uploads_pb2 import Version


def warn_if_late(client: "Client", version: "Version", chosen: float) -> None:
    """`chosen` is when the version was submitted, or rolled back to."""
    for season in client.seasons():
        if has_ended(season) or not 0 < season.deadline < chosen:
            continue
        for entry in client.season(season.name).entries:
            late = entry.deadline < chosen and entry.version != version.label
            if entry.bot == version.bot and late:
                err.print(
                    f"Too late for the season {season.name}, whose deadline was "
                    f"{moment(entry.deadline)}."
                    + f" It keeps version {entry.version}."
                    * bool(entry.version),
                    style="yellow",
                )
