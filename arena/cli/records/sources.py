"""Finding the record that a command line names: a file, or a match in the arena."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from arena.cli.options import connect

if TYPE_CHECKING:
    from arena.client import Client
    from arena.match import Record

_MATCH_ID = re.compile(r"\d+-\d+")


def is_in_the_arena(source: str) -> bool:
    """Whether it is a match's id. A file comes first, and needs no arena."""
    return bool(_MATCH_ID.fullmatch(source)) and not Path(source).is_file()


def find_record(source: str) -> "Record":
    """The record is verified as it is read."""
    from arena.files.records import load_record

    if not is_in_the_arena(source):
        return load_record(source).record
    with connect() as client:
        return fetch_record(client, source)


def fetch_record(client: "Client", match: str) -> "Record":
    """The record is verified as it is read."""
    from arena.files.records import read_record

    return read_record(client.record(match), f"match {match}").record
