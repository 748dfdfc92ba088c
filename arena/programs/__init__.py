"""Bots that are programs, in any language: on this machine, or in a sandbox.

A `seat` asks a process for its moves, and times it by a `stopwatch`. What the two say to each other
is in `lines` or, over gRPC, in `play_session`. `pipe` starts the process here, by one of the
`commands`, perhaps from source that `toolchains` build; and `online` puts it in an arena.
"""

from arena.errors import Refused


class ProgramFailed(Refused):
    """It did not compile, or never got ready. `output` is what its compiler or it printed."""

    def __init__(self, message: str, output: str = "") -> None:
        super().__init__(message)
        self.output = output
