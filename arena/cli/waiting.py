"""Waiting for a season, a match, a trial, marks or copies, through any restart of the arena."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from arena.cli.output import err, progress_bar, progress_line, warn, word
from arena.errors import Unavailable

if TYPE_CHECKING:
    from arena.client import Client
    from arena.v1.assignments_pb2 import Assignment, StudentMark
    from arena.v1.exports_pb2 import CopyReport
    from arena.v1.matches_pb2 import Match
    from arena.v1.seasons_pb2 import Season
    from arena.v1.uploads_pb2 import Version

T = TypeVar("T")

PATIENCE_SECONDS = 300.0
"""How long the arena may be away at a stretch."""
_MOST_NAMES = 10
_POLL_SECONDS = 0.1
_SLOW_POLL_SECONDS = 0.5
_FIRST_TRIAL_POLL_SECONDS, _LONGEST_TRIAL_POLL_SECONDS = 0.1, 2.0
_TRIAL_NOTICE_SECONDS = 1.0
_NEARLY_OVER = 100
"""With more fixtures to go than this, a season is polled slowly, to spare its referees."""
_NOTICE_SECONDS = 3.0
"""A delay that is over sooner than this, such as bots that are still connecting, is not told."""
_AWAY = "Waiting for the arena, which is not answering."
_NO_RUNNER = "Waiting for a runner to play the uploaded bots; `arena status` says more."


def is_finished(season: "Season") -> bool:
    return word(season, "state") == "finished"


def has_ended(season: "Season") -> bool:
    return word(season, "state") in ("finished", "cancelled")


def held_up(season: "Season") -> str:
    """What it waits for, if anything."""
    if word(season, "state") == "paused":
        return "Waiting for the season to be resumed."
    if season.held_up_by:
        return f"It cannot begin yet: {season.held_up_by}."
    if season.needs_runner:
        return _NO_RUNNER
    if not season.absent:
        return ""
    names = ", ".join(season.absent[:_MOST_NAMES])
    more = len(season.absent) - _MOST_NAMES
    return f"Waiting for {names}{f' and {more:,} more' if more > 0 else ''} to connect."


def wait_for_season(client: "Client", name: str, *, patience: float = PATIENCE_SECONDS) -> "Season":
    from rich.progress import TimeElapsedColumn

    answers, delays = _answers(partial(client.season, name), patience), _DelayNotices()
    with progress_bar(TimeElapsedColumn()) as progress:
        bar = progress.add_task(name, total=None)
        while not ((season := next(answers)) and has_ended(season)):
            pause = _POLL_SECONDS
            if season is None:
                delays.note(_AWAY)
            else:
                progress.update(bar, completed=season.played, total=season.fixtures)
                delays.note(held_up(season))
                if not season.fixtures or season.fixtures - season.played > _NEARLY_OVER:
                    pause = _SLOW_POLL_SECONDS
            time.sleep(pause)
    return season


def wait_for_match(client: "Client", id: str) -> "Match":
    answers = _answers(partial(client.match, id), PATIENCE_SECONDS)
    while (match := next(answers)) is None or word(match, "state") in ("waiting", "playing"):
        time.sleep(_POLL_SECONDS)
    return match


def wait_for_trial(client: "Client", version: "Version") -> "Version":
    """The version once its trial is over. The arena or its runners may be away for a while."""
    from rich.progress import SpinnerColumn, TimeElapsedColumn

    began = heard = time.monotonic()
    pause, told = _FIRST_TRIAL_POLL_SECONDS, ""
    with progress_line(SpinnerColumn("line"), TimeElapsedColumn()) as progress:
        line = progress.add_task("")
        while word(version, "state") in ("waiting", "playing"):
            time.sleep(pause)
            pause = min(pause * 1.2, _LONGEST_TRIAL_POLL_SECONDS)  # A whole class may be waiting.
            try:
                version = client.version(version.bot, version.hash)
                problem = client.runtime().problem
            except Unavailable as error:
                problem = str(error)
            now = time.monotonic()
            news = problem or (version.waiting_for and f"Waiting for {version.waiting_for}")
            progress.update(line, description=news)
            if (
                news not in ("", told)
                and not err.is_terminal
                and now > began + _TRIAL_NOTICE_SECONDS
            ):
                err.print(news)
                told = news
            if not problem:
                heard = now
            elif now - heard > PATIENCE_SECONDS:
                raise Unavailable(f"the upload is kept, but its trial is held up: {problem}")
    return version


def wait_for_marks(client: "Client", name: str, course: str) -> "list[StudentMark]":
    """Until marking has begun, and is over for all who have no time left."""
    from rich.progress import TimeElapsedColumn

    def ask() -> "tuple[Assignment, list[StudentMark], str]":
        assignment, marks = client.assignment(name, course), client.marks(name, course)
        return assignment, marks, client.runtime().problem

    answers, delays = _answers(ask, PATIENCE_SECONDS), _DelayNotices()
    with progress_bar(TimeElapsedColumn()) as progress:
        bar = progress.add_task(name, total=None)
        while True:
            asked = time.monotonic()
            if (answer := next(answers)) is None:
                delays.note(_AWAY)
            else:
                assignment, marks, problem = answer
                busy = sum(word(mark, "state") in ("on trial", "playing") for mark in marks)
                if assignment.begun and not busy:
                    return marks
                if not assignment.begun:
                    delays.note("Waiting for the deadline, and for marking to begin.")
                else:
                    progress.update(bar, completed=len(marks) - busy, total=len(marks))
                    delay = assignment.held_up_by or problem
                    delays.note(delay and f"Marking is held up: {delay}.")
            # A large class's marks take a while to work out, and the games need the machine more.
            time.sleep(min(max(_SLOW_POLL_SECONDS, 10 * (time.monotonic() - asked)), 10))


def wait_for_copies(client: "Client", name: str, course: str) -> "CopyReport":
    from rich.progress import TimeElapsedColumn

    answers = _answers(partial(client.copies, name, course=course), PATIENCE_SECONDS)
    with progress_line(TimeElapsedColumn()) as progress:
        line, delays = progress.add_task("", total=None), _DelayNotices()
        while (report := next(answers)) is None or report.waiting:
            if report is None:
                delays.note(_AWAY)
            else:
                progress.update(line, description=f"{report.waiting:,} to examine")
                delays.note(_NO_RUNNER if report.needs_runner else "")
            # Each report compares all with all, so a large class is asked less often.
            time.sleep(_SLOW_POLL_SECONDS * (1 + (report.compared // 50 if report else 0)))
    return report


def _answers(ask: Callable[[], T], patience: float) -> Iterator[T | None]:
    """Ask again for each item. It is None while the arena is away, for up to `patience` seconds."""
    heard = time.monotonic()
    while True:
        try:
            answer: T | None = ask()
            heard = time.monotonic()
        except Unavailable:
            if time.monotonic() - heard > patience:
                raise
            answer = None
        yield answer


class _DelayNotices:
    """Tells each thing that holds up a wait once, and only if it lasts."""

    def __init__(self) -> None:
        self._delay = ""
        self._due: float | None = None

    def note(self, delay: str) -> None:
        now = time.monotonic()
        if delay != self._delay:
            self._delay, self._due = delay, now + _NOTICE_SECONDS
        if delay and self._due is not None and now >= self._due:
            warn(delay)
            self._due = None
