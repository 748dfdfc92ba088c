"""The command that starts a bot which is a program: `pipe:`, `exec:`, or source built here."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NoReturn

from arena.errors import InvalidInput, NotFound, Refused, harmless, quoted
from arena.files.languages import language_of, languages
from arena.files.uploads.archive import Packed, entry_in, pack, unpack
from arena.files.uploads.layout import (
    python_style,
    read_source,
    read_sources,
    working_folder,
)
from arena.programs import ProgramFailed
from arena.programs.toolchains import Toolchain, in_utf8, toolchain
from arena.samples import samples
from arena.sdk.parameters import split_parameters
from arena.settings import cache_folder
from arena.units import MIB

if TYPE_CHECKING:
    from arena.wire.endpoint import Endpoint

PREFIXES = ("exec:", "pipe:")
_BUILDS_KEPT = 32
_MEMORY = (2048 * MIB, 512 * MIB)
"""A sandbox's default limits to build and to run, which give a language's `{heap}`."""


@dataclass(frozen=True)
class BotCommand:
    arguments: tuple[str, ...]
    """The first is the path of the program."""
    reads_lines: bool = False
    """If not, it speaks gRPC."""
    folder: Path | None = None
    """Its working directory."""
    label: str = ""
    parameters: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def named_by(cls, spec: str) -> "BotCommand | None":
        """An `exec:` or `pipe:` command, split into words with no shell; None for other bots."""
        if not spec.startswith(PREFIXES):
            return None
        kind, _, command = spec.partition(":")
        words = shlex.shlex(command, posix=True)
        words.whitespace_split, words.commenters = True, ""
        if sys.platform == "win32":
            words.escape = ""  # There a backslash separates folders.
        try:
            name, *rest = list(words) or [""]
        except ValueError as error:
            raise InvalidInput(f"cannot read {quoted(spec)}: {str(error).lower()}") from None
        if not name:
            raise InvalidInput(f'{kind}: needs a command, as in "{kind}:node bot.js"')
        if not (path := shutil.which(name)):
            here = f": for the one here, write ./{name}" if os.access(name, os.X_OK) else ""
            raise NotFound(f"there is no program {quoted(name, 200)}, or it may not be run{here}")
        return cls((str(Path(path).absolute()), *rest), kind == "pipe", Path.cwd())

    @property
    def version(self) -> str:
        """Its label, or else a short hash of the last file that its command names."""
        if self.label:
            return self.label
        paths = (Path(self.folder or "", word) for word in reversed(self.arguments))
        return sha256(next(filter(os.path.isfile, paths)).read_bytes()).hexdigest()[:8]

    @staticmethod
    def environment(endpoint: "Endpoint") -> dict[str, str]:
        """This process's variables, with those by which a program finds the arena."""
        from arena.wire.endpoint import VARIABLES  # It loads gRPC.

        others = {name: value for name, value in os.environ.items() if name not in VARIABLES}
        return others | endpoint.variables

    def become(self, endpoint: "Endpoint") -> NoReturn:
        """Run in place of this process: signals go to the program, and its exit status is ours."""
        environment = self.environment(endpoint)
        try:
            if sys.platform == "win32":
                # No process can be replaced there, but the console sends Ctrl-C to both.
                signal.signal(signal.SIGINT, lambda *_: None)
                sys.exit(subprocess.call(self.arguments, env=environment))
            else:
                signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it; others don't.
                os.execve(self.arguments[0], self.arguments, environment)
        except OSError as error:
            raise self.cannot_start(error) from None

    def cannot_start(self, error: OSError) -> InvalidInput:
        return InvalidInput(f"cannot start {quoted(self.arguments[0], 200)}: {error.strerror}")


def command_for(spec: str) -> BotCommand | None:
    """None for a Python `Bot`. Source is built once for each content, as in an arena."""
    spec, parameters = split_parameters(spec)
    command = _command_for(spec)
    return command and replace(command, parameters=parameters)


def _command_for(spec: str) -> BotCommand | None:
    if program := BotCommand.named_by(spec):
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
        return _cached_build(path, root, name)
    sources = read_sources(root) if path.is_dir() else {entry: read_source(path)}
    if entry.lower().endswith(".py") and python_style(entry, sources) == "script":
        folder = working_folder(root, entry, sources)
        return BotCommand(
            (sys.executable, "-u", str(root / entry)), reads_lines=True, folder=folder
        )
    return None


def _cached_build(path: Path, root: Path, name: str) -> BotCommand:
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
    return BotCommand(run, reads_lines=True, folder=folder, label=packed.hash[:12])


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
            raise ProgramFailed(f"{quoted(str(path), 200)} did not compile")
