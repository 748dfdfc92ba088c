"""Two courses and a second term on a real arena, led by the commands of docs/organiser.md."""

import csv
import re
import shlex
import time
from datetime import UTC, datetime
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.end_to_end.running_arena import RunningArena

pytestmark = pytest.mark.long

PAGE = (Path(__file__).parents[2] / "docs" / "organiser.md").read_text("utf-8")
CLASS = """Student ID;Name;Email;Team
001;Example, Ada;ada@example.org;Team 1
002;Sample, Bo;bo@example.org;Team 1
003;Specimen, Cy;cy@example.org;Team 2
004;Dummy, Di;di@example.org;
005;Instance, Ed;ed@example.org;
"""
NEXT_CLASS = "Name,Email,Team\nFay Model,fay@example.org,Team 1\nGus Case,gus@example.org,Team 2\n"
GRADEBOOK = """Student,ID,SIS User ID,SIS Login ID,Quiz (6),Homework 1 (7)
    Points Possible,,,,5.00,30.00
"Example, Ada",501,001,ada@example.org,1.00,{}
"Sample, Bo",502,002,bo@example.org,2.00,{}
"Specimen, Cy",503,003,cy@example.org,3.00,{}
"Dummy, Di",504,004,di@example.org,4.00,{}
"Instance, Ed",505,005,ed@example.org,5.00,{}
"Model, Fay",506,006,fay@example.org,,
"""
BOT = """from sample_bots import Greedy


class {}(Greedy):
    games = ["single-pack"]  # A trial starts a sandbox for each seat of each game that it plays.
"""
SMALLER = {"standard": "short.toml", "1s": "60s"}
"""Games of one deal, and a bank that a busy machine cannot use up."""
SHORT = 'base = "{}"\nname = "short"\nmax_deals = 1\n'
EASY = """name = "{}"
game = "short.toml"
deadline = 2999-05-01 23:59 UTC
bank = 60s
max_games = 2
baselines = ["ref: ai-2030-bidding-solution 0%=5"]
"""


def follow(arena, heading):
    """Returns what the last command printed."""
    section = PAGE.partition(f"# {heading}")[2].partition("\n#")[0]
    lines = "".join(re.findall(r"(?ms)^```sh\n(.*?)^```$", section)).replace("\\\n", "")
    assert lines, heading
    lines = lines.replace("2030-05-01", "2999-05-01")  # The page's deadline will pass one day.
    for program, *words in map(shlex.split, lines.splitlines()):
        assert program == "arena"
        printed = arena.run(*(SMALLER.get(word, word) for word in words)).stdout
    return printed


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def student(arena, course, name):
    """Logged in as one who knows of the arena only by their mail."""
    logins = rows(arena.folder / f"class-{course}-logins.csv")
    [mail] = [row for row in logins if row["name"].startswith(name)]
    (home := arena.folder / name).mkdir(exist_ok=True)
    (home / "my_bot.py").write_text(BOT.format(name))
    own = {"ARENA_DATA": "", "ARENA_CONFIG": str(home / "config"), "XDG_DATA_HOME": str(home)}
    terminal = RunningArena(home, env=own)
    terminal.run(*shlex.split(mail["login"])[1:])
    terminal.submit = lambda *flags: terminal.run(*shlex.split(mail["submit"])[1:], *flags).stderr
    return terminal


def now():
    """A deadline, which has passed when it is returned."""
    second = int(time.time())
    time.sleep(max(second + 1 - time.time(), 0))
    return datetime.fromtimestamp(second, UTC).isoformat()


def column(marks, name):
    return [mark.get(name) for mark in marks]


