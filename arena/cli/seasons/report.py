"""A season as several commands print it, with its tables, bracket and entries."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from arena.cli.options import command
from arena.cli.output import out, print_json, print_table, word
from arena.cli.waiting import has_ended, held_up, is_finished
from arena.wire.times import moment
from arena.words import so_many

if TYPE_CHECKING:
    from arena.v1.formats_pb2 import Group, GroupLine, Stage, Tie
    from arena.v1.seasons_pb2 import Season, Standing

_COLUMNS = (">#", "Bot", ">Points", ">Won", ">Drawn", ">Lost", ">Faults", ">Score +/-")


def print_season(season: "Season", as_json: bool) -> None:
    if as_json:
        print_json(season)
        return
    out.print(f"Season {season.name}, in league {season.league}", style="bold")
    out.print(_progress(season))
    if word(season, "rank_by") == "points":
        out.print("Points are scores above the table's mean, and not games won.")
    if season.house:
        out.print(f"Every bot is partnered by {season.house}.")
    for label, time in (("Deadline", season.deadline), ("Start", season.start)):
        if time and not season.standings:
            out.print(f"{label}: {moment(time)}")
    _print_stages(season)
    if season.standings:
        left_out = [entry for entry in season.entries if entry.left_out]
        if left_out or season.withdrawn:
            out.print()
        for entry in left_out:
            out.print(f"{entry.bot} does not play: {entry.left_out}.")
    elif season.entries:
        _print_entries(season)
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
        if delay := held_up(season):
            out.print(f"\n{delay}")
        out.print(f"\nFollow it: {command('season show --wait', season.name)}")


def _progress(season: "Season") -> str:
    state = word(season, "state").capitalize()
    games = so_many(season.games, "mirrored game" if season.mirrored else "game")
    if not season.fixtures:
        return f"{state}: it has not begun. A match has {games}."
    return (
        f"{state}: {season.played:,} of {so_many(season.fixtures, 'fixture')} played, {games} each."
    )


def _print_stages(season: "Season") -> None:
    """The places of the whole season follow, unless its one table gives them."""
    luck = {line.bot: line.luck for line in season.standings if line.HasField("luck")}
    for stage in season.stages:
        for group in stage.groups:
            _print_group(group, luck if len(season.stages) == 1 else {})
        if stage.byes:
            byes = ", ".join(f"{bye.bot} in round {bye.round}" for bye in stage.byes)
            out.print(f"\nByes: {byes}")
        if stage.bracket:
            _print_bracket(stage)
    if season.standings and (not season.stages or season.stages[-1].bracket):
        title = "Final places" if is_finished(season) else "Places so far"
        _print_lines(
            season.standings, title if season.stages else "", _luck(season.standings, luck)
        )


def _print_entries(season: "Season") -> None:
    rows = []
    for entry in season.entries:
        submitted = moment(entry.submitted) if entry.HasField("submitted") else ""
        notes = [entry.left_out] if entry.left_out else []
        if entry.deadline > season.deadline:
            notes.append(f"has until {moment(entry.deadline)}")
        rows.append((entry.bot, entry.version, submitted, "; ".join(notes)))
    out.print()
    print_table(["Bot", "Version", "Submitted", "Note"], rows)


def _print_group(group: "Group", luck: dict[str, float]) -> None:
    more = _luck(group.lines, luck)
    if any(line.tie_break for line in group.lines):
        more[">Opponents' points"] = [_points(line.tie_break) for line in group.lines]
    if any(line.mark for line in group.lines):
        more[""] = [word(line, "mark") if line.mark else "" for line in group.lines]
    _print_lines(group.lines, group.name, more)


def _luck(lines: Iterable["Standing | GroupLine"], luck: dict[str, float]) -> dict[str, list[str]]:
    return {">Luck": [f"{luck[line.bot]:+.1f}" for line in lines]} if luck else {}


def _print_lines(
    lines: Sequence["Standing | GroupLine"], title: str, more: dict[str, list[str]]
) -> None:
    out.print()
    print_table(
        [*_COLUMNS, *more],
        [
            (
                *(line.place, line.bot, _points(line.points), line.won, line.drawn, line.lost),
                *(line.faults, _score_difference(line), *rest),
            )
            for line, *rest in zip(lines, *more.values(), strict=True)
        ],
        title,
    )


def _print_bracket(stage: "Stage") -> None:
    out.print()
    print_table(
        ["Round", "Tie", "Points", "Winner", "Matches"],
        [
            ("" if at else round.name, *_tie(tie))
            for round in stage.bracket
            for at, tie in enumerate(round.ties)
        ],
        stage.name,
    )


def _tie(tie: "Tie") -> tuple[str, ...]:
    how = word(tie, "decided_by") if tie.decided_by else "play"
    sides = [f"{side.bot} ({side.seed})" if side.bot else "" for side in tie.sides]
    played = any(side.points for side in tie.sides)
    between = " to " if any(side.points < 0 for side in tie.sides) else "-"
    return (
        " v ".join(side or ("bye" if how == "bye" else "?") for side in sides),
        between.join(_points(side.points) for side in tie.sides) if played else "",
        tie.winner if how in ("play", "bye") else f"{tie.winner}, by {how}",
        ", ".join(tie.matches),
    )


def _score_difference(line: "Standing | GroupLine") -> str:
    return f"{line.exact_score_difference or line.score_difference:+.15g}"


def _points(points: float) -> str:
    return f"{points:z.2f}".rstrip("0").rstrip(".")
