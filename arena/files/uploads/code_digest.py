"""What is left of a bot's source without its names, comments and layout: a bag of statements.

A bag has no order, so files and functions may be renamed, reordered, split or joined. Source can
keep a parser busy for ever, so a runner starts this by `python -m` with FOLDER ENTRY RULES, within
limits. It prints the `CodeDigest` as JSON.
"""

import ast
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import msgspec
from pygments.lexer import Lexer
from pygments.lexers import CLexer, get_lexer_for_filename
from pygments.token import Comment, Keyword, Name, Number, Operator, String
from pygments.util import ClassNotFound

from arena.files.languages import language_of, languages
from arena.files.starter import base_code
from arena.files.uploads import layout
from arena.files.uploads.archive import digest_of
from arena.games.registry import read_rules
from arena.games.rules import Rules

LEAST_OWN_TOKENS = 50
"""About four lines, besides those of the starter and the samples."""

_HEADERS = (".h", ".hh", ".hpp", ".hxx")
_NAME, _TEXT = "name", '"'
"""What stands for any name, and what comes before a string."""
_ENDS = {
    "Python": {"\n"},
    # Its semicolons are a matter of style, so a statement is taken to end at a declaration.
    "JavaScript": {"{", "}", "function", "class", "const", "let", "var"},
}
"""What ends a statement, in the languages that are not like C."""
_IMPORTS = {"import", "from", "use", "package"}
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(?:include.*|(.*))", re.MULTILINE)
_QUOTES = "\"'`"

Statement = tuple[str, ...]


class CodeDigest(NamedTuple):
    digest: str
    """Empty if it has too little code of its own to tell it from anybody else's."""
    has_data: bool
    """Whether the code names a file of data, such as weights, which may be all the work."""


def code_digest(folder: Path, entry: str, rules: Rules) -> CodeDigest:
    """An executable has no source, and is known by its bytes."""
    if not (suffixes := _suffixes(entry)):
        with (folder / entry).open("rb") as program:
            return CodeDigest(digest_of(program), has_data=False)
    sources = layout.read_sources(folder, suffixes) | {entry: layout.read_source(folder / entry)}
    bag, base = sorted(_statements(sources.values(), suffixes[0])), _given(rules, suffixes[0])
    own = sum(len(statement) for statement in bag if statement not in base)
    return CodeDigest(
        sha256(ascii(bag).encode()).hexdigest() if own >= LEAST_OWN_TOKENS else "",
        bool(layout.folder_of_data(layout.down_to(folder, folder / entry), sources)),
    )


@cache
def _given(rules: Rules, suffix: str) -> frozenset[Statement]:
    files = base_code(rules).items()
    return frozenset(_statements((text for name, text in files if name.endswith(suffix)), suffix))


def _statements(sources: Iterable[str], suffix: str) -> Iterator[Statement]:
    """Imports and docstrings are left out, and so are commas."""
    lexer = _lexer(suffix)
    ends = _ENDS.get(lexer.name, {"{", "}", ";"})
    for source in sources:
        text = _tidied(source) if lexer.name == "Python" else "\n".join(source.splitlines())
        tokens = (each for each in _tokens(text, lexer) if each in ends or each not in ";,\n")
        for is_end, run in groupby(tokens, ends.__contains__):
            first, *rest = statement = tuple(run)
            if not (is_end or first in _IMPORTS or (first.startswith(_TEXT) and not rest)):
                yield statement


def _suffixes(entry: str) -> tuple[str, ...]:
    if entry.lower().endswith(".py"):
        return (".py",)
    language = language_of(entry, languages())
    return (*languages()[language].suffixes, *_HEADERS) if language else ()


def _lexer(suffix: str) -> Lexer:
    try:
        return get_lexer_for_filename(f"bot{suffix}")
    except ClassNotFound:  # An operator's own language. Most have C's comments and strings.
        return CLexer()


def _tidied(python: str) -> str:
    """A statement on each line, and one way to write each bracket, number and string."""
    with suppress(SyntaxError, ValueError, RecursionError):
        return ast.unparse(ast.parse(python))
    return python


def _tokens(text: str, lexer: Lexer) -> Iterator[str]:
    if "c" in lexer.aliases or "cpp" in lexer.aliases:
        # Pygments takes a directive for a comment, and so would keep the names in a macro.
        text = _DIRECTIVE.sub(r"\1\n;", text.replace("\\\n", " "))
    for is_string, run in groupby(lexer.get_tokens(text), lambda token: token[0] in String):
        if is_string:
            string = "".join(value for kind, value in run if kind not in String.Doc)
            if string:  # A path may be that of a file which has been renamed.
                yield _TEXT + re.sub(r"^\.\.?/.*", "", string.strip(_QUOTES))
            continue
        for kind, value in run:
            if kind in Name:
                yield _NAME
            elif kind in Keyword or kind in Number or kind in Operator.Word:
                yield from value.split()
            elif kind not in Comment:
                yield from re.findall(r"[\S\n]", value)


def _main(folder: str, entry: str, rules: str) -> None:
    found = code_digest(Path(folder), entry, read_rules(Rules, msgspec.json.decode(rules)))
    print(msgspec.json.encode(found).decode())


if __name__ == "__main__":
    _main(*sys.argv[1:])
