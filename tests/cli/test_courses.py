"""`arena course`, `team` and `assignment`, with trials whose verdicts the tests choose."""

import csv
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from zipfile import ZipFile

import pytest

from arena.files.roster_logins import LoginRow, LoginsFile
from tests.files.uploads.samples import BOT
from tests.referee.pretend_runner import PretendRunner
from tests.waiting import eventually

CLASS = "Name,Email\nAda Example,ada@example.org\nBo Sample,bo@example.org\n"
LATER = "2999-05-01 23:59 UTC"
NUMBERS = count(1)


@pytest.fixture
def course(terminal, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("class.csv").write_text(CLASS)
    terminal.text("course", "create", name := f"course-{next(NUMBERS)}", "--team-size", 2)
    terminal.text("roster", "import", "class.csv", "--course", name)
    return name


@pytest.fixture
def tokens(course):
    with Path(f"class-{course}-logins.csv").open(encoding="utf-8-sig") as file:
        return [row["token"] for row in csv.DictReader(file)]


@pytest.fixture
def runner(service):
    with PretendRunner(service.redis.url) as running:
        yield running
        running.judge()


@pytest.fixture
def assign(terminal, course, runner):
    """Returns a name that means it alone."""

    def create(*flags, deadline=LATER, baseline="greedy 50%=10"):
        words = ("work", "--course", course, "--deadline", deadline, "--baseline", baseline)
        terminal.text("assignment", "create", *words, "--no-wait", *flags)
        return f"{course}-work"

    return create


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days)).isoformat(timespec="seconds")


def test_students_form_a_team_by_its_code_until_the_course_is_regrouped(terminal, course, tokens):
    ada, bo = tokens
    code = terminal.text("team", "show", token=ada).split()[-1]
    assert "Ada Example, Bo Sample" in terminal.text("team", "join", code, token=bo)
    assert terminal.json("course", "list")[-1]["teams"] == 1
    assert terminal.json("course", "regroup", course, "--yes")["teams"] == 2
    terminal.text("course", "set", course, "--team-size", 1)
    assert "the staff make the teams" in terminal.refusal("team", "leave", token=bo)


def test_an_assistant_needs_no_course_flag_and_is_named_in_the_log(terminal, course):
    token = terminal.json("course", "add-assistant", course, "Helper")["token"]
    me = terminal.json("whoami", token=token)
    assert (me["role"], me["name"], me["course"]) == ("assistant", "Helper", course)
    terminal.text("roster", "drop", "bo@example.org", token=token)
    assert "dropped" in terminal.text("roster", "list", token=token)
    assert f"Helper ({course})" in terminal.text("owner", "actions", "--last", 1)
    terminal.text("roster", "import", "class.csv", token=token)
    assert Path(f"class-{course}-logins-2.csv").exists()
    terminal.text("course", "remove-assistant", course, "Helper")
    assert "revoked" in terminal.refusal("whoami", token=token)


def test_a_closed_course_takes_nobody_until_it_is_reopened_and_erasing_empties_it(terminal, course):
    again = ("roster", "import", "class.csv", "--course", course)
    terminal.text("course", "close", course)
    assert "is closed" in terminal.refusal(*again)
    terminal.text("course", "reopen", course)
    terminal.text(*again)
    assert terminal.json("league", "create", course, "--course", course)["course"] == course
    terminal.text("token", "rotate", "--person", "Ada Example", "--course", course)
    terminal.text("roster", "erase", "Ada Example", "--course", course, "--yes")
    assert terminal.json("course", "erase", course, "--yes")["people"] == 1


def test_a_forgotten_course_is_pointed_out(terminal, course):
    assert course in terminal.text("roster", "list")
    assert "With no --course" in terminal.run("roster", "import", "class.csv", "--dry-run")[2]
    words = ("work", "--deadline", LATER, "--baseline", "greedy 1%=1")
    assert "give --course" in terminal.refusal("assignment", "create", *words)
    assert terminal.run("course", "erase", "", "--yes")[0] == 2


def test_an_unfinished_import_is_not_taken_up_by_another_course(terminal, course):
    LoginsFile(Path("all.csv")).prepare([LoginRow(*"abcdefghi", course="other")])
    words = ("roster", "import", "class.csv", "--course", course, "--logins", "all.csv")
    assert "another course" in terminal.refusal(*words)


def test_a_baseline_that_is_no_bot_leaves_no_assignment(terminal, course, runner):
    words = ("work", "--course", course, "--deadline", LATER, "--baseline")
    assert "no file" in terminal.refusal("assignment", "create", *words, "lost.py 1%=1")
    assert "'class'" in terminal.refusal("assignment", "create", *words, "class.csv 1%=1")
    assert terminal.json("assignment", "list", "--course", course) == []


