"""An upload, and how it is kept as the fields of a hash."""

from hashlib import sha256
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from arena.files.uploads.archive import Packed
from arena.games.registry import read_rules
from arena.games.rules import Rules
from arena.store.database import Argument
from arena.store.values import LABEL_LENGTH

_TIMES_KEPT = 100
_IN_JSON = (
    "games",
    "times",
    "built",
    "reads_lines",
    "warnings",
    "pace",
    "fingerprints",
    "fingerprint_for",
)
_FINGERPRINT_METHOD = 1
"""Raise it when the positions or the reading of code change, and old ones are taken again."""


class Fingerprint(Struct, frozen=True):
    """What tells whether an upload is a copy of another, in one game."""

    code: str
    """A digest, which is empty if it has too little code of its own."""
    choices: tuple[int, ...]
    """See `arena.league.copies`."""
    trivial: bool = False
    """Whether it has hardly anything but the starter or a sample."""
    plays_like: str = ""
    """The starter, sample or the like whose moves it chooses, if any."""
    problem: str = ""


def fingerprint_key(rules: Rules) -> str:
    return sha256(msgspec.json.encode((_FINGERPRINT_METHOD, rules))).hexdigest()[:16]


class Upload(Struct, frozen=True):
    """One version of a bot."""

    bot: str
    hash: Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]
    entry: str
    size: int
    files: int
    received: float
    """When its last byte first came."""
    submitted: float
    """When it last came: the same content again is the same version."""
    state: Literal["waiting", "playing", "passed", "failed"]
    """Of its trial."""
    failure: str = ""
    output: str = ""
    """What it printed in its trial."""
    games: tuple[str, ...] = ()
    """The games that it plays, as its trial found; empty for all of Pinochle."""
    times: tuple[float, ...] = ()
    """When it was submitted or rolled back to: the first time, and the last 99."""
    language: str = ""
    """That of source which is built; empty for Python and for an executable."""
    built: bool = False
    """Whether the trial that is playing has got past the build."""
    reads_lines: bool = False
    """As its trial found. If not, an executable speaks gRPC."""
    warnings: tuple[str, ...] = ()
    """What else its trial found."""
    pace: dict[str, list[float]] = {}
    """How long its moves took in its trial, by game: see `arena.local.trial.TrialResult`."""
    sender: str = ""
    """The person of a class list who sent it last, if one did."""
    fingerprints: dict[str, Fingerprint] = {}
    """By `fingerprint_key`."""
    fingerprint_for: Rules | None = None
    """The game in which one is wanted, if one is."""

    @property
    def label(self) -> str:
        """The version's name in results."""
        return self.hash[:LABEL_LENGTH]

    @property
    def on_trial(self) -> bool:
        return self.state in ("waiting", "playing")

    @property
    def trial(self) -> str:
        """The id of its trial."""
        return f"{self.bot} {self.hash}"

    @property
    def packed(self) -> Packed:
        """For giving the same file to another bot."""
        return Packed(self.hash, self.entry, "", self.size, self.files, self.language)

    def asked_for(self, time: float) -> "Upload":
        """With one more of its `times`. One that was held up may come after a later one."""
        first, *rest = sorted({*self.times, time})
        return replace(self, times=(first, *rest[1 - _TIMES_KEPT :]))


def fields_of(upload: Upload) -> dict[str, Argument]:
    fields: dict[str, Any] = asdict(upload) | {"times": [repr(time) for time in upload.times]}
    return fields | {name: msgspec.json.encode(fields[name]) for name in _IN_JSON}


def read_upload(fields: dict[str, str]) -> Upload:
    values = {name: msgspec.json.decode(fields[name]) for name in _IN_JSON if name in fields}
    return msgspec.convert(fields | values, Upload, strict=False, dec_hook=read_rules)
