"""The three folders of a runtime: Python with its packages, the SDK, and the operator's extras.

They are copies, so that they hold nothing else, have their bytecode, can be read by any uid, and do
not change under a running bot. Each is built once, and named by a hash of what went into it.
"""

import os
import shutil
import stat
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Collection, Iterator
from hashlib import sha256
from importlib import metadata
from importlib.util import cache_from_source, find_spec
from pathlib import Path

from filelock import FileLock

from arena.errors import Unavailable, one_line
from arena.files.text import read_text

ROOT = Path("/runtime")
PYTHON = ROOT / "bin/python"
_SITE = Path(sysconfig.get_path("purelib", "venv", {"base": "."}))
SDK = ROOT / _SITE / "sdk"
EXTRAS = ROOT / _SITE / "extras"

DISTRIBUTION = "pinochle-arena"
PACKAGES = (
    *("charset-normalizer", "grpcio", "msgspec", "numpy", "platformdirs", "protobuf"),
    "typing_extensions",
)
_SDK_PARTS = (
    *("files", "games", "league", "local", "match", "openspiel", "pinochle"),
    *("programs", "rules", "sdk", "v1", "wire"),
)
_NOT_FOR_BOTS = {"__pycache__", "site-packages", "dist-packages", "test", "tests"}
_NOT_IN_STDLIB = ("config-", "ensurepip", "idlelib", "lib2to3", "sitecustomize", "turtledemo")

_Files = dict[Path, Path]
"""The source of each file in a layer."""


def python_layer(cache: Path, hidden: Collection[Path]) -> Path:
    """A virtual environment with its own Python in `base`, to be mounted at `ROOT`."""

    def build(folder: Path) -> None:
        _copy(_interpreter(hidden) | _packages(), folder)
        for empty in (PYTHON.parent, SDK, EXTRAS):
            (folder / empty.relative_to(ROOT)).mkdir()
        (folder / PYTHON.relative_to(ROOT)).symlink_to("../base/bin/python")
        (folder / "pyvenv.cfg").write_text(
            f"home = {ROOT}/base/bin\ninclude-system-site-packages = false\n"
        )
        (folder / _SITE / "layers.pth").write_text(f"{SDK}\n{EXTRAS}\n")

    return _layer(cache, "python", [sys.base_prefix, *_pins()], build)


def sdk_layer(cache: Path) -> Path:
    """The SDK, the sample bots and the modules of `inside`, to be mounted at `SDK`."""
    arena, samples, inside = _home("arena"), _home("sample_bots"), Path(__file__).parent / "inside"
    parts = [file for part in _SDK_PARTS for file in (arena / part).rglob("*.py")]
    files = {
        **{"arena" / file.relative_to(arena): file for file in [*arena.glob("*.py"), *parts]},
        **{"sample_bots" / file.relative_to(samples): file for file in samples.rglob("*.py")},
        **{Path("_inside", file.name): file for file in inside.glob("*.py")},
    }
    ours = metadata.distribution(DISTRIBUTION)
    about = {name: ours.read_text(name) or "" for name in ("METADATA", "entry_points.txt")}

    def build(folder: Path) -> None:
        _copy(files, folder)
        (information := folder / f"pinochle_arena-{ours.version}.dist-info").mkdir()
        for name, text in about.items():
            (information / name).write_text(text, encoding="utf-8")

    sources = [f"{name}\n{files[name].read_text(encoding='utf-8')}" for name in sorted(files)]
    return _layer(cache, "sdk", [*about.values(), *sources], build)


