"""Does what docs/tutorial.md says, block by block, and holds the output to what the page shows."""

import ast
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.end_to_end.running_arena import ARENA

pytestmark = pytest.mark.long

PAGE = Path(__file__).parents[2] / "docs" / "tutorial.md"
BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```$", PAGE.read_text("utf-8"), re.MULTILINE | re.DOTALL)


class Reader:
    """A newcomer, who knows of no arena until the organiser tells them. A method for each block."""

    def __init__(self, service, folder):
        self.service, self.folder = service, folder
        self.env = os.environ | {"ARENA_DATA": str(folder / "no-arena")}
        self.from_organiser = {}
        self.printed = ""
        self.bot_file = self.running = None

    def sh(self, block):
        for line in block.splitlines():
            self._type(shlex.split(line, comments=True), line.endswith("# as the organiser"))

    def python(self, block):
        """Put the method in the place of its namesake."""
        name = re.match(r"    def (\w+)", block)[1]
        source = self.bot_file.read_text()
        (old,) = (node for node in ast.walk(ast.parse(source)) if vars(node).get("name") == name)
        lines = source.splitlines(keepends=True)
        lines[old.lineno - 1 : old.end_lineno] = [block]
        self.bot_file.write_text("".join(lines))

    def text(self, block):
        assert shows(self.printed, block), f"The page has\n{block}\nbut we got\n{self.printed}"

    def powershell(self, block):
        """It cannot be run here, but must say the same as the block before it."""
        variables = re.findall(r'\$env:(\w+) = "(\w+)"', block)
        exported = " ".join(f"{name}={value}" for name, value in variables)
        before = BLOCKS[BLOCKS.index(("powershell", block)) - 1][1]
        assert before.splitlines() == [f"export {exported}", *block.splitlines()[1:]]

    def _type(self, words, as_organiser):
        match words:
            case ["pip", "install", "git+https://HOST/pinochle-arena.git"]:
                pass  # It is installed already, and .ci/run tries an install from git.
            case ["cd", folder]:
                self.folder /= folder
                (self.bot_file,) = self.folder.glob(f"{folder}*.py")
            case ["cp", source, copy]:
                shutil.copy(self.folder / source, self.folder / copy)
            case ["export", *pairs]:
                for name, _, placeholder in (pair.partition("=") for pair in pairs):
                    assert placeholder.isupper()
                    self.env[name] = self.from_organiser[name]
            case ["arena", "bot", "run", *_]:
                self.running = self._start(words, self.env)
            case ["arena", *_]:
                command = self._start(
                    words, self.env | (self.service.env() if as_organiser else {})
                )
                self.printed, errors = command.communicate()
                assert command.returncode == 0, f"{words}: {errors}"
                self.from_organiser.update(re.findall(r"(ARENA_\w+)=(\S+)", self.printed))
            case _:
                raise AssertionError(f"this test cannot run {words}")

    def _start(self, words, env):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        return subprocess.Popen([*ARENA, *words[1:]], cwd=self.folder, env=env, **pipes)


def shows(printed, sample):
    """Whether the output is the sample, but for figures, spacing and whatever `...` stands for."""

    def outline(text):
        return " ".join(re.sub(r"[-+]?\d+([.,]\d+)*( m?s\b)?|─+", "#", text).split())

    parts = (re.escape(outline(part)) for part in sample.split("..."))
    return re.fullmatch(".*".join(parts), outline(printed))


def test_the_tutorial_takes_a_newcomer_to_the_ladder(service, tmp_path):
    for sample in ("greedy", "counter"):
        service.start_bot(sample, sample)
    reader = Reader(service, tmp_path)
    try:
        for language, block in BLOCKS:
            getattr(reader, language)(block)
        reader.running.terminate()
        _, reported = reader.running.communicate(timeout=60)
    finally:
        if reader.running:
            reader.running.kill()
    assert reader.running.returncode == 0, reported
    ada = next(row for row in service.finished("first").standings if row.bot == "ada")
    assert (ada.won + ada.drawn + ada.lost, ada.faults) == (8, 0)


def test_a_sample_of_output_may_differ_only_in_its_figures():
    assert shows("ada is better.\n  Elo  +1,010 ± 9\n", "ada is better.\nElo -3.5 ± 20\n")
    assert shows("one\ntwo\nthree\n", "...\nthree\n")
    assert not shows("ada is not better.\n", "ada is better.\n")
    assert not shows("one\ntwo\n", "one\n")
