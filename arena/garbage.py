"""Python's collector of cycles, in a process that plays at many tables."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_A_COLLECTION = 50_000


def collect_seldom() -> None:
    """Call it once all is loaded. Open tables are many objects, but leave hardly any cycles."""
    gc.freeze()
    gc.set_threshold(_OBJECTS_A_COLLECTION)


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """For a process that is somebody else's, and goes on afterwards."""
    before = gc.get_threshold()
    collect_seldom()
    try:
        yield
    finally:
        gc.unfreeze()
        gc.set_threshold(*before)
