"""What the shell offers for a value. Where nothing is offered, it completes a file's name."""

import re
from pathlib import Path

from arena.samples import samples

# The scripts for some shells evaluate what they are offered, so odd names are left to the shell.
_PLAIN_NAME = re.compile(r"\w[\w.-]*")


def sample_names() -> list[str]:
    return list(samples())


def bots(incomplete: str) -> list[str]:
    return _or_files(sample_names(), ".py", incomplete)


def games(incomplete: str) -> list[str]:
    from arena.games.registry import other_kinds
    from arena.rules import GAMES

    return _or_files([*GAMES, *filter(_PLAIN_NAME.fullmatch, other_kinds())], ".toml", incomplete)


def _or_files(names: list[str], suffix: str, incomplete: str) -> list[str]:
    """While a name fits, the shell looks at no files, so those here are offered beside it."""
    if not any(name.startswith(incomplete) for name in names):
        return []
    here = [path for path in sorted(Path().glob("*")) if _PLAIN_NAME.fullmatch(path.name)]
    files = [path.name for path in here if path.suffix == suffix]
    return [*names, *files, *(f"{path.name}/" for path in here if path.is_dir())]
