"""Bots that go wrong, each in one way. Tests name them as `FILE:Class`."""

import ctypes
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

from arena.sdk import Bot, Move, Phase


def spec(name):
    return f"{__file__}:{name}"


def as_program(name):
    return f"exec:'{sys.executable}' -m arena bot run --quiet '{spec(name)}'"


class Passive(Bot):
    def move(self, view):
        return view.legal[0]


class Superstitious(Bot):
    """Draws on every source of chance that an author might."""

    def move(self, view):
        if view.phase is not Phase.PLAY:
            return view.legal[0]
        cards = list(set(view.playable))
        return Move.play(random.choice([self.rng.choice(cards), cards[0]]))


class Specialist(Passive):
    games = ("single-pack",)


class Raises(Bot):
    def move(self, view):
        return 1 // 0


class Cheats(Bot):
    def move(self, view):
        return "play 7S"


class ReturnsNothing(Bot):
    def move(self, view):
        pass


class SoreLoser(Passive):
    def finish(self, outcome):
        raise RuntimeError("no handshake")


class Dawdles(Passive):
    def start(self):
        time.sleep(0.2)


class Chatters(Passive):
    @classmethod
    def load(cls):
        print("loading ♠")

    def start(self):
        os.write(1, b"through the descriptor\n")


class Spins(Bot):
    def move(self, view):
        while True: pass  # noqa: E701  # fmt: skip


class Sleeps(Bot):
    def move(self, view):
        time.sleep(1000)


class KeepsTheLock(Bot):
    def move(self, view):
        return sum(range(10**15))


class NeverLoads(Passive):
    @classmethod
    def load(cls):
        time.sleep(1000)


class Exits(Bot):
    def move(self, view):
        print("last words")
        os._exit(7)


class Crashes(Bot):
    def move(self, view):
        return ctypes.string_at(0)


class HangsInGameThree(Passive):
    """Starts a process too, and tells the test both ids."""

    def start(self):
        if self.sitting.game == 3:
            child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(1000)"])
            Path("draft").write_text(f"{os.getpid()} {child.pid}")
            Path("draft").rename("pids")
            time.sleep(1000)


class Frozen(Passive):
    """Its whole process is stopped for a while, as by an overloaded machine."""

    def start(self):
        wake = f"import os, time; time.sleep(1); os.kill({os.getpid()}, {int(signal.SIGCONT)})"
        waker = subprocess.Popen([sys.executable, "-c", f"input(); {wake}"], stdin=subprocess.PIPE)
        waker.stdin.write(b"\n")
        waker.stdin.close()
        os.kill(os.getpid(), signal.SIGSTOP)


class Signs(Passive):
    """Leaves a file for each process in which it plays, and waits until there are two."""

    def start(self):
        Path(f"{os.getpid()}.pid").touch()
        while len(list(Path().glob("*.pid"))) < 2:
            time.sleep(0.02)
