"""Where a bot runs: its working folder, its imports, and the modules that its pickles name."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

from arena.sdk.imports import Imports


class Workdir:
    _entered: ClassVar["Workdir | None"] = None

    def __init__(self, folder: Path | None = None) -> None:
        """By default the present folder, unless that has been deleted."""
        self.folder = folder or _present_folder()
        self.imports = Imports.present
        self.modules: list[ModuleType] = []
        """Those that the author may have run as a script, whose pickles then name `__main__`."""

    def enter(self) -> None:
        """Let relative paths, imports and pickles be this bot's, until another's is entered."""
        if (last := Workdir._entered) is self:
            return
        if self.folder and (not last or last.folder != self.folder):
            os.chdir(self.folder)
        self.imports.enter()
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
            self.folder = _present_folder()

    def _find(self, name: str) -> object:
        for module in self.modules:
            if not name.startswith("__") and name in vars(module):
                return vars(module)[name]
        raise AttributeError(f"module '__main__' has no attribute {name!r}")


def workdir_of(bot_class: type) -> Workdir | None:
    return getattr(bot_class, "_arena_workdir", None)


def set_workdir(bot_class: Any, workdir: Workdir) -> None:
    """On the class, so that its modules and weights are freed with it."""
    bot_class._arena_workdir = workdir


@contextmanager
def restoring_cwd(bot_class: type = object) -> Iterator[None]:
    """Return to the present folder and imports after a block that begins in the bot's workdir."""
    folder, imports, Workdir._entered = _present_folder(), Imports.present, None
    try:
        if workdir := workdir_of(bot_class):
            workdir.enter()
        yield
    finally:
        Workdir._entered = None
        imports.enter()
        if folder:
            with suppress(FileNotFoundError):
                os.chdir(folder)


def _present_folder() -> Path | None:
    try:
        return Path.cwd()
    except FileNotFoundError:
        return None
