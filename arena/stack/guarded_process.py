"""A process that cannot outlive the one that started it."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

# The guard leads the process's group and waits on a pipe that only we hold open. However we die,
# the pipe closes, and it removes the files that it was given and kills the group: children's
# children and stopped processes too. It must survive the SIGHUP that an orphaned group is sent.
_GUARD = """trap '' HUP INT TERM; read -r _; command -p rm -f -- "$@"; kill -s KILL 0"""


class GuardedProcess:
    """It has a process group of its own, so a terminal's Ctrl-C reaches only its parent."""

    def __init__(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        output: int,
        inherited: Sequence[int] = (),
        litter: Sequence[Path] = (),
    ) -> None:
        """Start `command`. The files in `litter` are removed if its parent dies."""
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", _GUARD, "guard", *litter],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            pass_fds=inherited,
            process_group=0,
        )
        try:
            self._process = subprocess.Popen(
                command,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=inherited,
                process_group=self._guard.pid,
                umask=0o077,
            )
        except OSError:
            self._end_group()
            raise
        self.pid = self._process.pid

    @property
    def is_running(self) -> bool:
        """Whether both the process and its guard are alive."""
        return self._process.poll() is None and self._guard.poll() is None

    def thaw(self) -> None:
        self._signal_group(signal.SIGCONT)

    def ask_to_stop(self) -> None:
        self._process.terminate()

    def kill(self) -> int:
        """End whatever is left of the group, and return the process's exit status."""
        self._end_group()
        self._process.kill()
        return self._process.wait()

    def _end_group(self) -> None:
        self._signal_group(signal.SIGKILL)
        self._guard.communicate()

    def _signal_group(self, number: int) -> None:
        # macOS answers that it is not permitted when only zombies are left.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._guard.pid, number)
