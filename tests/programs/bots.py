"""Programs that read lines, well or badly."""

import sys

LOOP = """\
import os, sys, time
turns = 0
{start}
for line in sys.stdin:
    word, _, rest = line.strip().partition(" ")
    {hear}
    if word == "isready":
        {ready}
    elif word == "legal":
        move = rest.split(", ")[0]
    elif word == "go":
        turns += 1
        {go}
"""
SAY = "os.write(1, move.encode() + b'\\n')"


def source(start="", hear="", ready="os.write(1, b'ready\\n')", go=SAY):
    return LOOP.format(start=start, hear=hear, ready=ready, go=go)


def piped(folder, **parts):
    """`-E` leaves its standard output buffered, whatever the environment says."""
    (file := folder / "lines.py").write_text(source(**parts))
    return f"pipe:'{sys.executable}' -ES '{file}'"


ROUGH = {
    "forgets to flush": ({"go": "print(move)"}, "timeout", "standard output is flushed"),
    "ends no line": ({"go": "os.write(1, move.encode())"}, "timeout", "only once it is ended"),
    "logs before its move": (
        {"go": f"os.write(1, b'thinking hard\\n'); {SAY}"},
        "error",
        "'thinking hard', which is not a move: only answers go to standard output",
    ),
    "logs after its move": (
        {"go": "os.write(1, move.encode() + b'\\ndone\\n')"},
        "error",
        "'done' when it was not asked: only answers go to standard output",
    ),
    "floods with lines": ({"go": "while True: os.write(1, b'x\\n' * 99)"}, "error", "flooded"),
    "floods with one line": ({"go": "while True: os.write(1, b'x' * 999)"}, "error", "flooded"),
    "exits": ({"go": "sys.exit(3)"}, "error", "the bot exited with status 3"),
    "crashes": ({"go": "os.abort()"}, "error", "the bot was killed by SIGABRT"),
    "reports an error": ({"go": "os.write(1, b'error no idea\\n')"}, "error", "no idea"),
    "misspells its move": ({"go": "os.write(1, b'play XX\\n')"}, "malformed", "'xx'"),
    "breaks the rules": ({"go": "os.write(1, b'bid 1\\n')"}, "illegal", "seat"),
}
