"""A baseline and its marking, on one line: `[NAME: ]BOT [scale] PERCENT%=POINTS ...`.

`greedy 40%=10 50%=20` gives 10 points for winning 40% of the games against `greedy`, and 20 for
winning half. `hard: solution.py scale 20%=0 50%=30` gives up to 30, rising in a straight line.
"""

import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from arena.errors import InvalidInput, about, quoted
from arena.league.marking import Scheme, Step
from arena.names import check_name, fold
from arena.samples import samples
from arena.v1 import assignments_pb2

_LONGEST = 1000
_STEP = r"(\d+(?:\.\d+)?) ?% ?[=:] ?(\d+(?:\.\d+)?)"
_LINE = re.compile(
    rf"(?:(?P<name>[^:%=]+): (?!scale:? \d))?(?P<source>[^%=]+?)[:,]? (?P<scale>scale:? )?"
    rf"(?P<steps>{_STEP}(?:[,; ]+{_STEP})*)",
    re.IGNORECASE,
)
_LIKE_A_PATH = re.compile(r".*([/\\].*|\.[a-z]{1,4})", re.IGNORECASE)


class Baseline(NamedTuple):
    name: str
    source: str
    """A sample or an uploaded bot. With none, the baseline keeps what is submitted to it."""
    scheme: Scheme
    file: Path | None = None
    """What is to be submitted to it."""

    @property
    def names_a_file(self) -> bool:
        """By the look of its source."""
        return bool(_LIKE_A_PATH.fullmatch(self.source))

    def seen_from(self, folder: Path) -> "Baseline":
        """With a file in place of its source, if that is one."""
        path = folder / os.path.expanduser(self.source)  # noqa: PTH111 - Path's raises on `~bot`.
        is_file = self.names_a_file or (self.source and os.path.exists(path))  # noqa: PTH110
        if not is_file or fold(self.source) in samples():
            return self
        return self._replace(source="", file=path)

    def to_wire(self) -> assignments_pb2.Baseline:
        steps = [assignments_pb2.MarkingStep(**step._asdict()) for step in self.scheme.steps]
        return assignments_pb2.Baseline(
            name=self.name, source=self.source, steps=steps, scale=self.scheme.scale
        )


def read_baseline(text: str) -> Baseline:
    """It is named after its bot or its file, unless it is given a name. No file is looked for."""
    line = " ".join(re.sub("[％＝]", lambda m: unicodedata.normalize("NFKC", m[0]), text).split())
    if len(line) > _LONGEST or not (parts := _LINE.fullmatch(line)):
        raise InvalidInput(
            f"{quoted(text)} is not a bot and then what each share of wins earns: write it as "
            '"greedy 40%=10 50%=20" or "hard: solution.py scale 20%=0 50%=7.5"'
        )
    source = parts["source"].strip()
    steps = sorted(Step(*map(float, each)) for each in re.findall(_STEP, parts["steps"]))
    stem = PureWindowsPath(source).stem if _LIKE_A_PATH.fullmatch(source) else source
    with about(quoted(text)):
        name = check_name(parts["name"] or stem, "baseline's name")
        return Baseline(name, source, Scheme(tuple(steps), scale=bool(parts["scale"])))


def baseline_line(baseline: assignments_pb2.Baseline) -> str:
    """One that leaves it as it is: see `keeping_bots`."""
    steps = (f"{step.percent:g}%={step.points:g}" for step in baseline.steps)
    name = baseline.name
    start = f"{name}: {name}" if _LIKE_A_PATH.fullmatch(name) else name
    return " ".join([start, *["scale"] * baseline.scale, *steps])


def keeping_bots(
    given: Iterable[Baseline], before: Iterable[assignments_pb2.Baseline]
) -> list[Baseline]:
    """One that is given just by the name that it had keeps its bot."""
    known = {fold(each.name) for each in before}
    return [
        each._replace(source="") if fold(each.source) == fold(each.name) in known else each
        for each in given
    ]


def marking_in_words(baseline: assignments_pb2.Baseline) -> str:
    first, *rest = baseline.steps
    steps = [f"{first.points:g} point{'s' * (first.points != 1)} for winning {first.percent:g}%"]
    steps += [f"{step.points:g} for {step.percent:g}%" for step in rest]
    return (", rising evenly to " if baseline.scale else ", ").join(steps)
