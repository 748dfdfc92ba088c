"""A lecturer looks for copies on the real stack."""

from zipfile import ZipFile

import pytest

from tests.end_to_end.running_arena import RunningArena
from tests.files.uploads.test_code_digest import PYTHON, disguised
from tests.sandbox.bench import working_runtime

pytestmark = pytest.mark.long

HEAD = "from sample_bots import Greedy\nclass Mine(Greedy):\n    games = ['partnership']\n"
PLAY = "    def play(self, view):\n        return weigh(view.playable, view.trump)[0]\n"
BOTS = {
    "ada": HEAD + PLAY + PYTHON,
    "bo": disguised(PYTHON + HEAD + PLAY, "py"),
    "di": HEAD,
}


def test_a_disguised_copy_is_found_and_a_sample_is_left_out(tmp_path):
    working_runtime()
    with RunningArena(tmp_path).with_a_short_opening() as arena:
        for name, source in BOTS.items():
            (tmp_path / f"{name}.py").write_text(source)
            arena.run("owner", "add", name)
            arena.run("bot", "register", name, "--owner", name)
            arena.run("bot", "submit", f"{name}.py", "--name", name)
        arena.run(
            "season",
            "create",
            "cup",
            "--bots",
            ",".join(BOTS),
            "--deadline",
            "2999-01-01 12:00 UTC",
        )

        report = arena.json("assignment", "copies", "cup")
        groups = [(g["same_code"], [u["bot"] for u in g["uploads"]]) for g in report["groups"]]
        assert groups == [(True, ["ada", "bo"])]
        printed = arena.run("assignment", "copies", "cup", "--no-wait").stdout
        for words in (
            "2 uploads compared",
            "1 more left out",
            "in 200 positions",
            "never a verdict",
        ):
            assert words in printed

        arena.run("season", "export", "cup", "--sources", "--by-student")
        with ZipFile(tmp_path / "cup-sources.zip") as archive:
            assert sum(name.startswith("sources/students/") for name in archive.namelist()) == 3
