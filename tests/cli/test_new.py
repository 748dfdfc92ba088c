import json
import os
import shlex
import subprocess
import sys
from functools import partial
from pathlib import Path, PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.errors import InvalidInput
from arena.files.starter import write_starter
from arena.local import play
from arena.sdk import load_bot

AWKWARD_NAMES = [
    "ada",
    "Deep Meld 2",
    "Шулер",
    "棋手",
    "हिन्दी",
    "🂡🂡",
    "ﷺ" * 40,
    "𠀀" * 40,
    "class",
    "random",
    "arena",
    "test",
    "conftest",
    "__init__",
    "7up",
    "CON",
    "nul.txt",
    "COM¹",
    "ends with a dot.",
    "-rf",
    "~",
    "C:ada",
    'a<b>c|d?e*"f',
    '"""; exit(3) #',
    "coding: utf-16",
    "$bot_file `id` {0} [red]",
]


@pytest.fixture
def new(offline):
    return partial(offline.run, "new")


def python(*args, cwd):
    # An author has pytest alone, without this project's plug-ins.
    env = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run([sys.executable, *args], cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "chosen", "summary"), [("random", "", "8 passed in"), ("test", "single", "1 passed,")]
)
def test_the_new_bots_own_test_passes(name, chosen, summary, tmp_path):
    # `python -m` puts the folder first on the path, where a random.py would break pytest itself.
    assert summary in python("-m", "pytest", "-k", chosen, cwd=write_starter(name, tmp_path).folder)


@pytest.mark.long
def test_its_test_fails_once_the_bot_makes_faults(tmp_path):
    starter = write_starter("ada", tmp_path)
    starter.bot.write_text(starter.bot.read_text().replace("return Move.PASS", "return 1 / 0"))
    with pytest.raises(AssertionError, match="ZeroDivisionError"):
        python("-m", "pytest", "-x", cwd=starter.folder)


def test_the_new_files_keep_to_the_projects_style(tmp_path):
    folder = write_starter("ada", tmp_path).folder
    root = Path(__file__).parents[2]
    for check in (("check",), ("format", "--check")):
        python("-m", "ruff", *check, "--config", "pyproject.toml", folder, cwd=root)


@pytest.mark.long
@pytest.mark.parametrize("name", AWKWARD_NAMES)
def test_any_name_gives_a_bot_that_plays_and_commands_that_can_be_pasted(name, new, tmp_path):
    status, out, err = new("--", name)
    assert (status, err) == (0, "")
    steps = [shlex.split(line, comments=True) for line in out.splitlines()[2:]]
    (cd, folder), (*arena_play, file, opponent) = steps[:2]
    assert (cd, arena_play) == ("cd", ["arena", "play"])
    assert list(tmp_path.iterdir()) == [tmp_path / folder]
    played = play(load_bot(str(Path(folder, file))), opponent, games=1, seed=1)
    assert played.faults == {"MyBot": 0, "random": 0}


@given(st.text(max_size=40) | st.sampled_from(AWKWARD_NAMES))
def test_the_files_names_mean_nothing_to_a_shell_or_to_windows(tmp_path_factory, name):
    parent = tmp_path_factory.mktemp("new")
    try:
        starter = write_starter(name, parent)
    except InvalidInput:
        assert not any(parent.iterdir())
        return
    assert starter.folder.parent == parent
    for path in (starter.folder, starter.bot, starter.test):
        assert not PureWindowsPath(path.name).is_reserved()
        assert not path.name.startswith(("-", "."))
        assert not set(path.name) & set(" '\"`$&;|<>()[]{}*?!#~%^:\\‘’")
    compile(starter.test.read_bytes(), "test", "exec")


@pytest.mark.parametrize(
    ("name", "folder", "bot"),
    [
        ("Deep Meld", "Deep_Meld", "deep_meld_bot.py"),
        ("my-bot", "my-bot", "my_bot.py"),
        ("my_bot.py", "my_bot", "my_bot.py"),
        ("con", "con_bot", "con_bot.py"),
    ],
)
def test_the_files_are_named_after_the_bot(name, folder, bot, new):
    paths = json.loads(new(name, "--json")[1])
    test = f"{folder}/test_{bot}"
    assert paths == {"folder": folder, "bot": f"{folder}/{bot}", "test": test}
    assert set(Path(folder).iterdir()) == {Path(paths["bot"]), Path(test)}


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        *((path, "is a path") for path in ("bots/ada", "../ada", r"bots\ada", ".", "..")),
        (" ", "cannot be empty"),
        ("a,b", "comma"),
        ("a\nb", "printable"),
        ("a" * 41, "at most 40"),
    ],
)
def test_a_path_or_a_bad_name_is_refused_in_one_line(name, reason, new, tmp_path):
    status, out, err = new(name)
    assert (status, out, len(err.splitlines())) == (1, "", 1)
    assert reason in err
    assert not any(tmp_path.iterdir())


def test_nothing_is_overwritten(new):
    new("ada")
    Path("ada/ada_bot.py").write_text("my work")
    Path("file").write_text("my notes")
    Path("link").symlink_to("nowhere")
    for name in ("ada", "file", "link"):
        assert new(name) == (1, "", f"arena: '{name}' is already there: choose another name\n")
    assert Path("ada/ada_bot.py").read_text() == "my work"
    assert Path("file").read_text() == "my notes"
    assert not Path("nowhere").exists()


def test_a_failed_write_leaves_no_half_folder(tmp_path):
    no_room = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (100, 100))"
    with pytest.raises(AssertionError, match="arena: cannot write 'ada': File too large"):
        python(
            "-Bc", f"{no_room}; import arena.cli.main as m; m.main()", "new", "ada", cwd=tmp_path
        )
    assert not any(tmp_path.iterdir())


@pytest.mark.long
def test_a_bot_for_another_game_comes_with_commands_and_a_test_that_work(new, offline):
    status, out, _ = new("ada", "--game", "openspiel:kuhn_poker(players=3)")
    assert status == 0
    assert "1 passed" in python("-m", "pytest", cwd="ada")
    os.chdir("ada")
    for line in out.splitlines()[3:5]:
        offline.text(*shlex.split(line, comments=True)[1:])
    assert new("bob", "--game", "openspiel:pokr")[0] == 1
    assert not Path("bob").exists()


def test_the_commands_find_a_file_of_house_rules_from_the_new_folder(new, offline):
    Path("short.toml").write_text('base = "single-pack"\ntarget = 100\n')
    _, out, _ = new("ada", "--game", "short.toml")
    os.chdir("ada")
    play = shlex.split(out.splitlines()[3], comments=True)[1:]
    assert offline.json(*play, "--games", 1)["game"] == "short"
