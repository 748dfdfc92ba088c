"""What an author names as a bot, if it is a program: a command, or source to build here."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.errors import InvalidInput, NotFound, Refused, quoted
from arena.files.languages import language_of, languages
from arena.files.uploads import Packed, entry_in, pack, unpack
from arena.files.uploads.layout import (
    python_style,
    read_source,
    read_sources,
    working_folder,
)
from arena.limits import MIB
from arena.programs.toolchains import BuildFailed, Toolchain, in_utf8, toolchain
from arena.samples import samples
from arena.sdk.failures import harmless
from arena.sdk.program import Program
from arena.settings import cache_folder

_BUILDS_KEPT = 32
_MEMORY = (2048 * MIB, 512 * MIB)
"""To build and to run, where a language wants to be told: as in an arena's usual sandbox."""


def program_for(spec: str) -> Program | None:
    """None for a Python `Bot`. Source is built once for each content, as in an arena."""
    if program := Program.named_by(spec):
        return program
    path = Path(spec).expanduser()
    if spec in samples() or not os.path.exists(path):  # noqa: PTH110 (pathlib's may raise)
        if language_of(spec, languages()):
            raise NotFound(f"there is no file {quoted(spec, 200)}")
        return None
    root, entry = (
        entry_in(path.absolute()) if path.is_dir() else (path.absolute().parent, path.name)
    )
    if name := language_of(entry, languages()):
        return _built(path, root, name)
    sources = read_sources(root) if path.is_dir() else {entry: read_source(path)}
    if entry.lower().endswith(".py") and python_style(entry, sources) == "script":
        folder = working_folder(root, entry, sources)
        return Program((sys.executable, "-u", str(root / entry)), reads_lines=True, folder=folder)
    return None


def _built(path: Path, root: Path, name: str) -> Program:
    if not (tools := toolchain(name)):
        language = languages()[name]
        raise InvalidInput(
            f"{quoted(str(path), 200)} is in {language.title}, and this machine has no toolchain "
            f"for that: install one, so that `{' '.join(language.version)}` works"
        )
    builds = cache_folder() / "builds"
    try:
        builds.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=builds, prefix=".", ignore_cleanup_errors=True) as scratch:
            packed = pack(path, Path(scratch, "bot.zip"))
            place = builds / sha256(f"{packed.hash} {tools}".encode()).hexdigest()[:24]
            if not place.exists():
                _build(tools, packed, Path(scratch), path)
                with suppress(OSError):  # Another process was quicker.
                    Path(scratch, "made").rename(place)
        os.utime(place)
        for old in sorted(builds.glob("[!.]*"), key=os.path.getmtime)[:-_BUILDS_KEPT]:
            shutil.rmtree(old, ignore_errors=True)
    except OSError as error:
        raise Refused(f"cannot build in {builds}: {error.strerror}") from None
    sources = read_sources(place / "bot", tools.language.suffixes)
    run = tools.commands(packed.entry, sources, place / "bot", place / "build", _MEMORY).run
    folder = working_folder(root, packed.entry, sources)
    return Program(run, reads_lines=True, folder=folder, label=packed.hash[:12])


def _build(tools: Toolchain, packed: Packed, scratch: Path, path: Path) -> None:
    files, build = scratch / "made" / "bot", scratch / "made" / "build"
    unpack(scratch / "bot.zip", files)
    build.mkdir()
    sources = read_sources(files, tools.language.suffixes)
    in_utf8(files, sources)
    if command := tools.commands(packed.entry, sources, files, build, _MEMORY).build:
        done = subprocess.run(
            command,
            cwd=files,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
        if done.returncode:
            print(harmless(done.stdout.expandtabs()).rstrip(), file=sys.stderr)
            raise BuildFailed(f"{quoted(str(path), 200)} did not compile")
