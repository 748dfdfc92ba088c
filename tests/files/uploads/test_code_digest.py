import re
from itertools import count

import pytest

from arena.files.starter import base_code
from arena.files.uploads.code_digest import code_digest
from arena.rules import GAMES
from tests.files.uploads.samples import folder

RULES = GAMES["partnership"]
GIVEN = base_code(RULES)
PYTHON = """
def weigh(cards, trump):
    total = 0
    for card in cards:
        total += 7 * card.rank if card.suit == trump else card.rank % 5 - 11
    best = sorted(cards, key=lambda card: (card.rank * 3, -total))[total % len(cards)]
    return [best, total * 17 // 19, "done"]
"""
BODY = """
    for (; total < 70; total += 3) { best = best * 31 + total % 7 - cards / 11; }
    if (best > 1000 && cards != 13) { best = (best - cards) * (total + 17) / 19; }
    total = total * total - best * 23 + cards % 29;
    return best + total * 37;
"""
OWN = {
    "py": PYTHON,
    "c": "#define LIMIT(cards) (cards + 2)\n"
    f"int weigh(int cards, int total, int best) {{{BODY}}}\n",
    "cpp": f"auto weigh(int cards, int total, int best) -> int {{{BODY}}}\n",
    "java": f"class Scales {{ int weigh(int cards, int total, int best) {{{BODY}}} }}\n",
    "js": f"function weigh(cards, total, best) {{{BODY}}}\n",
    "rs": "fn weigh(cards: i32, mut total: i32, mut best: i32) -> i32 {"
    f"{BODY.replace('for (; total < 70; total += 3)', 'while total < 70')}}}\n",
}
RENAMED = {"weigh": "score", "cards": "xs", "total": "sum", "best": "id", "LIMIT": "CAP"}


@pytest.fixture
def digest(tmp_path):
    """Of some files, of which the first is the entry."""
    numbers = count()

    def read(files):
        place = folder(tmp_path / str(next(numbers)), {k: v.encode() for k, v in files.items()})
        return code_digest(place, next(iter(files)), RULES)

    return read


def disguised(source, suffix):
    source = re.sub(r"\w+", lambda word: RENAMED.get(word[0], word[0]), source)
    if suffix == "py":
        source = (
            source.replace("    ", "\t")
            .replace(":\n", ":  # mine\n\n")
            .replace('"done"', "'done',")
        )
        return '"""All my own work."""\n' + source.replace("\n", "\r\n")
    source = source.replace(") {\n", ")\n{ // mine, #1\n").replace("l * ", "l/* times */*\n\t")
    return "/** All my own work. */\n" + source.replace("; }", ";\n}").replace("\n", "\r\n")


@pytest.mark.long
@pytest.mark.parametrize("suffix", OWN)
def test_names_comments_layout_and_files_make_no_difference_and_a_number_does(digest, suffix):
    starter, own = GIVEN[f"starter_bot.{suffix}"], OWN[suffix]
    original = digest({f"bot.{suffix}": starter + own}).digest
    files = {f"z.{suffix}": starter, f"lib/a.{suffix}": disguised(own, suffix), "notes.md": "Mine."}
    assert original
    assert digest(files).digest == original
    assert digest({f"bot.{suffix}": disguised(own + starter, suffix)}).digest == original
    assert digest({f"bot.{suffix}": starter + own.replace("17", "18")}).digest not in ("", original)


@pytest.mark.parametrize("suffix", OWN)
def test_a_starter_has_no_digest_even_in_disguise(digest, suffix):
    assert not digest({f"bot.{suffix}": disguised(GIVEN[f"starter_bot.{suffix}"], suffix)}).digest


@pytest.mark.parametrize(
    "source",
    [
        "from sample_bots import Search\nclass Mine(Search):\n    rollouts = 20\n",
        GIVEN["counter.py"] + GIVEN["tricks.py"],
        GIVEN["starter_bot.py"].replace("deal_points // 2", "deal_points // 3"),
    ],
    ids=["a subclass", "pasted", "one number changed"],
)
def test_what_adds_next_to_nothing_has_no_digest(digest, source):
    assert digest({"bot.py": source, "report.pdf": "It is mine."}) == ("", False)


def test_a_file_of_data_that_the_code_names_is_noticed(digest):
    assert digest({"bot.py": "load('weights.npz')", "weights.npz": "1"}) == ("", True)


def test_a_renamed_module_or_header_and_semicolons_in_javascript_make_no_difference(digest):
    one = digest({"a.js": "const b = require('./b');\n", "b.js": OWN["js"]})
    two = digest({"a.js": 'const c = require("./c")\n', "c.js": OWN["js"].replace(";\n", "\n")})
    assert one.digest == two.digest != ""
    one, two = (digest({"a.c": f'#include "{h}"\n', h: OWN["c"]}) for h in ("b.h", "c.h"))
    assert one.digest == two.digest != ""


def test_what_python_cannot_parse_is_still_read_and_an_executable_is_its_bytes(digest):
    assert digest({"bot.py": PYTHON, "old.py": "print 'x' " + "(" * 500 + "\0"}).digest
    assert digest({"a": "\x7fELF1"}) == digest({"b": "\x7fELF1"}) != digest({"a": "\x7fELF2"})
