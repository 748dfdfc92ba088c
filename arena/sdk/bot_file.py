"""Importing an author's file, whatever it is called, however it was saved and wherever it lies."""

import linecache
import marshal
import re
import site
import sys
from contextlib import suppress
from hashlib import sha256
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import (
    MAGIC_NUMBER,
    cache_from_source,
    decode_source,
    find_spec,
    module_from_spec,
)
from pathlib import Path
from types import CodeType, ModuleType

from arena.files.text import read_text
from arena.files.uploads.layout import (
    Sources,
    down_to,
    folder_of_data,
    has_data,
    imported_by,
    read_sources,
)
from arena.sdk.imports import SAMPLES, Imports, holds
from arena.sdk.workdir import Workdir

_RELATIVE_IMPORT = re.compile(r"^[ \t]*from +(\.+)", re.MULTILINE)
_FOLDERS_ABOVE = 3
_UPLOADS_BYTECODE, _HEADER_BYTES = MAGIC_NUMBER + b"\x01\0\0\0", 16
"""The flags of PEP 552 for a file that is not checked against its source."""


def read_source(path: Path) -> str:
    """The file's text, with plain line ends."""
    with suppress(OSError, UnicodeError, SyntaxError):
        if "\0" not in (source := decode_source(path.read_bytes())):
            return source
    return read_text(path)  # Only for what Python itself would refuse.


def import_file(path: Path, source: str, folder: Path | None = None) -> tuple[ModuleType, Workdir]:
    """Run the file as a module, only once, in `folder` or else where its data lies.

    Raises whatever the file raises.
    """
    path, imports = path.resolve(), Imports.present
    if path in imports.files:
        return imports.files[path]
    dots = max(map(len, _RELATIVE_IMPORT.findall(source)), default=0)
    top = _top_package(path, dots)
    sources = (read_sources(top) if top else {}) | {path.name: source}
    workdir, before = Workdir(folder or _working_folder(path, top, sources)), set(sys.modules)
    searched = _folders_to_search(path, top, sources)
    for each in searched:
        imports.search_in(each)
        _make_way_for(each, keep=path.stem if each == path.parent else "")
    try:
        with workdir.loading():
            package = _name_in(sources, top or path.parent, searched)
            if top and dots:
                module = _import_in_package(path, top, package or _free_name(top))
                workdir.modules.append(module)
            else:
                if package:
                    _import_package(top or path.parent, package)
                module = _import_alone(path, source, workdir)
    finally:
        new = [name for name in sys.modules.keys() - before if "." not in name]
        imports.origins |= {name: each for each in searched for name in new if holds(each, name)}
    imports.files[path] = module, workdir
    return module, workdir


def _top_package(path: Path, dots: int) -> Path | None:
    """The outermost package around the file. A relative import shows one that has no mark."""
    top = None
    for level, folder in enumerate(path.parents, 1):
        if level > dots and not (folder / "__init__.py").is_file():
            break
        top = folder
    return top


def _working_folder(path: Path, top: Path | None, sources: Sources) -> Path:
    """The present one is for a bot that counts on being started there, or that has no data."""
    root = top.parent if top else path.parent
    own = down_to(root.parent if root.name == "src" else root, path)
    if {*own} == {here := Path.cwd()}:
        return here
    found = folder_of_data([*own, here], read_sources(path.parent, deep=False) | sources)
    return found or (own[0] if any(map(has_data, own)) else here)


def _folders_to_search(path: Path, top: Path | None, sources: Sources) -> list[Path]:
    """Those above the file that hold what it imports, its `src`, and last its own."""
    own = [each for each in (path.parent / "src", path.parent) if each.is_dir()]
    depth = len(path.relative_to(top or path.parent).parts)
    above = path.parents[1 : depth + _FOLDERS_ABOVE]
    others = [each for folder in above for each in (folder, folder / "src")]
    found = []
    for name in sorted(imported_by(sources)):
        if not _is_installed(name) and not any(holds(each, name) for each in own):
            found += [each for each in others if holds(each, name)][:1]
    return list(dict.fromkeys([*found, *own]))


