"""What one of our processes sets for itself: its garbage collector, gRPC's core and its signals.

Imports make many objects and hardly any garbage. Left alone, the collector goes through them again
and again as they load, and once more at the exit, which is a quarter of a short process's time.
"""

import atexit
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import asyncio

GRPC_VARIABLES = {
    # Or gRPC restarts its threads in each child that is forked, which may then abort or hang.
    "GRPC_ENABLE_FORK_SUPPORT": "0",
    # Or its C core writes a line of its own for each connection that it loses.
    "GRPC_VERBOSITY": "ERROR",
}

_THRESHOLD_AT_START = 200_000
_THRESHOLD_IN_PLAY = 50_000
_USUAL_THRESHOLD = gc.get_threshold()[0]


def configure_grpc(**changes: str) -> None:
    """Call it before gRPC is imported. A variable that is already set stays as it is."""
    for name, value in (GRPC_VARIABLES | changes).items():
        os.environ.setdefault(name, value)


def defer_collecting() -> None:
    """Collect no garbage during imports. A short process need not call `resume_collecting`."""
    gc.set_threshold(_THRESHOLD_AT_START)
    atexit.register(gc.freeze)


def resume_collecting() -> None:
    """Collect as usual whatever is made from now on. Call it before an author's code is loaded."""
    if gc.get_threshold()[0] == _THRESHOLD_AT_START:
        gc.freeze()
        gc.set_threshold(_USUAL_THRESHOLD)
        atexit.unregister(gc.freeze)


@contextmanager
def loading_a_part() -> Iterator[None]:
    """For the imports of a referee, a worker, a runner or the dashboard."""
    configure_grpc()
    defer_collecting()
    try:
        yield
    finally:
        resume_collecting()


def collect_seldom() -> None:
    """Call it once all is loaded. Open tables are many objects, but leave hardly any cycles."""
    gc.freeze()
    gc.set_threshold(_THRESHOLD_IN_PLAY)


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """As `collect_seldom`, but only for the block: the process is an author's, and goes on."""
    before = gc.get_threshold()
    collect_seldom()
    try:
        yield
    finally:
        gc.unfreeze()
        gc.set_threshold(*before)


def stop_signal() -> "asyncio.Event":
    """Set by the first SIGTERM or SIGINT. A second one ends the process at once."""
    import asyncio  # Every command loads this module, and few need these.
    import signal

    stop, loop = asyncio.Event(), asyncio.get_running_loop()

    def first() -> None:
        stop.set()
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, signal.SIG_DFL)

    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, first)
    return stop


def end_with_parent() -> None:
    """Exit at once when standard input closes, as the parent's pipe does however that ends."""
    import threading

    def wait() -> None:
        os.read(0, 1)
        os._exit(0)

    threading.Thread(target=wait, daemon=True).start()
