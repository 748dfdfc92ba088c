"""Bots that are programs of their own, in any language: `pipe:COMMAND` and `exec:COMMAND`."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from arena.errors import InvalidInput, NotFound, quoted

if TYPE_CHECKING:
    from arena.wire.endpoint import Endpoint

PREFIXES = ("exec:", "pipe:")


@dataclass(frozen=True)
class Program:
    arguments: tuple[str, ...]
    """The first is the path of the program."""
    reads_lines: bool = False
    """Or else it speaks gRPC."""
    folder: Path | None = None
    """Its working directory."""
    label: str = ""

    @classmethod
    def named_by(cls, spec: str) -> "Program | None":
        """The program of such a command, split into words with no shell; None for other bots."""
        if not spec.startswith(PREFIXES):
            return None
        kind, _, command = spec.partition(":")
        words = shlex.shlex(command, posix=True)
        words.whitespace_split, words.commenters = True, ""
        if sys.platform == "win32":
            words.escape = ""  # There a backslash parts folders.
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
            name = quoted(self.arguments[0], 200)
            raise InvalidInput(f"cannot start {name}: {error.strerror}") from None
