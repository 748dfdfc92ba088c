"""The working folder of a bot that came from a file, and the modules that its pickles name."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType
from typing import ClassVar


class Home:
    _visited: ClassVar["Home | None"] = None

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.modules: list[ModuleType] = []
        """Those that the author may have run as a script, whose pickles then name `__main__`."""

    def visit(self) -> None:
        """Let relative paths and pickles be this bot's, until another's home is visited."""
        if (last := Home._visited) is self:
            return
        if not last or last.folder != self.folder:
            os.chdir(self.folder)
        Home._visited = self
        main = vars(sys.modules["__main__"])
        if isinstance(getattr(main.get("__getattr__", self._find), "__self__", None), Home):
            main["__getattr__"] = self._find

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Visit it for the block. If the bot moves to another folder, that is its home."""
        with coming_back():
            self.visit()
            yield
            self.folder = Path.cwd()

    def _find(self, name: str) -> object:
        for module in self.modules:
            if not name.startswith("__") and name in vars(module):
                return vars(module)[name]
        raise AttributeError(f"module '__main__' has no attribute {name!r}")


homes: dict[type, Home] = {}


def home_of(bot_class: type) -> Home | None:
    return next((homes[each] for each in bot_class.__mro__ if each in homes), None)


@contextmanager
def coming_back(bot_class: type = object) -> Iterator[None]:
    """Return to the present folder after the block, which begins at that bot's home."""
    folder, Home._visited = None, None
    with suppress(FileNotFoundError):
        folder = Path.cwd()
    try:
        if home := home_of(bot_class):
            home.visit()
        yield
    finally:
        Home._visited = None
        if folder:
            with suppress(FileNotFoundError):
                os.chdir(folder)
