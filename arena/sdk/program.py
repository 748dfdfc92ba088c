"""Bots that are programs of their own, in any language: `exec:COMMAND`."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from typing import NoReturn

from arena.errors import InvalidInput, NotFound, quoted
from arena.wire.endpoint import VARIABLES, Endpoint

_PREFIX = "exec:"


@dataclass(frozen=True)
class Program:
    arguments: tuple[str, ...]
    """The first is the path of the program."""

    @classmethod
    def named_by(cls, spec: str) -> "Program | None":
        """The program of `exec:COMMAND`, split into words with no shell; None for other bots."""
        if not spec.startswith(_PREFIX):
            return None
        command = spec.removeprefix(_PREFIX)
        words = shlex.shlex(command, posix=True)
        words.whitespace_split, words.commenters = True, ""
        if sys.platform == "win32":
            words.escape = ""  # There a backslash parts folders.
        try:
            name, *rest = list(words) or [""]
        except ValueError as error:
            raise InvalidInput(f"cannot read {quoted(spec)}: {str(error).lower()}") from None
        if not name:
            raise InvalidInput('exec: needs a command, as in "exec:node bot.js"')
        if not (path := shutil.which(name)):
            raise NotFound(f"there is no program {quoted(name, 200)}, or it may not be run")
        return cls((path, *rest))

    @staticmethod
    def environment(endpoint: Endpoint) -> dict[str, str]:
        """This process's variables, with those by which a program finds the arena."""
        others = {name: value for name, value in os.environ.items() if name not in VARIABLES}
        return others | endpoint.variables

    def become(self, endpoint: Endpoint) -> NoReturn:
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
