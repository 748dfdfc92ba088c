"""The scripts in lua/, and the constants that each is given."""

from functools import cache
from hashlib import sha1
from importlib import resources
from typing import NamedTuple

from arena.store.values import NO_SEASON
from arena.units import DAY_SECONDS

LEASE_SECONDS = 6
MOST_FIXTURES = 2**24 - 1
"""In one season, whatever limit is set: the queue orders fixtures by a number with no more room."""

_CONSTANTS = {
    "NO_SEASON": NO_SEASON,
    "FIXTURES_PER_SEASON": MOST_FIXTURES + 1,
    "LEASE_SECONDS": LEASE_SECONDS,
    # A longer gap between runs of `awake` is an outage. It is below a lease less a heartbeat.
    "OUTAGE_SECONDS": 3.5,
    # After an outage, the time that referees and runners are given to be heard from again.
    "GRACE_SECONDS": 2,
    "SUSPECT_FAILURES": 3,
    # A runner's death says next to nothing against its matches and trials. But one that did bring
    # down each runner would do so for ever, so only this many in a row are overlooked.
    "DEATHS_OVERLOOKED": 5,
    "TRIALS_LOOKED_AT": 100,
    "REASON_KEPT_SECONDS": DAY_SECONDS,
}


class Script(NamedTuple):
    source: str
    sha: str


@cache
def script_named(name: str) -> Script:
    folder = resources.files(__package__) / "lua"
    # The first line makes Redis refuse a whole script, not half of it, when it cannot write.
    flags, body = (folder / f"{name}.lua").read_text().split("\n", 1)
    constants = (f"local {each} = {value!r}" for each, value in _CONSTANTS.items())
    source = "\n".join((flags, *constants, (folder / "prelude.lua").read_text(), body))
    return Script(source, sha1(source.encode(), usedforsecurity=False).hexdigest())
