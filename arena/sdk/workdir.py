"""The working folder of a bot that came from a file, and the modules that its pickles name."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType
from typing import ClassVar


class Workdir:
    _entered: ClassVar["Workdir | None"] = None

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.modules: list[ModuleType] = []
        """Those that the author may have run as a script, whose pickles then name `__main__`."""

    def enter(self) -> None:
        """Let relative paths and pickles be this bot's, until another's is entered."""
        if (last := Workdir._entered) is self:
            return
        if not last or last.folder != self.folder:
            os.chdir(self.folder)
        Workdir._entered = self
        main = vars(sys.modules["__main__"])
        if isinstance(getattr(main.get("__getattr__", self._find), "__self__", None), Workdir):
            main["__getattr__"] = self._find

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Enter it for the block. If the bot moves to another folder, that takes its place."""
        with restoring_cwd():
            self.enter()
            yield
            self.folder = Path.cwd()

    def _find(self, name: str) -> object:
        for module in self.modules:
            if not name.startswith("__") and name in vars(module):
                return vars(module)[name]
        raise AttributeError(f"module '__main__' has no attribute {name!r}")


workdirs: dict[type, Workdir] = {}


def workdir_of(bot_class: type) -> Workdir | None:
    return next((workdirs[each] for each in bot_class.__mro__ if each in workdirs), None)


@contextmanager
def restoring_cwd(bot_class: type = object) -> Iterator[None]:
    """Return to the present folder after the block, which begins in that bot's workdir."""
    folder, Workdir._entered = None, None
    with suppress(FileNotFoundError):
        folder = Path.cwd()
    try:
        if workdir := workdir_of(bot_class):
            workdir.enter()
        yield
    finally:
        Workdir._entered = None
        if folder:
            with suppress(FileNotFoundError):
                os.chdir(folder)
