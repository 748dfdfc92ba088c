"""Whatever a file holds, it is read or refused in one short line, and cheaply."""

import json
import tracemalloc
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.errors import InvalidInput
from arena.files.export import export_lines
from arena.files.records import read_record
from arena.match import seal
from arena.pinochle.moments import moments
from arena.rules import GAMES
from tests.match.playing import record_of, resealed

ROUNDS = 150
ODD_VALUES = [
    *(None, True, 0, 1, 2, 3, -1, 50, 2**31, 2**63, -(2**64), 10**400, 0.5, 1e308),
    *("", " ", "AS", "pass", "claim", "timeout", "turned-card", "\x1b[2J\n", "x" * 5000),
    *([], {}, [[]], [0], [0, 1], [-1, 9], [0] * 5000, [10**400] * 4, {"\n": 1}),
]


def outcome(data):
    """The record, if it is accepted."""
    try:
        return read_record(data, "file").record
    except InvalidInput as error:
        message = str(error)
    assert message.isprintable(), message
    assert len(message) < 400, message
    return None


def mutate(content, rng):
    """Change one value, found by a walk that stops in the terms about as often as in the games."""
    holder, key = content, rng.choice([*content, *["terms", "games"] * 8])
    while isinstance(
        part := holder.get(key) if isinstance(holder, dict) else holder[key], dict | list
    ):
        if not part or rng.random() < 0.1:
            break
        holder, key = part, rng.choice(list(part) if isinstance(part, dict) else range(len(part)))
    nearby = []
    if isinstance(part, int):
        nearby = [part + 1, part - 1, part * 2]
    elif isinstance(part, str | list):
        cut = rng.randint(0, len(part))
        nearby = [part[:cut], part[cut:], part * 2, part[::-1]]
    holder[key] = json.loads(json.dumps(rng.choice(rng.choice([nearby or ODD_VALUES, ODD_VALUES]))))
    if rng.random() < 0.1:
        del holder[key]


@pytest.mark.long
@pytest.mark.parametrize("game", GAMES)
def test_a_changed_record_under_a_fresh_digest_is_refused_or_else_wholly_usable(game):
    rng, data = Random(game), seal(record_of(game, 0.05, fault_limit=3, deals=2)).data
    accepted = 0
    for _ in range(ROUNDS):
        content = json.loads(data)
        for _ in range(rng.choice([1, 1, 2])):
            mutate(content, rng)
        if record := outcome(resealed(content)):
            accepted += 1
            assert next(export_lines(record))
            assert list(moments(record, 1))
    assert 0 < accepted < ROUNDS / 2


def test_damaged_bytes_are_refused_unless_they_say_the_same():
    record = record_of("two-handed", 0.05, deals=1)
    rng, data = Random(1), seal(record).data
    for _ in range(10 * ROUNDS):
        at = rng.randrange(len(data))
        new = rng.choice(
            [b"", rng.randbytes(1), rng.randbytes(4), b"\\ud800", b"9" * 5000, b"[" * 9]
        )
        assert outcome(data[:at] + new + data[at + rng.choice([0, 1, 1, 20]) :]) in (None, record)


def test_a_record_cut_anywhere_is_said_to_be_cut():
    data = seal(record_of("three-handed", 0.05, games=1, deals=2)).data
    for size in range(1, len(data)):
        with pytest.raises(InvalidInput, match="cut short"):
            read_record(data[:size], "file")


@given(st.binary() | st.text() | st.from_regex(r'[\[\]{}":,0-9e.\\u-]*', fullmatch=True))
def test_noise_is_refused(data):
    assert outcome(data) is None


@pytest.mark.parametrize("depth", [500, 990, 100_000])
@pytest.mark.parametrize("key", [b"terms", b"other", b"kind"])
def test_deep_nesting_is_refused(key, depth):
    nest = b'"%s":%s%s' % (key, b"[" * depth, b"]" * depth)
    assert outcome(seal(record_of()).data[:-1] + b"," + nest + b"}") is None


@pytest.mark.parametrize("kind", ["foreign", "games", "copies"])
def test_no_file_makes_the_reader_allocate_much(kind):
    content = json.loads(seal(record_of()).data)
    if kind == "foreign":
        content = {"rows": [[]] * 500_000}
    else:
        (content["terms"] if kind == "games" else content["terms"]["rules"])[kind] = 10**9
    data = resealed(content)
    tracemalloc.start()
    try:
        assert outcome(data) is None
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()
