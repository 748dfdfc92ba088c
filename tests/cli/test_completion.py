"""Tab, pressed in real shells."""

import os
import select
import subprocess
import sys
import time
from pathlib import Path

import pytest

from arena.cli import completion
from tests.needs import need

pty = pytest.importorskip("pty")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "old").mkdir()
    for name in ("my_bot.py", "house.toml", "notes.txt", "$(odd).py", "old/ancient.py"):
        (tmp_path / name).touch()
    monkeypatch.chdir(tmp_path)
    return tmp_path


def type_into(command, keys, env):
    """Until the shell exits."""
    ours, theirs = pty.openpty()
    shell = subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, env=env, start_new_session=True
    )
    shown, deadline = b"", time.monotonic() + 90
    try:
        while shell.poll() is None:
            assert time.monotonic() < deadline, shown
            if select.select([ours], [], [], 0.05)[0]:
                shown += os.read(ours, 4096)
                if keys:
                    os.write(ours, keys.encode())
                    keys = ""
    finally:
        shell.kill()
        shell.wait()
        os.close(ours)
        os.close(theirs)


def environment(shell, folder):
    need(shell)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return {"PATH": path, "HOME": str(folder), "TERM": "xterm"}


@pytest.mark.long
@pytest.mark.parametrize(
    ("shell", "setup", "keys", "line"),
    [
        (
            "bash --norc -i",
            "",
            "arena pla\tgre\told/an\t--mir\t--game two\t",
            "arena play greedy old/ancient.py --mirrored --game two-handed",
        ),
        (
            "zsh -f -i",
            "bindkey -e; autoload -Uz compinit; compinit -u -D;",
            "arena play gre\told/an\t",
            "arena play greedy old/ancient.py",
        ),
    ],
    ids=["bash", "zsh"],
)
def test_tab_completes_the_line(folder, shell, setup, keys, line):
    command = shell.split()
    # Ctrl-A goes to the line's start, so that the line is written down instead of being run.
    keys = f'{setup} eval "$(arena --show-completion)"\n{keys}\x01echo >typed \nexit\n'
    type_into(command, keys, environment(command[0], folder))
    assert (folder / "typed").read_text() == f"{line}\n"


@pytest.mark.long
def test_fish_is_offered_a_groups_commands(folder):
    script = "arena --show-completion | source; complete --do-complete 'arena bot r'"
    offered = subprocess.check_output(
        ["fish", "--no-config", "-c", script], env=environment("fish", folder), text=True
    )
    assert "register\tRegister a bot, and print its token." in offered.splitlines()


def test_files_with_plain_names_are_offered_beside_samples_and_games(folder):
    assert completion.bots("") == ["counter", "greedy", "random", "search", "my_bot.py", "old/"]
    assert completion.games("")[-2:] == ["house.toml", "old/"]
    assert completion.bots("./") == []
