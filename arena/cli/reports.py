"""Seasons and ladders as several commands print them, and the wait for a season's end."""

import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from arena.cli.options import command
from arena.cli.output import err, out, print_json
from arena.cli.season_tables import print_entries, print_stages
from arena.errors import Unavailable
from arena.wire.times import moment

if TYPE_CHECKING:
    from google.protobuf.message import Message

    from arena.client import Client
    from arena.v1.seasons_pb2 import Season

_POLL_SECONDS = 0.1
_SLOW_POLL_SECONDS = 0.5
_NEARLY_OVER = 100
"""With more fixtures to go than this, a referee has better things to do than to be asked."""
_NOTICE_SECONDS = 3.0
"""A hitch that is over sooner than this, such as bots that are still connecting, is not told."""
_MOST_NAMES = 10


def print_message(message: "Message") -> None:
    from arena.wire.plain import plain

    print_json(plain(message))


def print_messages(messages: Iterable["Message"]) -> None:
    from arena.wire.plain import plain

    print_json([plain(message) for message in messages])


def word(message: "Message", field: str) -> str:
    """The value of an enum as people say it, such as `set aside`."""
    from arena.wire.choices import words_of

    enum: Any = message.DESCRIPTOR.fields_by_name[field].enum_type
    return words_of(enum).get(getattr(message, field), "unspecified").replace("_", " ")


def so_many(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def is_finished(season: "Season") -> bool:
    from arena.v1.seasons_pb2 import SEASON_STATE_FINISHED

    return season.state == SEASON_STATE_FINISHED


def has_ended(season: "Season") -> bool:
    return is_finished(season) or word(season, "state") == "cancelled"


def print_season(season: "Season", as_json: bool) -> None:
    if as_json:
        print_message(season)
        return
    out.print(f"Season {season.name}, in league {season.league}", style="bold")
    out.print(_progress(season))
    if season.house:
        out.print(f"Every bot is partnered by {season.house}.")
    for label, field in (("Deadline", "deadline"), ("Start", "start")):
        if not season.standings and getattr(season, field):
            out.print(f"{label}: {moment(getattr(season, field))}")
    print_stages(season, final=is_finished(season))
    if season.standings and (season.withdrawn or any(each.left_out for each in season.entries)):
        out.print()
    print_entries(season)
    for each in season.withdrawn:
        out.print(f"{each.bot} was withdrawn: {each.reason}")
    for number, what in ((season.set_aside, "set aside"), (season.voided, "voided")):
        if number:
            out.print(
                f"\n{so_many(number, 'fixture')} {what}, counting for nobody. "
                f"See which: {command('match list', season.name)}"
            )
    if word(season, "state") == "paused":
        out.print(f"\nResume it: {command('season resume', season.name)}")
    elif not has_ended(season):
        if hitch := _waiting_for(season):
            out.print(f"\n{hitch}")
        out.print(f"\nFollow it: {command('season show --wait', season.name)}")


def _progress(season: "Season") -> str:
    state = word(season, "state").capitalize()
    games = so_many(season.games, "mirrored game" if season.mirrored else "game")
    if not season.fixtures:
        return f"{state}: it has not begun. A match has {games}."
    return (
        f"{state}: {season.played:,} of {so_many(season.fixtures, 'fixture')} played, {games} each."
    )


def wait_for_season(client: "Client", name: str, *, patience: float = 300.0) -> "Season":
    """The season, once it has ended. The service may be away for `patience` seconds on end."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    progress = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        console=err,
        transient=True,
        redirect_stdout=False,
        disable=not err.is_terminal,
    )
    bar = progress.add_task(name, total=None)
    hitches = _Hitches()
    heard = time.monotonic()
    with progress:
        while True:
            rest = _POLL_SECONDS
            try:
                season = client.season(name)
            except Unavailable:
                if time.monotonic() - heard > patience:
                    raise
                hitches.note("Waiting for the arena, which is not answering.")
            else:
                if has_ended(season):
                    return season
                heard = time.monotonic()
                progress.update(bar, completed=season.played, total=season.fixtures)
                hitches.note(_waiting_for(season))
                if not season.fixtures or season.fixtures - season.played > _NEARLY_OVER:
                    rest = _SLOW_POLL_SECONDS
            time.sleep(rest)


class _Hitches:
    """Tells each thing that holds up a wait once, and only if it lasts."""

    def __init__(self) -> None:
        self._hitch = ""
        self._due: float | None = None

    def note(self, hitch: str) -> None:
        now = time.monotonic()
        if hitch != self._hitch:
            self._hitch, self._due = hitch, now + _NOTICE_SECONDS
        if hitch and self._due is not None and now >= self._due:
            err.print(hitch, style="yellow")
            self._due = None


def _waiting_for(season: "Season") -> str:
    if word(season, "state") == "paused":
        return "Waiting for the season to be resumed."
    if season.held_up_by:
        return f"It cannot begin yet: {season.held_up_by}."
    if season.needs_runner:
        return "Waiting for a runner to play the uploaded bots; `arena status` says more."
    if not season.absent:
        return ""
    names = ", ".join(season.absent[:_MOST_NAMES])
    more = len(season.absent) - _MOST_NAMES
    return f"Waiting for {names}{f' and {more:,} more' if more > 0 else ''} to connect."
