"""Importing an author's file, whatever it is called and however it was saved."""

import linecache
import site
import sys
from contextlib import suppress
from hashlib import sha256
from importlib import invalidate_caches
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import decode_source, find_spec, module_from_spec
from pathlib import Path
from types import ModuleType

_files: dict[Path, ModuleType] = {}
_homes: dict[str, Path] = {}
"""The folder of each module or package that came from a bot's folder."""


def read_source(path: Path) -> str:
    """The file's text, with plain line ends."""
    with suppress(OSError, UnicodeError, SyntaxError):
        if "\0" not in (source := decode_source(path.read_bytes())):
            return source
    from arena.files import read_text  # Only for what Python itself would refuse.

    return read_text(path)


def import_file(path: Path, source: str) -> ModuleType:
    """Run the file as a module, once in a process. Raises whatever the file raises."""
    path = path.resolve()
    if path in _files:
        return _files[path]
    folder = path.parent
    search_in(folder)
    _make_way_for(folder, keep=path.stem)
    name = _module_name(path)
    module = module_from_spec(ModuleSpec(name, None, origin=str(path)))
    module.__file__ = str(path)
    # Tracebacks then show the lines that ran, even of a file that is in UTF-16 or since edited.
    linecache.cache[str(path)] = (len(source), None, source.splitlines(True), str(path))
    before = set(sys.modules)
    sys.modules[name] = module
    try:
        exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
    except BaseException:
        sys.modules.pop(name, None)
        raise
    finally:
        new = sys.modules.keys() - before
        _homes.update({each: folder for each in new if "." not in each and _holds(folder, each)})
    _files[path] = module
    return module


def search_in(folder: Path) -> None:
    """Let imports find the folder's modules: before installed ones, but after Python's own.

    A bot called `random.py` or `queue.py` must not stand in for the standard library.
    """
    if str(folder) in sys.path:
        sys.path.remove(str(folder))
    later = {*site.getsitepackages(), site.getusersitepackages(), *map(str, _homes.values())}
    places = (place for place, entry in enumerate(sys.path) if entry in later)
    sys.path.insert(next(places, len(sys.path)), str(folder))
    invalidate_caches()


def _make_way_for(folder: Path, keep: str) -> None:
    """Forget other bots' neighbours that have namesakes here, as two versions of one bot do."""
    for name, home in list(_homes.items()):
        if home != folder and name != keep and _holds(folder, name):
            del _homes[name]
            for each in [each for each in sys.modules if each.partition(".")[0] == name]:
                del sys.modules[each]


def _holds(folder: Path, name: str) -> bool:
    return name not in sys.stdlib_module_names and bool(PathFinder.find_spec(name, [str(folder)]))


def _module_name(path: Path) -> str:
    """The file's own name if that is free, so that its pickles can be read in any process."""
    name = path.stem
    if name.isidentifier() and name not in sys.modules:
        spec = find_spec(name)
        if spec is None or spec.origin == str(path):
            return name
    return f"bot_{sha256(bytes(path)).hexdigest()[:12]}"
