"""What is to be submitted from a download of all submissions: to which bot, and at what time."""

from collections.abc import Sequence
from datetime import UTC, datetime, tzinfo
from math import floor
from typing import Any, NamedTuple

from arena.errors import InvalidInput
from arena.files.lms.matching import Identity
from arena.files.lms.submissions import Download, Submission
from arena.files.lms.submitters import Matched, match_submitters
from arena.files.uploads.archive import Packed
from arena.league.marking import days_late
from arena.units import DAY_SECONDS
from arena.v1.assignments_pb2 import StudentMark


class Timing(NamedTuple):
    """How to read what a download says of time. Where it says nothing, all is in time."""

    deadline: float
    """The class's. Canvas knows nothing of the arena's extensions."""
    late: int = 1
    """How many days late Canvas's mark is taken to be."""
    zone: tzinfo | None = None
    """That of Moodle's server."""
    ignore: bool = False

    def of(self, submission: Submission, now: float) -> float | None:
        """None for one that is in time now."""
        last_second = floor(self.deadline)
        if submission.uploaded and not self.ignore:
            if self.zone is None:
                raise InvalidInput(
                    "the files have the times of their uploads, with no zone: give that of "
                    "Moodle's server with --timezone, or take all as in time with --ignore-times"
                )
            return submission.uploaded.replace(tzinfo=self.zone).timestamp()
        if submission.late and self.late and not self.ignore:
            return last_second + 1 + (self.late - 1) * DAY_SECONDS
        return last_second if now > last_second else None


class HandIn(NamedTuple):
    submission: Submission
    team: list[StudentMark]
    sent_by: str
    time: datetime | None
    days_late: int

    @property
    def bot(self) -> str:
        return self.team[0].bot

    def counts_already(self, hash: str) -> bool:
        mark = self.team[0]
        is_same = bool(mark.version) and hash.startswith(mark.version)
        return is_same and mark.days_late <= self.days_late

    def report(self, packed: Packed, is_new: bool) -> dict[str, Any]:
        return {
            "submission": str(self.submission),
            "students": [mark.name for mark in self.team],
            "bot": self.bot,
            "hash": packed.hash,
            "entry": packed.entry,
            "days_late": self.days_late,
            "new": is_new,
        }


class LeftOut(NamedTuple):
    what: str
    """A submission as the download names it, or a file that is nobody's."""
    why: str


class Collection(NamedTuple):
    hand_ins: list[HandIn]
    """Of a team's several, the earlier come first."""
    left_out: list[LeftOut]
    missing: list[StudentMark]
    """Those of whom the download has nothing that is surely theirs."""


def plan_collection(
    download: Download,
    marks: Sequence[StudentMark],
    timing: Timing,
    now: float,
    directory: Sequence[Identity] = (),
) -> Collection:
    """`marks` are the assignment's, and so have the teams of its deadline."""
    found = match_submitters(download.submissions, marks, directory)
    plan = Collection([], [], found.missing)
    for matched in found.matched:
        time = timing.of(matched.submission, now)
        if why := _obstacle(matched, time or now, now):
            plan.left_out.append(LeftOut(str(matched.submission), why))
            continue
        sender = matched.sender or StudentMark()
        plan.hand_ins.append(
            HandIn(
                matched.submission,
                matched.people,
                sender.email or sender.student_id or sender.name,
                datetime.fromtimestamp(time, UTC) if time else None,
                days_late(time or now, matched.people[0].deadline),
            )
        )
    plan.left_out.extend(LeftOut(str(each.submission), each.why) for each in found.ambiguous)
    plan.left_out.extend(LeftOut(str(each), "not on the class list") for each in found.unmatched)
    plan.left_out.extend(LeftOut(path, "named as nobody's file") for path in download.unclaimed)
    return plan


def _obstacle(matched: Matched[StudentMark], time: float, now: float) -> str:
    bots = {each.bot for each in matched.people}
    if "" in bots:
        return "a student of it joined after the deadline, and needs an extension"
    if len(bots) > 1:
        return "the students of that team are marked by different bots"
    if time <= now:
        return ""
    if matched.submission.uploaded:
        return "its time is still to come: check --timezone"
    return "it is marked late, and by the arena's deadline cannot be so late yet"