def _name_in(sources: Sources, package: Path, searched: list[Path]) -> str:
    """The name by which a package imports itself, which an upload's folder may have lost."""
    for name in sorted(imported_by(sources)):
        if not _is_installed(name) and not any(holds(each, name) for each in searched):
            uses = rf"\b(?:import {name}\.|from {name}(?:\.| import ))(\w+)"
            parts = (part for source in sources.values() for part in re.findall(uses, source))
            if any(holds(package, part) for part in parts):
                return name
    return ""


def _import_alone(path: Path, source: str, workdir: Workdir) -> ModuleType:
    name = _module_name(path)
    module = module_from_spec(ModuleSpec(name, None, origin=str(path)))
    module.__file__ = str(path)
    workdir.modules.append(module)
    # Tracebacks then show the lines that ran, even of a file that is in UTF-16 or since edited.
    linecache.cache[str(path)] = (len(source), None, source.splitlines(True), str(path))
    _run(module, source, path)
    return module


def _import_in_package(path: Path, top: Path, package: str) -> ModuleType:
    _import_package(top, package)
    parts = path.relative_to(top).with_suffix("").parts
    return import_module(".".join([package, *parts]).removesuffix(".__init__"))


def _import_package(folder: Path, name: str) -> None:
    if list(getattr(sys.modules.get(name), "__path__", ())) == [str(folder)]:
        return
    _forget(name)
    package = module_from_spec(ModuleSpec(name, None, is_package=True))
    package.__path__.append(str(folder))
    package.__file__ = str(mark := folder / "__init__.py")
    Imports.present.origins[name] = folder.parent
    _run(package, read_source(mark) if mark.is_file() else "", mark)


def _run(module: ModuleType, source: str, path: Path) -> None:
    sys.modules[module.__name__] = module
    try:
        exec(_compiled(source, path), vars(module))
    except BaseException:
        sys.modules.pop(module.__name__, None)
        raise


def _compiled(source: str, path: Path) -> CodeType:
    """Only an upload's bytecode is used. Any other goes by the clock, and may miss a quick edit."""
    with suppress(OSError):
        if (data := Path(cache_from_source(str(path))).read_bytes()).startswith(_UPLOADS_BYTECODE):
            code: CodeType = marshal.loads(data[_HEADER_BYTES:])
            return code
    return compile(source, str(path), "exec", dont_inherit=True)


def _make_way_for(folder: Path, keep: str) -> None:
    """Forget other bots' neighbours that have namesakes here, as two versions of one bot do."""
    for name, origin in list(Imports.present.origins.items()):
        if origin != folder and name != keep and holds(folder, name):
            _forget(name)


def _forget(name: str) -> None:
    Imports.present.origins.pop(name, None)
    for each in [each for each in sys.modules if each.partition(".")[0] == name]:
        del sys.modules[each]


def _is_installed(name: str) -> bool:
    if name in sys.stdlib_module_names or name == SAMPLES or Imports.present.shares(name):
        return True
    return bool(PathFinder.find_spec(name, [*site.getsitepackages(), site.getusersitepackages()]))


def _module_name(path: Path) -> str:
    """The file's own name if that is free, so that its pickles can be read in any process."""
    name = path.stem
    if name.isidentifier() and name not in sys.modules:
        spec = find_spec(name)
        if spec is None or spec.origin == str(path):
            return name
    return _made_up_name(path)


def _free_name(package: Path) -> str:
    name = package.name
    free = name.isidentifier() and not _is_installed(name) and not holds(package, name)
    return name if free else _made_up_name(package)


def _made_up_name(path: Path) -> str:
    return f"bot_{sha256(bytes(path)).hexdigest()[:12]}"
