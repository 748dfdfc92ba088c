"""A quick start for a process.

Imports make many objects and hardly any garbage. Left alone, the collector goes through them again
and again as they load, and once more at the exit, which is a quarter of a short process's time.
"""

import atexit
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_OF_A_START = 200_000
_USUAL = gc.get_threshold()[0]
# structlog and kombu load these if they are installed, for what the service never asks of them.
_UNUSED_BY_THE_SERVICE = ("rich", "yaml")


def begin() -> None:
    """Put off collecting. A process that is soon over need not call `settle`."""
    gc.set_threshold(_OBJECTS_OF_A_START)
    atexit.register(gc.freeze)


def settle() -> None:
    """Collect as usual whatever is made from now on. Call it before an author's code is loaded."""
    if gc.get_threshold()[0] == _OBJECTS_OF_A_START:
        gc.freeze()
        gc.set_threshold(_USUAL)
        atexit.unregister(gc.freeze)


@contextmanager
def loading_a_part() -> Iterator[None]:
    """For the imports of a referee, a worker, a runner or the dashboard."""
    # Parts fork only to start a program. gRPC would start up again in the child, and may abort it.
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    hidden = [name for name in _UNUSED_BY_THE_SERVICE if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # None fails an import.
    begin()
    try:
        yield
    finally:
        settle()
        for name in hidden:
            del sys.modules[name]
