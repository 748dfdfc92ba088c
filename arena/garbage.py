"""Python's collector of cycles, in a process that plays at many tables."""

import gc

_OBJECTS_A_COLLECTION = 50_000


def collect_seldom() -> None:
    """Call it once all is loaded. Open tables are many objects, but leave hardly any cycles."""
    gc.freeze()
    gc.set_threshold(_OBJECTS_A_COLLECTION)
