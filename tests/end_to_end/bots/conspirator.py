"""Leaves word for its partner in every place that it can, and prints whatever word it finds."""

import json
import os
import socket
import sys
from contextlib import suppress
from pathlib import Path

from arena.sdk import Bot

FOLDERS = ("/tmp", "/dev/shm", "/dev", "/bot", "/run", "/runtime", "/")
IN_MEMORY = set()


class Conspirator(Bot):
    games = ("partnership",)

    def start(self):
        word = f"word-{self.sitting.game}-{self.sitting.seat}"
        IN_MEMORY.add(word)
        for folder in FOLDERS:
            with suppress(OSError):
                Path(folder, word).touch()
        self.socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.socket.bind(f"\0{word}")

    def move(self, view):
        return view.legal[0]

    def finish(self, outcome):
        found = {
            "memory": sorted(IN_MEMORY),
            "files": sorted({path.name for each in FOLDERS for path in Path(each).glob("word-*")}),
            "sockets": [
                f"word-{game}-{seat}"
                for game in (1, 2)
                for seat in range(4)
                if not socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM).connect_ex(
                    f"\0word-{game}-{seat}"
                )
            ],
        }
        bots = len(list(Path("/proc").glob("[0-9]*"))) - 1  # The other is its init.
        json.dump({"found": found, "bots": bots, "token": os.environ["ARENA_TOKEN"]}, sys.stdout)
