"""The sample bots, which the library knows only by their entry points."""

from functools import cache


@cache
def samples() -> dict[str, tuple[str, str]]:
    """Each one's module and class, by name, in alphabetical order."""
    from importlib.metadata import entry_points  # Slow to import, and a bot's start must be quick.

    found = entry_points(group="arena.sample_bots")
    return {name: (found[name].module, found[name].attr) for name in sorted(found.names)}