def test_a_baseline_that_fails_its_trial_is_told_at_once(terminal, course, runner):
    Path("ref.py").write_bytes(BOT)
    words = ("work", "--course", course, "--deadline", LATER, "--baseline", "ref.py 1%=1")
    with ThreadPoolExecutor(1) as thread:
        thread.submit(eventually, lambda: runner.judge("it broke", "line 3"), seconds=20)
        status, out, err = terminal.run("assignment", "create", *words)
    assert (status, "line 3" in out, "failed its trial: it broke" in err) == (1, True, True)


def test_set_changes_the_clock_and_the_marking_but_not_the_game(terminal, assign):
    work = assign(baseline="easy: greedy 50%=10")
    Path("work.toml").write_text(f'name = "{work}"\nbank = 7s\nbaselines = "easy scale 0%=0 9%=4"')
    assert terminal.json("assignment", "set", "work.toml", "--no-wait")["out_of"] == 4
    assert "a bank of 7s" in terminal.text("assignment", "show", work)
    Path("work.toml").write_text(f'name = "{work}"\ngame = "standard"')
    assert "cannot change" in terminal.refusal("assignment", "set", "work.toml")
    assert "mixed seating" in terminal.refusal("league", "set", work, "--seating", "mixed")


@pytest.mark.long
def test_an_extension_can_be_taken_back_and_a_student_is_told_what_counts(terminal, assign, tokens):
    work = assign(deadline=days_ago(1.5))
    Path("bot.py").write_bytes(BOT)

    def told(days):
        terminal.text("assignment", "extend", work, "ada@example.org", "--days", days)
        return terminal.run("bot", "submit", "bot.py", "--no-wait", token=tokens[0])[2]

    assert "If it passes, it counts for work" in told(2)
    assert "Too late for work" in told(0)
    assert "Ada Example" in terminal.text("bot", "versions", token=tokens[0])


def test_collecting_is_safe_to_repeat_and_names_what_it_leaves_out(terminal, assign, runner):
    work = assign("--late-days", 2, deadline=days_ago(1.5))
    with ZipFile("all.zip", "w") as download:
        download.writestr("exampleada_LATE_501_1_bot.py", BOT)
        download.writestr("samplebo_502_2_report.pdf", "%PDF")
        download.writestr("strangercy_503_3_bot.py", BOT)

    def collect(*flags):
        report = terminal.json("assignment", "collect", work, "all.zip", *flags)
        assert [each["what"] for each in report["left_out"]] == [
            "strangercy (503)",
            "samplebo (502)",
        ]
        runner.judge()
        return [(each["new"], each["days_late"]) for each in report["taken"]]

    assert collect("--dry-run") + collect() + collect() == [(True, 1), (True, 1), (False, 1)]
    ada, _ = terminal.json("assignment", "marks", work)
    Path("early.py").write_bytes(BOT)
    assert (ada["days_late"], ada["sent_by"]) == (1, "Ada Example")
    terminal.text(
        "bot", "submit", "early.py", "--name", ada["bot"], "--no-wait", "--handed-in", days_ago(3)
    )
    runner.judge()
    assert terminal.json("assignment", "marks", work)[0]["days_late"] == 0


def test_filling_gives_0_for_nothing_and_no_grade_to_the_withdrawn(terminal, assign, tokens):
    work = assign(deadline=days_ago(1))
    terminal.text("assignment", "withdraw", work, "Bo Sample", "--reason", "copied")
    Path("book.csv").write_text(
        book := "Email,work\nada@example.org,{}\nbo@example.org,3\ncy@example.org,\n"
    )
    report = terminal.json("assignment", "fill", work, "book.csv")
    assert Path("book-filled.csv").read_text() == book.format(0)
    assert report["unmarked"] == ["Bo Sample (bo@example.org): withdrawn"]
    assert report["unmatched_rows"] == ["row 4, cy@example.org: not on the class list"]
    assert "already there" in terminal.refusal(
        "assignment", "fill", work, "book.csv", "-o", "class.csv"
    )
    assert "only the organiser" in terminal.refusal(
        "assignment", "fill", work, "book.csv", token=tokens[0]
    )
    assert "withdrawn: copied" in terminal.text("assignment", "show", work, token=tokens[1])

    _, bo = terminal.json("assignment", "marks", work)
    terminal.text(
        "roster",
        "correct",
        "Ada Example",
        "--at",
        work,
        "--bot",
        bo["bot"],
        "--course",
        work.removesuffix("-work"),
    )
    assert terminal.json("assignment", "marks", work)[0]["state"] == "withdrawn"
