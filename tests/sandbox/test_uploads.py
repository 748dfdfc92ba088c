"""Each kind of upload, packed, built and tried as an arena does it."""

import json
import subprocess
from pathlib import Path

import pytest

from arena.errors import Unavailable
from arena.files.languages import Language
from arena.files.starter import write_starter
from arena.local import check
from arena.programs import ProgramFailed
from arena.programs.toolchains import Toolchain
from arena.sandbox import prepare_upload
from tests.files.uploads.samples import folder
from tests.local.commands import arena
from tests.needs import need
from tests.programs import bots
from tests.programs.sources import FOLDERS, PYTHON_LAYOUTS, need_toolchain
from tests.sandbox.bench import moving

ONE_GAME = "games = ['single-pack']"


@pytest.fixture
def no_further(runtime, monkeypatch):
    monkeypatch.setattr("arena.local.trial.FURTHER_SECONDS", 0)


def passes(path):
    checked = check(str(path), game="single-pack", sandbox=True)
    assert (checked.trial_failure, checked.faults) == ("", 0), checked.output
    return checked.trials[0].decisions["play"].asked


@pytest.mark.long
@pytest.mark.parametrize("layout", PYTHON_LAYOUTS)
def test_python_is_laid_out_as_people_like(no_further, tmp_path, layout):
    assert passes(folder(tmp_path, PYTHON_LAYOUTS[layout][0]))


@pytest.mark.parametrize("language", FOLDERS)
def test_a_folder_of_source_is_built_and_reads_its_data(no_further, tmp_path, language):
    need_toolchain(language)
    assert passes(folder(tmp_path, FOLDERS[language]))


def test_a_path_from_the_top_of_an_upload_works_as_in_the_first_release(no_further, tmp_path):
    bot = moving("assert open('config.txt').read() == 'top'", ONE_GAME)
    files = {"code/bot.py": f"from arena.sdk import Bot\n{bot}".encode(), "code/config.txt": b""}
    assert passes(folder(tmp_path, files | {"config.txt": b"top"}))


def test_a_bot_that_makes_its_own_connection_still_plays(no_further, tmp_path):
    source = f"from arena.sdk import Bot, run\n{moving('pass', ONE_GAME)}\nrun(B)\n"
    assert passes(folder(tmp_path, {"bot.py": source.encode()}))


@pytest.mark.long
def test_a_script_and_an_executable_may_read_lines(no_further, tmp_path):
    (script := tmp_path / "lines.py").write_text(bots.source())
    source = write_starter("ada", tmp_path, "c").bot
    subprocess.run([need("cc"), "-o", program := tmp_path / "program", source], check=True)
    assert passes(script)
    assert passes(program)


@pytest.mark.long
@pytest.mark.parametrize("kind", bots.ROUGH)
async def test_a_rough_program_is_told_what_it_did(bench, kind):
    parts, expected, words = bots.ROUGH[kind]
    source = f"#!/runtime/bin/python -E\n{bots.source(**parts)}"
    game = await bench.game(source, name="program")
    game = bench.game_of(game.bot._replace(reads_lines=True))
    told = [await game.turn(0.5, any_move=True) for _ in range(2)]
    if expected in ("timeout", "error"):
        assert any(words in answer.error for answer in told)
    else:
        assert [answer.error for answer in told] == ["", ""]


async def test_an_executable_that_speaks_neither_is_told_of_both(bench):
    verdict = await bench.trial("#!/runtime/bin/python\nprint('hello'); input()", name="program")
    assert "wrote 'hello' in place of `ready`" in verdict.failure
    assert verdict.failure.endswith("Started to speak gRPC, it exited with status 1")


async def test_what_only_the_further_games_find_is_a_warning(bench):
    late = moving("assert self.sitting.game == 1 and view.deal_number < 4, 'late'", ONE_GAME)
    verdict = await bench.trial(late, (60, 60))
    assert not verdict.failure
    assert any(
        "in single-pack, asked to play: AssertionError: late (" in w for w in verdict.warnings
    )


async def test_a_trial_times_the_bots_moves(bench):
    verdict = await bench.trial(moving("time.sleep(0.02 * (len(view.hand) == 1))", ONE_GAME))
    *steps, slowest = verdict.pace["single-pack"]
    assert (len(steps), steps) == (20, sorted(steps))
    assert steps[0] < 0.01 < slowest


async def test_the_compilers_errors_are_kept_and_it_sees_no_file_of_ours(bench, tmp_path):
    need_toolchain("c")
    (secret := tmp_path / "secret").write_text("hunter2")
    for path in (secret, "/etc/passwd"):
        with pytest.raises(ProgramFailed, match=r"^it did not compile$") as failed:
            await bench.game(f'#include "{path}"', name="bot.c")
        assert f"{path}: No such file" in failed.value.output


@pytest.mark.parametrize(
    ("limits", "cause"),
    [
        ({"build_seconds": 1}, "took more than 1 s"),
        ({"build_memory_bytes": 8 << 20}, "used more than 8 MiB of memory"),
    ],
)
async def test_a_build_has_limits(bench, limits, cause):
    need_toolchain("rust")
    endless = "#![allow(long_running_const_eval)] const A: () = loop {}; fn main() { A }"
    with pytest.raises(ProgramFailed, match=f"as the compiler {cause}"):
        await bench.game(endless, name="bot.rs", **limits)


async def test_a_build_cannot_fill_the_disk_with_a_sparse_file(bench, monkeypatch):
    need_toolchain("c")
    monkeypatch.setattr("arena.sandbox.uploads._BUILD_SCRATCH_BYTES", 8 << 20)
    sparse = '__attribute__((section(".far"), aligned(1 << 24))) char far = 1; int main() {}'
    with pytest.raises(ProgramFailed, match="the compiler made more than 8 MiB"):
        await bench.game(sparse, name="bot.c")


async def test_a_language_that_this_runner_lacks_is_our_failure(own_rig):
    (own_rig.bot / "bot.f90").touch()
    with pytest.raises(Unavailable, match="no toolchain for fortran"):
        await prepare_upload(own_rig.slot, own_rig.bot, "bot.f90", "fortran")


async def test_a_link_that_a_build_leaves_is_not_followed(own_rig, monkeypatch):
    (secret := own_rig.folder / "secret").write_text("hunter2")
    script = (
        f"ln -s {secret} {{build}}/link; ln -s {own_rig.folder} {{build}}/up; echo >{{program}}"
    )
    row = Language(
        title="T", suffixes=(".t",), version=("sh",), run=("{program}",), build=("sh", "-c", script)
    )
    tools = Toolchain(row, "1", {"sh": Path("/bin/sh")})
    monkeypatch.setattr("arena.sandbox.uploads.toolchain", lambda _: tools)
    (own_rig.bot / "bot.t").touch()
    built = (await prepare_upload(own_rig.slot, own_rig.bot, "bot.t", "t")).launch.build
    assert [path.name for path in built.iterdir()] == ["bot"]


@pytest.mark.long
def test_check_says_what_the_trial_would_come_to(runtime, tmp_path):
    source = f"from arena.sdk import Bot\n{moving('print(123); 1 / 0', ONE_GAME)}"
    (tmp_path / "bot.py").write_text(source)
    done = arena("check", "--sandbox", "bot.py", cwd=tmp_path)
    assert done.returncode == 1
    assert "would fail its trial, for a fault (error) in single-pack, deal 1" in done.stdout
    told = json.loads(arena("check", "--sandbox", "bot.py", "--json", cwd=tmp_path).stdout)
    assert (told["faults"], told["output"][:3]) == (1, "123")
