from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from arena.errors import InvalidInput
from arena.files.assignment_file import assignment_arguments, parse_assignment, read_assignment_file
from arena.files.baseline_notation import read_baseline
from arena.league.marking import Scheme, Step

STEPS = (Step(40, 7.5), Step(50, 20))


@pytest.mark.parametrize(
    ("text", "name", "source", "scale"),
    [
        ("greedy 40%=7.5 50%=20", "greedy", "greedy", False),
        (" greedy:  50 % = 20,40%: 7.5 ", "greedy", "greedy", False),
        ("greedy: Scale 40％＝7.5;\xa050%=20", "greedy", "greedy", True),
        ("hard: my work/solution.py scale 40%=7.5 50%=20", "hard", "my work/solution.py", True),
        (r"C:\work\ref.zip 40%=7.5 50%=20", "ref", r"C:\work\ref.zip", False),
        ("Team 1 40%=7.5 50%=20", "Team 1", "Team 1", False),
    ],
)
def test_a_baseline_is_a_name_a_bot_and_its_steps(text, name, source, scale):
    assert read_baseline(text) == (name, source, Scheme(STEPS, scale), None)


@pytest.mark.parametrize(
    "text",
    ["greedy", "40%=10", "greedy 40=10", "greedy 42,5%=10", "greedy 40%=7,5 50%=9", "a " * 900],
)
def test_a_baseline_that_could_be_misread_is_refused_with_an_example(text):
    with pytest.raises(InvalidInput, match="write it as"):
        read_baseline(text)


def test_a_file_names_other_files_from_its_own_folder_and_a_sample_comes_first(tmp_path):
    for folder in ("greedy", "ours"):
        (tmp_path / folder).mkdir()
    lines = [f'"{each} 1%=1"' for each in ("greedy", "ours", "lost.py", "uploaded")]
    (tmp_path / "a.toml").write_text(f'game = "rules.toml"\nbaselines = [{", ".join(lines)}]')
    settings = read_assignment_file(tmp_path / "a.toml")
    assert Path(settings["game"]) == tmp_path / "rules.toml"
    assert [(each.source, each.file) for each in settings["baselines"]] == [
        ("greedy", None),
        ("", tmp_path / "ours"),
        ("", tmp_path / "lost.py"),
        ("uploaded", None),
    ]


def test_times_and_percentages_need_no_quotes():
    text = """[assignment]
        name = "work"
        Deadline = 2030-05-01 23:59  # a Wednesday
        time-zone = Europe/Paris
        move-time = 30ms
        bank = 1.5
        late_penalty = 12.5%
        matchmaking = false
        final = "Round robin"
    """
    assert assignment_arguments(parse_assignment(text)) == {
        "name": "work",
        "deadline": datetime(2030, 5, 1, 23, 59, tzinfo=ZoneInfo("Europe/Paris")),
        "move_time": 0.03,
        "bank": 1.5,
        "late_penalty": 12.5,
        "matchmaking": False,
        "final": "round_robin",
    }


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('baseline = "greedy 1%=1"', "did you mean 'baselines'"),
        ("baselines = []", "baselines: it is empty"),
        ('baselines = ["greedy 40%=20 50%=10"]', "no fewer points"),
        ("late_penalty = 0.1", "write 10% or 0.1%"),
        ("late_days = -1", "0 or more"),
        ("deadline = 2030-05-01 23:59", "no time zone"),
    ],
)
def test_a_mistake_names_its_setting(line, cause):
    with pytest.raises(InvalidInput, match=cause):
        assignment_arguments(parse_assignment(f'name = "work"\n{line}'))
