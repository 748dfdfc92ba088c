"""Games a minute in one slot of a runner, against the same bots with no arena and no sandbox."""

import asyncio
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.client import Client
from arena.files.starter import write_starter
from arena.league import Result
from arena.match import unseal
from arena.store import Store
from arena.v1.uploads_pb2 import TRIAL_STATE_FAILED
from benchmarks.stack import arena, say

_BOTS = ("north", "east", "south", "west")
_SOURCE = "{}from sample_bots.greedy import Greedy\n\n\nclass {}(Greedy):\n    pass\n"
_LOCAL_GAMES = 400
_WARM_UP_MATCHES = 6


def run(
    seconds: float = 60, game: str = "partnership", imports: str = "", language: str = ""
) -> dict[str, object]:
    """Four uploads of `greedy` play a round robin, in mirrored matches of two games.

    The runner and its sandboxes share one core. Each bot also `imports` that package, which is
    installed for it, or else is the starter of a `language`.
    """
    os.environ["ARENA_RUNNER_SLOTS"] = "1"
    with TemporaryDirectory(prefix="arena-") as scratch:
        if imports:
            (requirements := Path(scratch, "requirements.txt")).write_text(imports)
            os.environ["ARENA_REQUIREMENTS"] = str(requirements)
        files = [
            write_starter(name, Path(scratch), language).bot
            if language
            else greedy_file(Path(scratch), name, imports)
            for name in _BOTS
        ]
        plain = [greedy_file(Path(scratch), f"plain_{name}") for name in _BOTS[:2]]
        # On both sides of the season, since a machine's speed drifts.
        before = _local_seconds(plain, game)
        figures = _season(files, game, seconds)
        after = _local_seconds(plain, game)
    ours, baseline = figures.pop("ours"), 60 * 2 * _LOCAL_GAMES / (before + after)
    faults = figures.pop("faults")
    return {
        "ours": round(ours, 1),
        "baseline": round(baseline),
        "ratio": round(ours / baseline, 4),
        **figures,
        "failures": [f"{faults} faults were charged"] if faults else [],
    }


def greedy_file(folder: Path, name: str, imports: str = "") -> Path:
    path = folder / f"{name}.py"
    path.write_text(_SOURCE.format(f"import {imports}\n" if imports else "", name.title()))
    return path


def _season(files: list[Path], game: str, seconds: float) -> dict[str, float]:
    with arena() as running:
        client = running.client
        client.update_league("main", matchmaking=False)
        client.create_league("uploads", game, admit="uploads", mirrored=True, matchmaking=False)
        say("The trials ...")
        for name, file in zip(_BOTS, files, strict=True):
            upload(client, file, name)
        client.join_league("uploads", _BOTS)
        say("The season ...")
        client.create_season("speed", _BOTS, league="uploads", games=2, cycles=1_000)
        while running.played("speed") < _WARM_UP_MATCHES:
            time.sleep(0.2)
        time.sleep(seconds)
        client.pause_season("speed")
        ended = asyncio.run(_results(running.redis_url))
        # From the end of one match to the end of another, so that no part of one is lost.
        first, *rest = ended[_WARM_UP_MATCHES - 1 :]
        games = [game for each in rest for game in unseal(client.record(each.match))[0].games]
    deals = [deal for each in games for deal in each.deals]
    return {
        "ours": 60 * len(games) / (rest[-1].ended - first.ended),
        "games": len(games),
        "moves_a_game": round(sum(len(deal.each_move()) for deal in deals) / len(games)),
        "between_matches": round(
            (rest[-1].ended - first.ended - sum(each.ended - each.began for each in rest))
            / len(rest),
            3,
        ),
        "faults": sum(len(deal.faults) for deal in deals),
    }


async def _results(redis_url: str) -> list[Result]:
    async with Store.at(redis_url) as store:
        log = store.results.entries()
        return [each async for each in log if isinstance(each, Result) and each.season]


def upload(client: Client, path: Path, name: str) -> None:
    client.submit(path, name)
    while not (version := client.versions(name)[-1]).current:
        if version.state == TRIAL_STATE_FAILED:
            raise SystemExit(f"{name} failed its trial: {version.failure}")
        time.sleep(0.2)


def _local_seconds(files: list[Path], game: str) -> float:
    """What `arena play` takes in one process, less its start."""

    def timed(games: int) -> float:
        options = ["--game", game, "--games", str(games), "--jobs", "1"]
        command = [sys.executable, "-m", "arena", "play", *map(str, files), *options]
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - start

    say("Local play ...")
    timed(2)  # The first run may have bytecode to write.
    return timed(_LOCAL_GAMES + 2) - timed(2)
