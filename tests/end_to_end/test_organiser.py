"""Takes a small class through docs/organiser.md, by the page's own commands."""

import csv
import re
import shlex
import time
from datetime import UTC, datetime
from math import ceil
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.end_to_end.running_arena import RunningArena
from tests.waiting import eventually

pytestmark = pytest.mark.long

PAGE = (Path(__file__).parents[2] / "docs" / "organiser.md").read_text("utf-8")
CLASS = """Student ID;Name;Email;Section;Team
001;Example, Ada;ada@example.org;A;Red
002;Sample, Bo;bo@example.org;B;Red
003;Specimen, Cy;cy@example.org;A;
004;Dummy, Di;di@example.org;B;
"""
MEEK = """from arena.sdk import Bot


class Meek(Bot):
    def move(self, view):
        return view.legal[0]
"""
SMALLER = {"standard": "short.toml", "40": "2", "1s": "60s"}
"""Games of one deal, few of them, and a bank that a busy machine cannot use up."""
SHORT = 'base = "{}"\nname = "short"\nmax_deals = 1\n'


def for_one_game(source):
    """A trial starts a sandbox for each seat of each game that a bot plays."""
    return source.replace("):\n", '):\n    games = ["single-pack"]\n', 1)


def blocks(heading, language="sh"):
    section = PAGE.partition(f"# {heading}")[2].partition("\n#")[0]
    found = re.findall(rf"^```{language}\n(.*?)^```$", section, re.MULTILINE | re.DOTALL)
    assert found, heading
    return "".join(found)


def follow(arena, heading, when=""):
    """Returns what the last command printed."""
    for line in blocks(heading).replace("\\\n", "").splitlines():
        program, *words = shlex.split(re.sub(r'"2030-[^"]+"', f'"{when}"', line))
        assert program == "arena"
        printed = arena.run(*(SMALLER.get(word, word) for word in words)).stdout
    return printed


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def hand_in(arena, mail, source):
    """As a student does, who knows of the arena only by their mail."""
    home = arena.folder / mail["student_id"]
    home.mkdir()
    (home / "my_bot.py").write_text(source)
    own = {"ARENA_DATA": "", "ARENA_CONFIG": str(home / "config"), "XDG_DATA_HOME": str(home)}
    student = RunningArena(home, env=own)
    for column in ("login", "submit"):
        student.run(*shlex.split(mail[column])[1:])


def test_the_guide_takes_a_class_from_its_list_to_its_grades(tmp_path):
    arena = RunningArena(tmp_path).with_a_short_opening(("random", "counter"))
    source = for_one_game(blocks("3.", "python"))
    (tmp_path / "class.csv").write_text(CLASS, "utf-16")
    (tmp_path / "short.toml").write_text(SHORT.format("single-pack"))
    (tmp_path / "baseline.py").write_text(source)
    with arena, arena.client() as client:
        follow(arena, "1.")
        client.update_league("course", matchmaking=False)  # Practice would only take time.
        follow(arena, "2.")
        _, bo, cy, _ = rows(tmp_path / "class-logins.csv")
        work = (bo, source.replace("Baseline", "Ours")), (cy, for_one_game(MEEK))
        for mail, code in work:
            hand_in(arena, mail, code)
        follow(arena, "3.")
        deadline = datetime.fromtimestamp(ceil(time.time()), UTC)
        follow(arena, "4.", deadline.isoformat())
        eventually(
            lambda: time.time() > deadline.timestamp() + 1, "the end of the deadline's second"
        )
        client.submit(tmp_path / "baseline.py", cy["bot"])
        frozen = {mail["bot"]: client.versions(mail["bot"])[0].label for mail in (bo, cy)}
        verdict = follow(arena, "5.")
        final = {line.bot: line for line in client.season("final").standings}
        graded = {line.bot: line for line in client.season("graded").standings}
        (tmp_path / "short.toml").write_text(SHORT.format("standard"))
        follow(arena, "A club")

    places, grades = rows(tmp_path / "places.csv"), rows(tmp_path / "grades.csv")
    assert [(row["student_id"], row["name"], row["team"], row["note"]) for row in grades] == [
        ("001", "Ada Example", "Red", ""),
        ("002", "Bo Sample", "Red", ""),
        ("003", "Cy Specimen", "", ""),
        ("004", "Di Dummy", "", "nothing was submitted"),
    ]
    for placed, row in zip(places[:3], grades, strict=False):
        assert int(placed["place"]) == final[row["bot"]].place
        assert float(row["percent vs baseline"]) == 50 * graded[row["bot"]].points
        assert (row["version"], row["season_state"]) == (frozen[row["bot"]], "finished")
        assert datetime.fromisoformat(row["submitted"]) <= deadline
    with ZipFile(tmp_path / "sources.zip") as sources:
        for mail, code in work:
            folder = f"sources/{mail['bot']}-{frozen[mail['bot']]}"
            assert sources.read(f"{folder}/my_bot.py").decode() == code
    assert "It replays, and gives its standings: 3 fixtures, 6 games, 6 deals." in verdict
