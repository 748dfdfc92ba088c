"""How soon things start: the command, a bot, and a large season. The baseline is a bare Python."""

import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from benchmarks.season import NAME, season, wait_until
from benchmarks.stack import Arena, python, say

_POLL_SECONDS = 0.005
_PATIENCE_SECONDS = 30


def run(bots: int = 200, repeats: int = 7) -> dict[str, object]:
    """In seconds. "ours" is a bot's start, from its launch until the arena has it online."""
    if bots < 2 or repeats < 1:
        raise SystemExit("--bots must be at least 2, and --repeats at least 1")
    say("The interpreter and the help ...")
    baseline = median(_to_finish("-c", "pass") for _ in range(repeats))
    helping = median(_to_finish("-m", "arena", "--help") for _ in range(repeats))
    with season() as played:
        say("A bot ...")
        ours = median(_to_come_online(played.arena, f"early {each}") for each in range(repeats))
        say(f"A season of {bots} bots ...")
        fixtures, playing = _to_play(played.arena, bots)
    return {
        "ours": round(ours, 3),
        "baseline": round(baseline, 3),
        "ratio": round(ours / baseline, 1),
        "help": round(helping, 3),
        "help_ratio": round(helping / baseline, 1),
        "season": round(playing, 3),
        "season_ratio": round(playing / baseline, 1),
        "fixtures": fixtures,
    }


def _to_finish(*arguments: str) -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def _to_come_online(arena: Arena, name: str) -> float:
    token = arena.client.register(name).token
    environment = {"ARENA_URL": arena.stack.layout.referees[0], "ARENA_TOKEN": token}
    began = time.perf_counter()
    with python(["-m", "arena", "bot", "run", "random", "--quiet"], environment):
        return _since(
            began, lambda: any(bot.online for bot in arena.client.bots() if bot.name == name)
        )


def _to_play(arena: Arena, bots: int) -> tuple[int, float]:
    """A round robin's fixtures, and the time from the call that creates it to its first move."""
    names = [f"bot {number}" for number in range(bots)]
    with ThreadPoolExecutor(8) as pool:
        tokens = [each.token for each in pool.map(arena.client.register, names)]
    file = arena.folder.path / "tokens"
    file.write_text("\n".join(tokens))
    crowd = ["-m", "benchmarks.crowd", arena.stack.layout.referees[0], "1", str(file)]
    arena.undo.enter_context(python(crowd))
    wait_until(
        lambda: {bot.name for bot in arena.client.bots() if bot.online} >= set(names),
        "the bots to connect",
    )
    arena.client.join_league(NAME, names)
    began = time.perf_counter()
    arena.client.create_season(NAME, names, league=NAME)
    seconds = _since(began, lambda: arena.total("arena_moves_total"))
    return arena.client.season(NAME).fixtures, seconds


def _since(began: float, happened: Callable[[], object]) -> float:
    while not happened():
        if time.perf_counter() > began + _PATIENCE_SECONDS:
            raise SystemExit(f"nothing had started after {_PATIENCE_SECONDS} s")
        time.sleep(_POLL_SECONDS)
    return time.perf_counter() - began
