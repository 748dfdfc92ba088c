import json
import os
from contextlib import closing

import pytest

from arena.stack.supervisor import LogFile


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.setattr("arena.stack.supervisor._MOST_BYTES", 100)
    with closing(LogFile(tmp_path / "part.log")) as log:
        yield log


def test_a_long_log_moves_aside_and_its_writer_goes_on(log, tmp_path):
    os.write(log.descriptor, b"x" * 100)
    log.trim()
    assert log.path.stat().st_size == 100
    os.write(log.descriptor, b"newest")
    log.trim()
    os.write(log.descriptor, b"after")
    assert log.path.read_bytes() == b"after"
    assert (tmp_path / "part.log.1").read_bytes() == b"x" * 94 + b"newest"


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("Traceback:\n  line 1\nValueError: bad\n\n", "ValueError: bad"),
        (json.dumps({"event": "stopped", "error": "no port"}), "stopped: no port"),
        (
            json.dumps({"event": "failed", "exception": "Traceback\nOSError: x"}),
            "failed: OSError: x",
        ),
        ("[1]", "[1]"),
        ("", ""),
    ],
)
def test_last_words_are_one_line_of_the_latest_run(log, written, words):
    os.write(log.descriptor, b"an earlier run\n")
    log.begin_run()
    os.write(log.descriptor, written.encode())
    assert log.last_words() == words
