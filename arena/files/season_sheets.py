"""A season's standings and grades as rows, for a spreadsheet or for JSON."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from arena.files.saving import FileKind
from arena.files.spreadsheet import Row, rows_csv
from arena.v1.exports_pb2 import GetResultsResponse, Grade
from arena.wire.plain import plain
from arena.wire.times import moment

_POINTS = ("points", "won", "drawn", "lost", "faults", "score_difference")
_RATING = ("elo", "elo_low", "elo_high", "elo_group")
_RATED_POINTS = ("rated_points", "rated_points_low", "rated_points_high")
PERSON_COLUMNS = ("student_id", "name", "email", "section", "team")
_SCORES = ("score", "games", "percent")


class Sheet(NamedTuple):
    kind: str
    season: Row
    """Its name, its state, and how far it has come."""
    columns: Sequence[str]
    rows: list[Row]

    @property
    def standing(self) -> str:
        """How far the season has come, in words."""
        if self.season["state"] == "finished":
            return "finished"
        return "UNFINISHED ({state}: {played} of {fixtures} played)".format(**self.season)

    @property
    def file_kind(self) -> FileKind:
        first = '","'.join(self.columns[:5])
        start = rf'"{first}"|\{{\s*"kind": "{self.kind}"'
        return FileKind(f"an export of {self.kind}", start.encode())

    def as_json(self) -> Row:
        return {"kind": self.kind, **self.season, self.kind: self.rows}

    def as_csv(self) -> bytes:
        """Every row says whether the season has finished, since rows get copied about."""
        mark = {"season": self.season["season"], "season_state": self.standing}
        rows = [row | _flat(row.get("baselines", ())) | mark for row in self.rows]
        return rows_csv([*self.columns, *mark], rows)


def standings_sheet(results: GetResultsResponse) -> Sheet:
    columns = ["place", "bot", "group", *_figures(results), "note"]
    withdrawn = {each.bot: f"withdrawn: {each.reason}" for each in results.season.withdrawn}
    rows = [
        {column: line.get(column) for column in columns}
        | {"note": withdrawn.get(bot, line["mark"])}
        for bot, line in _lines(results).items()
    ]
    return Sheet("standings", _summary(results), columns, rows)


def grades_sheet(results: GetResultsResponse, grades: Sequence[Grade]) -> Sheet:
    lines = _placed_among(_lines(results), grades)
    rows: list[Row] = []
    standing = ["place", "group", *_figures(results)]
    for grade in grades:
        line = lines.get(grade.bot, {})
        rows.append(
            {column: getattr(grade, column) for column in (*PERSON_COLUMNS, "bot")}
            | {"version": " ".join(grade.versions)}
            | {"submitted": moment(grade.submitted) if grade.HasField("submitted") else None}
            | {"note": grade.note}
            | {column: line.get(column) for column in standing}
            | {"voided": grade.voided, "set_aside": grade.set_aside, "baselines": _scores(grade)}
        )
    work = ("bot", "version", "submitted", "note")
    columns = [*PERSON_COLUMNS, *work, *standing, "voided", "set_aside"]
    columns += _flat(rows[0]["baselines"] if rows else ())
    return Sheet("grades", _summary(results), columns, rows)


def _summary(results: GetResultsResponse) -> Row:
    season = plain(results.season)
    counts = ("league", "state", "fixtures", "played", "voided", "set_aside")
    return {"season": season["name"]} | {name: season[name] for name in counts}


def _figures(results: GetResultsResponse) -> list[str]:
    lucky = any(line.HasField("luck") for line in results.season.standings)
    scored = any(rung.HasField("points") for rung in results.ratings)
    return [*_POINTS, *["luck"] * lucky, *_RATED_POINTS * scored, *_RATING]


def _lines(results: GetResultsResponse) -> dict[str, Row]:
    """By bot, best first."""
    lines = {line.bot: plain(line) | {"mark": ""} for line in results.season.standings}
    for row in lines.values():
        row["score_difference"] = row.get("exact_score_difference", row["score_difference"])
    for group in (group for stage in results.season.stages for group in stage.groups):
        for line in group.lines:
            lines[line.bot] |= {"group": group.name, "mark": plain(line).get("mark", "")}
    for rung in (rung for rung in results.ratings if rung.bot in lines):
        ends = round(rung.elo - rung.error, 1), round(rung.elo + rung.error, 1)
        lines[rung.bot].update(zip(_RATING, (rung.elo, *ends, rung.group), strict=True))
        if rung.HasField("points"):
            figures = (round(rung.points + side * rung.points_error, 6) for side in (0, -1, 1))
            lines[rung.bot].update(zip(_RATED_POINTS, figures, strict=True))
    return lines


def _placed_among(lines: dict[str, Row], grades: Sequence[Grade]) -> dict[str, Row]:
    """A baseline takes no place from a student, nor does any other bot that is not graded."""
    baselines = {each.baseline for grade in grades for each in grade.baselines}
    graded = ({grade.bot for grade in grades} - baselines) & lines.keys()
    places = sorted(lines[bot]["place"] for bot in graded)
    return {
        bot: line | {"place": bisect_left(places, line["place"]) + 1 if bot in graded else None}
        for bot, line in lines.items()
    }


def _scores(grade: Grade) -> list[Row]:
    return [
        plain(each) | {"percent": round(100 * each.score / each.games, 1) if each.games else None}
        for each in grade.baselines
    ]


def _flat(scores: Iterable[Row]) -> Row:
    return {f"{name} vs {each['baseline']}": each[name] for each in scores for name in _SCORES}
