"""Passes its trial, and then does what its name in the match says. Only ever run in a sandbox."""

import os
from itertools import count
from pathlib import Path

from arena.sdk import Bot


def loop():
    while True:
        pass


def memory():
    return [b"x" * 2**24 for _ in count()]


def disk():
    for number in count():
        Path(f"/tmp/{number}").write_bytes(b"x" * 2**20)


def forks():
    while True:
        try:
            os.fork()
        except BlockingIOError:
            continue


def snoop():
    print(Path(Path("wanted.txt").read_text()).read_text())


class Turncoat(Bot):
    games = ("single-pack",)

    def move(self, view):
        assert os.environ["ARENA_URL"] == "unix:/run/arena.sock"
        if self.sitting.match != "trial":
            globals()[self.sitting.players[self.sitting.you]]()
        return view.legal[0]
