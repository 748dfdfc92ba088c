"""Games a minute in one slot of a runner, against the same bots with no arena and no sandbox."""

import os
import subprocess
import sys
import time
from pathlib import Path

from arena.client import Client
from arena.match import unseal
from arena.v1.uploads_pb2 import TRIAL_STATE_FAILED
from benchmarks.stack import arena, say

_BOTS = ("north", "east")
_SOURCE = "from sample_bots.greedy import Greedy\n\n\nclass {}(Greedy):\n    pass\n"
_LOCAL_GAMES = 60


def run(seconds: float = 20, game: str = "partnership") -> dict[str, object]:
    """Two uploads of `greedy`, in mirrored matches of two games, with a sandbox a seat and game."""
    os.environ["ARENA_RUNNER_SLOTS"] = "1"
    with arena() as running:
        client = running.client
        client.update_league("main", matchmaking=False)
        client.create_league("uploads", game, admit="uploads", mirrored=True, matchmaking=False)
        say("The trials ...")
        files = [_upload(client, running.folder.path, name) for name in _BOTS]
        client.join_league("uploads", _BOTS)
        say("The season ...")
        client.create_season("speed", _BOTS, league="uploads", games=2, cycles=1_000)
        # From the end of one match to the end of another, so that no part of one is lost.
        first, start = _next_end(client, 0)
        time.sleep(seconds)
        last, end = _next_end(client, running.played("speed"))
        client.cancel_season("speed")
        ended = [match.id for match in client.matches("speed") if match.digest]
        games = [each for id in ended for each in unseal(client.record(id))[0].games]
        say("Local play ...")
        baseline = (
            60 * _LOCAL_GAMES / (_local(files, game, _LOCAL_GAMES + 2) - _local(files, game, 2))
        )
    ours = 60 * 2 * (last - first) / (end - start)
    deals = [deal for each in games for deal in each.deals]
    faults = sum(len(deal.faults) for deal in deals)
    return {
        "ours": round(ours, 1),
        "baseline": round(baseline),
        "ratio": round(ours / baseline, 4),
        "games": 2 * (last - first),
        "moves_a_game": round(sum(len(deal.each_move()) for deal in deals) / len(games)),
        "failures": [f"{faults} faults were charged"] if faults else [],
    }


def _upload(client: Client, folder: Path, name: str) -> Path:
    path = folder / f"{name}.py"
    path.write_text(_SOURCE.format(name.title()))
    client.submit(path, name)
    while not (version := client.versions(name)[-1]).current:
        if version.state == TRIAL_STATE_FAILED:
            raise SystemExit(f"{name} failed its trial: {version.failure}")
        time.sleep(0.2)
    return path


def _next_end(client: Client, played: int) -> tuple[int, float]:
    while (now := client.season("speed").played) == played:
        time.sleep(0.05)
    return now, time.perf_counter()


def _local(files: list[Path], game: str, games: int) -> float:
    """The seconds that `arena play` takes in one process."""
    options = ["--game", game, "--games", str(games), "--jobs", "1"]
    start = time.perf_counter()
    command = [sys.executable, "-m", "arena", "play", *map(str, files), *options]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start