def test_two_courses_and_a_second_term_go_from_their_lists_to_a_gradebook(tmp_path):
    arena = RunningArena(tmp_path).with_a_short_opening(("random", "counter"))
    (tmp_path / "class.csv").write_text(CLASS, "utf-16")
    (tmp_path / "gradebook.csv").write_text(GRADEBOOK.format(*[""] * 5))
    (tmp_path / "short.toml").write_text(SHORT.format("single-pack"))
    (tmp_path / "solution.py").write_text(BOT.format("Solution"))
    with arena:
        follow(arena, "1.")
        follow(arena, "2.")
        assert "14,280" in PAGE
        assert "7,140 fixtures, 2 games" in follow(arena, "Overnight")
        bo, cy, di = (student(arena, "ai-2030", name) for name in ("Bo", "Cy", "Di"))
        assert "counts for bidding in ai-2030, which is due 2999-05-0" in bo.submit("--no-wait")
        cy.submit("--no-wait")

        # The same people and teams take another course, and hand their work in to Canvas.
        arena.run("course", "create", "ml")
        arena.run("roster", "import", "class.csv", "--course", "ml")
        (tmp_path / "easy.toml").write_text(EASY.format("search"))
        arena.run("assignment", "create", "easy.toml", "--course", "ml", "--no-wait")
        with ZipFile(tmp_path / "submissions.zip", "w") as download:
            download.writestr("specimency_503_1_bot.py", BOT.format("Other"))
        arena.run("assignment", "collect", "search", "submissions.zip")
        assert "--course ai-2030" in student(arena, "ml", "Bo").run("whoami").stdout
        assert (
            "no assignment 'bidding'" in bo.run("assignment", "show", "bidding", check=False).stderr
        )
        bo.run("login", "--course", "ai-2030")

        deadline = now()
        arena.run("assignment", "set", "bidding", "--deadline", deadline, "--max-games", "2")
        arena.run("assignment", "set", "search", "--deadline", deadline)
        first = arena.json("assignment", "marks", "bidding", "--wait")
        assert column(first, "state") == ["marked"] * 3 + ["open"] * 2
        assert column(first, "sent_by") == ["Bo Sample"] * 2 + ["Cy Specimen", "", ""]
        assert "not released yet" in bo.run("assignment", "show", "bidding").stdout

        # Bo changes teams, and Di is late and then gets an extension.
        (tmp_path / "class.csv").write_text(
            CLASS.replace("bo@example.org;Team 1", "bo@example.org;Team 2")
        )
        arena.run("roster", "import", "class.csv", "--course", "ai-2030")
        assert "as 1 day late, less 10% of its mark" in di.submit()
        arena.run("assignment", "extend", "bidding", "Di Dummy", "--deadline", now())
        arena.run("assignment", "set", "bidding", "--late-days", "0")
        assert "It replays, and gives its standings: 1 fixture, 2 games" in follow(arena, "3.")
        marks = arena.json("assignment", "marks", "bidding")
        assert bo.json("assignment", "marks", "bidding") == [marks[1]]
        bo.run("replay", marks[1]["baselines"][0]["matches"][0])

        follow(arena, "4.")
        (tmp_path / "class.csv").write_text(NEXT_CLASS)
        arena.run("roster", "import", "class.csv", "--course", "ai-2031")
        (tmp_path / "easy.toml").write_text(EASY.format("bidding"))
        arena.run("assignment", "create", "easy.toml", "--course", "ai-2031", "--no-wait")
        student(arena, "ai-2031", "Gus").submit("--no-wait")
        arena.run("assignment", "set", "bidding", "--deadline", now())
        second_term = arena.json("assignment", "marks", "bidding", "--wait")
        other_course = arena.json("assignment", "marks", "search", "--wait")
        assert arena.json("assignment", "marks", "bidding", "--course", "ai-2030") == marks

        (tmp_path / "short.toml").write_text(SHORT.format("standard"))
        follow(arena, "A club")

    assert column(second_term, "points") == [0, 5]
    assert column(other_course, "points") == [0, 0, 5, 0, 0]
    assert marks[:3] == first[:3]
    assert column(marks, "state") == ["marked"] * 4 + ["missing"]
    for mark in marks[:4]:
        greedy, solution = column(mark["baselines"], "percent")
        assert column(mark["baselines"], "games") == [2, 2]
        assert mark["points"] == 20 * (greedy >= 50) + 10 * (solution >= 50) + 1.67 * (
            solution == 25
        )
    points = [f"{each:g}" for each in column(marks, "points")]
    assert (tmp_path / "gradebook-filled.csv").read_text() == GRADEBOOK.format(*points)
    assert column(rows(tmp_path / "marks.csv"), "version") == column(marks, "version")
    places = rows(tmp_path / "places.csv")
    assert column(places, "team")[:3] == ["Team 1", "Team 1", "Team 2"]
    assert places[0]["place"] == places[1]["place"] != ""
