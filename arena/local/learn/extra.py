"""What to say when the `learn` extra is not installed."""

from collections.abc import Iterator
from contextlib import contextmanager

from arena.errors import ArenaError

_PACKAGES = ("gymnasium", "numpy", "pettingzoo")


class MissingExtra(ArenaError, ImportError):
    """A package of the `learn` extra is not installed."""


@contextmanager
def needing_the_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        if package not in _PACKAGES:
            raise
        raise MissingExtra(
            f"{package} is not installed: it comes with the extra 'learn', "
            'as in pip install ".[learn]" in the repository'
        ) from None
