"""Python as people lay it out. tests/sandbox/test_uploads.py has the same bots as uploads."""

import json

import pytest

from arena.local import play
from tests.files.uploads.samples import folder
from tests.local.commands import arena
from tests.programs.sources import PYTHON_LAYOUTS


@pytest.mark.long
@pytest.mark.parametrize("layout", PYTHON_LAYOUTS)
def test_it_plays_from_another_folder_by_its_file_or_as_a_whole(tmp_path, layout):
    files, entry = PYTHON_LAYOUTS[layout]
    one, other = (folder(tmp_path / name, files) for name in ("one", "other"))
    played = play(str(one / entry), str(other), game="single-pack", games=1, jobs=1)
    assert not any(played.faults.values())


@pytest.mark.long
def test_two_versions_each_read_their_own_data_and_modules(tmp_path):
    files, _ = PYTHON_LAYOUTS["src"]
    folder(tmp_path / "old", files)
    edited = {name: data.replace(b"7", b"8") for name, data in files.items()}
    new = folder(tmp_path / "new", edited)
    bots = ("src/mybot/agent.py", "../old/src/mybot/agent.py")
    done = arena(
        "play", *bots, "--game", "single-pack", "--games", 2, "--seed", 1, "--json", cwd=new
    )
    rows = json.loads(done.stdout)["standings"]
    assert [row["faults"] for row in rows] == [0, 0]


@pytest.mark.long
def test_a_bot_that_counts_on_the_folder_that_it_is_started_in_stays_there(tmp_path):
    files, _ = PYTHON_LAYOUTS["data beside it, and a README above"]
    folder(
        tmp_path, {"bots/deep/bot.py": files["code/bot.py"], "bots/deep/x.md": b"", "w.json": b"7"}
    )
    done = arena("check", "bots/deep/bot.py", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
