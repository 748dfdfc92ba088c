"""The compilers and interpreters that this machine has, and the commands that a source needs."""

import glob
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePath
from typing import NamedTuple

from arena.errors import one_line
from arena.files.languages import Language, languages
from arena.files.text import decoded
from arena.files.uploads.layout import Sources, main_name, to_compile
from arena.units import MIB

_VERSION_SECONDS = 30
_FOR_RUNNING = ("conf", "lib", "lib64")
_FOR_BUILDING = (*_FOR_RUNNING, "bin", "include", "libexec", "*-linux-gnu")
_SYSTEM_TOOLS = (Path("/bin"), Path("/etc/alternatives"))


class Commands(NamedTuple):
    build: tuple[str, ...]
    """To be run in the bot's folder. Empty if there is nothing to build."""
    run: tuple[str, ...]


@dataclass(frozen=True)
class Toolchain:
    language: Language
    version: str
    programs: Mapping[str, Path]
    """The path of each program that its commands name."""

    def commands(
        self, entry: str, sources: Sources, files: PurePath, build: PurePath, memory: Sequence[int]
    ) -> Commands:
        """For a bot in `files` that is built into `build`. `memory` is to build and to run."""
        language = self.language
        values = {
            "build": str(build),
            "program": str(build / ("bot.exe" if sys.platform == "win32" else "bot")),
            "main": main_name(language, entry, sources),
        }
        # With the dot, no file's name is taken for an option.
        listed = [f"./{path}" for path in to_compile(language, entry, sources)]
        to_build, to_run = ({"heap": str(each * 3 // 4 // MIB)} | values for each in memory)
        return Commands(
            self._expand(language.build, to_build | {"entry": listed[0]}, listed, real=False),
            self._expand(language.run, to_run | {"entry": str(files / entry)}, listed, real=True),
        )

    def files_to_build(self) -> tuple[Path, ...]:
        """What a sandbox must be shown of this machine. A compiler calls on the system's tools."""
        programs = [*self.programs.values(), *map(Path.resolve, self.programs.values())]
        homes = {Path("/usr"), *(program.parents[1] for program in programs)}
        return (*_SYSTEM_TOOLS, *self._files(homes, _FOR_BUILDING))

    def files_to_run(self) -> tuple[Path, ...]:
        if not (program := self.programs.get(self.language.run[0])):
            return ()
        return (program.resolve(), *self._files({program.resolve().parents[1]}, _FOR_RUNNING))

    def _files(self, homes: set[Path], folders: Sequence[str]) -> list[Path]:
        found = [path for home in homes for folder in folders for path in home.glob(folder)]
        named = [Path(path) for each in self.language.files for path in glob.glob(each)]  # noqa: PTH207
        return sorted({*found, *named})

    def _expand(
        self, command: Sequence[str], values: dict[str, str], sources: list[str], *, real: bool
    ) -> tuple[str, ...]:
        words = []
        for word in command:
            filled = re.sub(r"\{(\w+)\}", lambda key: values.get(key[1], key[0]), word)
            words += sources if word == "{sources}" else [filled]
        # A compiler may go by the name that it is called by, so its links are left as they are.
        if command and (program := self.programs.get(command[0])):
            words[0] = str(program.resolve() if real else program)
        return tuple(words)


@cache
def toolchain(name: str) -> Toolchain | None:
    """None if this machine has no working one for that language."""
    if not (language := languages().get(name)):
        return None
    home = _first_line(language.home) if language.home else ""
    folders = os.pathsep.join([*([str(Path(home, "bin"))] if home else []), *os.get_exec_path()])
    programs = {}
    for command in filter(None, (language.version, language.build, language.run)):
        if not command[0].startswith("{"):
            if not (path := shutil.which(command[0], path=folders)):
                return None
            programs[command[0]] = Path(path).absolute()
    version = _first_line([str(programs[language.version[0]]), *language.version[1:]])
    return Toolchain(language, one_line(version), programs) if version else None


def in_utf8(files: Path, sources: Sources) -> None:
    """Rewrite the sources in UTF-8 with Unix line ends. `files` must be our own copy."""
    for file in (files / path for path in sources):
        data = file.read_bytes()
        text = decoded(data)
        if text and (clean := re.sub(r"\r+\n?", "\n", text).encode()) != data:
            file.write_bytes(clean)


def _first_line(command: Sequence[str]) -> str:
    """The first line that it prints; empty if it fails."""
    with suppress(OSError, subprocess.SubprocessError):
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_VERSION_SECONDS,
            check=True,
        )
        return (done.stdout.strip() or done.stderr.strip()).partition("\n")[0]
    return ""
