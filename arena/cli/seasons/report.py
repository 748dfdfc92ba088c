"""A season as several commands print it."""

from typing import TYPE_CHECKING

from arena.cli.options import command
from arena.cli.output import out, print_message
from arena.cli.seasons.tables import print_entries, print_stages
from arena.cli.words import so_many, word
from arena.wire.times import moment

if TYPE_CHECKING:
    from arena.v1.seasons_pb2 import Season

_MOST_NAMES = 10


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
        if hitch := held_up(season):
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


def held_up(season: "Season") -> str:
    """What it waits for, if anything."""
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
