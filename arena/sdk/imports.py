"""Modules of a bot's own, for bots that share a process.

`sys.modules` and `sys.path` are exchanged whenever another bot's turn comes. That takes a few
microseconds, where a process for each bot would add a round trip to every move.
"""

import sys
import sysconfig
from importlib.machinery import ExtensionFileLoader, PathFinder
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar

from arena.games.registry import installed
from arena.sdk.failures import in_library

if TYPE_CHECKING:
    from arena.sdk.workdir import Workdir

SAMPLES = "sample_bots"


class Imports:
    """The process's own, which all bots share that were not loaded apart."""

    present: ClassVar["Imports"]

    def __init__(self) -> None:
        self.files: dict[Path, tuple[ModuleType, Workdir]] = {}
        """The bots' files that have been run."""
        self.origins: dict[str, Path] = {}
        """The folder of each module or package that came from a bot's folder."""

    def enter(self) -> None:
        if Imports.present is not self:
            Imports.present._go()
            self._come()
            Imports.present = self

    def search_in(self, folder: Path) -> None:
        """Let imports find the folder's modules: before installed ones, but after Python's own.

        A bot called `random.py` or `queue.py` must not stand in for the standard library.
        """
        if str(folder) in sys.path:
            sys.path.remove(str(folder))
        places = (place for place, entry in enumerate(sys.path, 1) if _is_pythons(entry))
        sys.path.insert(max(places, default=0), str(folder))
        sys.path_importer_cache.pop(str(folder), None)  # It may have files that are new.

    def shares(self, name: str) -> bool:
        """Whether that module is loaded, and any bot that imports it is to get that one."""
        return name in sys.modules and name not in self.origins

    def _come(self) -> None:
        pass

    def _go(self) -> None:
        pass


Imports.present = Imports()


class OwnImports(Imports):
    """One bot's. It has the samples, what its folders hold, and whatever else is no library."""

    def __init__(self, package: str = "") -> None:
        """`package` is its own too, even if it is installed."""
        super().__init__()
        self.origins = dict(Imports.present.origins)
        self._names = {SAMPLES, *self.origins, *([] if _is_common(package) else [package])}
        self._folders: list[Path] = []
        # Whichever are not in use: the bot's, or else those that the bot's have displaced.
        self._modules: dict[str, ModuleType] = {}
        self._path = sorted(sys.path, key=_is_pythons, reverse=True)
        self._finders: dict[str, Any] = {}
        # What `sys.modules` held after the last exchange. It is read again if its size changes.
        self._size = 0
        self._in_use: list[str] = []
        self._before: set[str] = set()

    def owns(self, module: str) -> bool:
        return _top(module) in self._names

    def search_in(self, folder: Path) -> None:
        super().search_in(folder)
        self._go()
        self._folders.append(folder)
        self._size = 0
        self._come()

    def shares(self, name: str) -> bool:
        return name in sys.modules and _is_library(name)

    def _come(self) -> None:
        if len(sys.modules) != self._size:
            self._before = set(map(_top, list(sys.modules)))
            self._take({name for name in self._before if not _is_library(name) and self._has(name)})
        self._exchange()

    def _go(self) -> None:
        if len(sys.modules) != self._size:
            new = set(map(_top, list(sys.modules))) - self._before
            # Compiled code, such as numpy's, may refuse to be loaded twice.
            own = (name for name in new if not _is_library(name))
            self._take({name for name in own if self._has(name) or not _is_compiled(name)})
        self._exchange()

    def _has(self, name: str) -> bool:
        return any(holds(folder, name) for folder in self._folders)

    def _take(self, names: set[str]) -> None:
        self._names |= names
        self._in_use = [name for name in list(sys.modules) if self.owns(name)]

    def _exchange(self) -> None:
        modules, coming = sys.modules, self._modules
        self._modules = {name: modules.pop(name) for name in self._in_use if name in modules}
        modules.update(coming)
        self._in_use, self._size = list(coming), len(modules)
        sys.path, self._path = self._path, sys.path
        sys.path_importer_cache, self._finders = self._finders, sys.path_importer_cache


def holds(folder: Path, name: str) -> bool:
    return name not in sys.stdlib_module_names and bool(PathFinder.find_spec(name, [str(folder)]))


def _top(module: str) -> str:
    return module.partition(".")[0]


def _is_pythons(entry: str) -> bool:
    return entry == sysconfig.get_path("stdlib") or str(entry).endswith(("lib-dynload", "DLLs"))


def _is_common(name: str) -> bool:
    """Python's, the running script's, or one with which the referee plays the game."""
    games = (_top(entry.module) for entry in installed().values())
    return name in sys.stdlib_module_names or name in ("arena", "__main__", "__mp_main__", *games)


def _is_library(name: str) -> bool:
    """Of a module that is loaded."""
    if _is_common(name):
        return True
    about = getattr(sys.modules.get(name), "__dict__", {})
    place = str(about.get("__file__") or next(iter(about.get("__path__", ())), ""))
    return not place or in_library(place) or "site-packages" in place or "dist-packages" in place


def _is_compiled(package: str) -> bool:
    modules = (module for name, module in list(sys.modules.items()) if _top(name) == package)
    loaders = (getattr(module, "__dict__", {}).get("__loader__") for module in modules)
    return any(isinstance(loader, ExtensionFileLoader) for loader in loaders)
