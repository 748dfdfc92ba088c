"""The names of bots, leagues and seasons, and the labels of versions."""

import re
import unicodedata

from arena.errors import JOINERS, InvalidInput, quoted

MAX_LENGTH = 40
_JOINERS = dict.fromkeys(map(ord, JOINERS))


def check_name(text: str, what: str = "name") -> str:
    """The name as it will be shown: `text` without the space around it."""
    name = text.strip()
    if not name.translate(_JOINERS).strip():
        raise InvalidInput(f"a {what} cannot be empty")
    if len(name) > MAX_LENGTH:
        raise InvalidInput(
            f"a {what} has at most {MAX_LENGTH} characters, and {quoted(name)} has {len(name)}"
        )
    if not is_printable(name):
        raise InvalidInput(f"a {what} must be printable, and {quoted(name)} is not")
    if "," in fold(name):
        raise InvalidInput(f"a {what} cannot hold a comma, as {quoted(name)} does")
    return name


def is_printable(text: str) -> bool:
    """Whether the text has only such characters as a name may have, or commas."""
    return text.translate(_JOINERS).isprintable()


def fold(name: str) -> str:
    """What two spellings of one name have in common, whatever their case or Unicode form."""
    plain = unicodedata.normalize("NFKC", name.translate(_JOINERS))
    return unicodedata.normalize("NFKC", plain.casefold()).strip()


def safe_name(name: str) -> str:
    """Letters, digits and dashes, which no file system or shell takes for anything else."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name))
    return "-".join(words)[:MAX_LENGTH] or "unnamed"
