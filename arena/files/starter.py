"""A new author's folder: a bot that works and, in Python, its test."""

import json
import re
import shutil
import unicodedata
from dataclasses import dataclass
from importlib import resources
from importlib.resources.abc import Traversable
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from string import Template
from zipfile import ZIP_DEFLATED, ZipFile

from arena.errors import AlreadyExists, InvalidInput, Refused, quoted
from arena.files.languages import Languages, SourceKind, language_named, languages
from arena.files.text import shown
from arena.games.rules import Rules, Spec
from arena.names import MAX_LENGTH, check_name
from arena.samples import samples

_PYTHON = SourceKind(title="Python", suffixes=(".py",))
_DEVICES_OF_WINDOWS = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


@dataclass(frozen=True)
class Starter:
    folder: Path
    bot: Path
    test: Path | None


def write_starter(
    name: str, parent: Path = Path(), language: str = "python", game: Rules | None = None
) -> Starter:
    """Make a folder for the bot of that name. One that exists is refused, and left as it is.

    The bot plays that game; by default, all of Pinochle.
    """
    starter = _plan(name, parent, _suffix(language))
    try:
        starter.folder.mkdir()
        try:
            for path, text in _texts(starter, game).items():
                path.write_text(text, encoding="utf-8")
        except OSError:
            shutil.rmtree(starter.folder, ignore_errors=True)
            raise
    except FileExistsError:
        raise AlreadyExists(
            f"{shown(starter.folder)} is already there: choose another name"
        ) from None
    except OSError as error:
        raise Refused(f"cannot write {shown(starter.folder)}: {error.strerror}") from None
    return starter


def has_starter(language: str) -> bool:
    return _template("bot", _languages()[language].suffixes[0]).is_file()


def base_code(game: Rules) -> dict[str, str]:
    """What every author is given, by file name: each language's starter, and the sample bots."""
    files: dict[str, str] = {}
    for language in filter(has_starter, _languages()):
        starter = _plan("starter", Path(), _suffix(language))
        files |= {path.name: text for path, text in _texts(starter, game).items()}
    for package in sorted({module.partition(".")[0] for module, _ in samples().values()}):
        spec = find_spec(package)  # Unlike `resources`, it loads no game.
        for folder in (spec and spec.submodule_search_locations) or ():
            for file in sorted(Path(folder).glob("*.py")):
                files[file.name] = file.read_text(encoding="utf-8")
    return files


def zip_starter(name: str, language: str, game: Rules) -> tuple[str, bytes]:
    """The name and the bytes of a zip of the folder that `write_starter` makes."""
    starter, zipped = _plan(_words(name) or "my_bot", Path(), _suffix(language)), BytesIO()
    with ZipFile(zipped, "w", ZIP_DEFLATED) as archive:
        for path, text in _texts(starter, game).items():
            archive.writestr(path.as_posix(), text)
    return f"{starter.folder}.zip", zipped.getvalue()


def _languages() -> Languages:
    return {"python": _PYTHON, **languages()}


def _suffix(language: str) -> str:
    known = _languages()
    row = known[name := language_named(language, known)]
    if not has_starter(name):
        raise InvalidInput(f"there is no starter in {row.title}: docs/lines.md says what to write")
    return row.suffixes[0]


def _plan(text: str, parent: Path, suffix: str) -> Starter:
    if re.search(r"[/\\]|^\s*\.\.?\s*$", text):
        raise InvalidInput(
            f"{quoted(text)} is a path: go to where the bot's folder should be, and give a name"
        )
    words = _words(check_name(text)) or "my_bot"
    folder = parent / (f"{words}_bot" if _DEVICES_OF_WINDOWS.fullmatch(words) else words)
    # With this ending, the file hides no other module, and is no keyword or device.
    stem = words.lower().replace("-", "_").removesuffix("_bot") + "_bot"
    test = folder / f"test_{stem}.py" if suffix == ".py" else None
    return Starter(folder, folder / f"{stem}{suffix}", test)


def _words(name: str) -> str:
    """All of a name that means nothing to a shell, a file system or a Python string."""
    plain = unicodedata.normalize("NFKC", name.removesuffix(".py"))[:MAX_LENGTH]
    # Unlike `isalnum`, this keeps the vowel signs of the Indic scripts.
    kept = "".join(char if char == "-" or f"_{char}".isidentifier() else " " for char in plain)
    return "_".join(kept.split()).strip("-_")


def _template(name: str, suffix: str) -> Traversable:
    return resources.files("arena.files") / "templates" / f"{name}{suffix}.tmpl"


def _texts(starter: Starter, game: Rules | None) -> dict[Path, str]:
    files = ((starter.bot, "bot"), (starter.test, "test_bot"))
    return {path: _filled(template, starter, game) for path, template in files if path}


def _filled(template: str, starter: Starter, game: Rules | None) -> str:
    values = {"bot_file": starter.bot.name}
    if isinstance(game, Spec):
        template = f"other_{template}"
        values |= {"game": game.base, "full_name": json.dumps(game.name, ensure_ascii=False)}
    file = _template(template, starter.bot.suffix)
    return Template(file.read_text(encoding="utf-8")).substitute(values)