def extras_layer(cache: Path, requirements: Path) -> Path:
    """What a requirements file asks for, to be mounted at `EXTRAS`."""
    wanted = read_text(requirements)

    def build(folder: Path) -> None:
        listing, pins = folder / "requirements.txt", folder / "constraints.txt"
        listing.write_text(wanted, encoding="utf-8-sig")  # Without a mark, pip goes by the locale.
        pins.write_text("\n".join(_pins()))
        pip = [sys.executable, "-m", "pip", "install", "--no-input", "--disable-pip-version-check"]
        done = subprocess.run(
            [*pip, "--no-compile", "--target", folder, "-r", listing, "-c", pins],
            cwd=requirements.parent,
            capture_output=True,
            text=True,
            errors="replace",
        )
        for file in (listing, pins):
            file.unlink()  # It may hold the password of a package index.
        if done.returncode:
            lines = done.stderr.strip().splitlines() or [f"status {done.returncode}"]
            errors = [line.removeprefix("ERROR: ") for line in lines if line.startswith("ERROR: ")]
            cause = one_line("; ".join(errors or lines[-1:]), 500)
            raise Unavailable(f"pip cannot install the packages in {requirements}: {cause}")

    return _layer(cache, "extras", [wanted, *_pins()], build)


def open_to_all(folder: Path) -> None:
    """Let any uid read what is in the folder, if it can get there. Links are not followed."""
    for path in [folder, *folder.rglob("*")]:
        mode = path.lstat().st_mode
        wanted = 0o555 if stat.S_ISDIR(mode) or mode & stat.S_IXUSR else 0o444
        if mode & wanted != wanted and not stat.S_ISLNK(mode):
            path.chmod(stat.S_IMODE(mode) | wanted)


def _layer(cache: Path, kind: str, inputs: list[str], build: Callable[[Path], None]) -> Path:
    recipe = Path(__file__).read_text(encoding="utf-8")
    key = sha256("\0".join([recipe, sys.version, *inputs]).encode()).hexdigest()[:16]
    folder, draft = cache / f"{kind}-{key}", cache / f"{kind}-draft"
    if folder.exists():
        return folder
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / f"{kind}.lock"):
        if not folder.exists():
            shutil.rmtree(draft, ignore_errors=True)  # Left by a build that was killed.
            try:
                draft.mkdir()
                build(draft)
                # Its status is ignored, since packages ship files that are not meant to compile.
                compile_all = [sys.executable, "-I", "-m", "compileall", "-qq", str(draft)]
                subprocess.run(compile_all, capture_output=True)
                open_to_all(draft)
                draft.rename(folder)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    return folder


def _pins() -> list[str]:
    return [f"{name}=={metadata.version(name)}" for name in PACKAGES]


def _home(package: str) -> Path:
    spec = find_spec(package)
    if not spec or not spec.origin:
        raise metadata.PackageNotFoundError(package)
    return Path(spec.origin).parent


def _interpreter(hidden: Collection[Path]) -> _Files:
    prefix, stdlib = Path(sys.base_prefix), Path(sysconfig.get_path("stdlib"))
    files = [
        file
        for file in _walk(stdlib, hidden)
        if not file.relative_to(stdlib).parts[0].startswith(_NOT_IN_STDLIB)
    ]
    if prefix != Path("/usr"):  # A Python that is not the system's may bring its own libraries.
        files += filter(Path.is_file, stdlib.parent.glob("*.so*"))
    return {
        Path("base/bin/python"): Path(sys.executable),
        **{"base" / file.relative_to(prefix): file for file in files},
    }


def _walk(folder: Path, hidden: Collection[Path]) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.name in _NOT_FOR_BOTS or path.resolve() in hidden:
            continue
        if path.is_dir():
            yield from _walk(path, hidden)
        elif path.is_file():
            yield path


def _packages() -> _Files:
    return {
        _SITE / file: Path(file.locate())
        for name in PACKAGES
        for file in metadata.files(name) or ()
        if not {"..", "__pycache__", "tests"}.intersection(file.parts)
    }


def _copy(files: _Files, folder: Path) -> None:
    for name, source in files.items():
        copies = {source: folder / name}
        # Bytecode that is there already saves compiling it, as the copy keeps the source's time.
        if source.suffix == ".py" and os.access(bytecode := cache_from_source(source), os.R_OK):
            copies[Path(bytecode)] = Path(cache_from_source(folder / name))
        for original, copy in copies.items():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(original, copy)
