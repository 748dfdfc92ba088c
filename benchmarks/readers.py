"""What callers who repeat the largest reads cost a referee that is playing flat out."""

import asyncio
import threading
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
from google.protobuf.message import Message

from arena.v1 import bots_pb2, exports_pb2, ladders_pb2, leagues_pb2, matches_pb2, seasons_pb2
from arena.wire.channels import open_channel
from arena.wire.tls import HEALTH_CHECK
from benchmarks.crowded import LONG, crowd
from benchmarks.season import Spell, season
from benchmarks.stack import say

_WARM_UP_SECONDS = 3
_TURNS = 3
_PROBE_SECONDS, _BETWEEN_PROBES = 1, 0.002
_BETWEEN_READS = 0.1
"""So that all the readers together keep within one caller's limit."""


def run(
    seconds: float = 30,
    tables: int = 512,
    bots: int = 10_000,
    leagues: int = 50,
    games: int = 10_000,
) -> dict[str, object]:
    """`ours` is moves a second beside the readers, and `baseline` without. They take turns.

    `held_ms` is the longest wait for a health check, which the tables' loop answers, during each
    read. It is taken before play begins, since play holds the loop too.
    """
    if min(bots, games) < 2:
        raise SystemExit("--bots and --games must be at least 2")
    with season() as played, open_channel(played.arena.stack.layout.referees[0], None) as channel:
        say("Filling the arena ...")
        reads = _reads(asyncio.run(crowd(played.arena.redis_url, bots, leagues, games)))
        readers = _Readers(channel)
        say("Each read alone ...")
        idle = _longest_wait(channel, readers, {})
        held = {
            method.partition("/")[2]: _longest_wait(channel, readers, {method: request})
            for method, request in reads.items()
        }
        say("The season ...")
        played.start_duel(tables)
        time.sleep(_WARM_UP_SECONDS)
        readers.answered.clear()
        spells = []
        for _ in range(_TURNS):
            alone = played.watch(seconds / _TURNS / 2)
            with readers.repeating(reads):
                spells.append((alone, played.watch(seconds / _TURNS / 2)))
        failures = played.failures()
    alone, beside = map(Spell.total, zip(*spells, strict=True))
    ours, baseline = beside.moves / beside.seconds, alone.moves / alone.seconds
    return {
        "ours": round(ours),
        "baseline": round(baseline),
        "ratio": round(ours / baseline, 3),
        "longest_held_ms": max(held.values()),
        "held_ms": {"no read": idle, **held},
        "referee_us_a_move": {
            "ours": beside.each_move(beside.referee_cpu),
            "baseline": alone.each_move(alone.referee_cpu),
        },
        "answered": readers.answered,
        "failures": failures + sorted(readers.failures),
    }


def _reads(match: str) -> dict[str, Message]:
    """Those that need no token, and grow with the arena."""
    return {
        "MatchService/GetMatch": matches_pb2.GetMatchRequest(id=match),
        "MatchService/GetRecord": matches_pb2.GetRecordRequest(id=match),
        "BotService/ListBots": bots_pb2.ListBotsRequest(),
        "LeagueService/ListLeagues": leagues_pb2.ListLeaguesRequest(),
        "LadderService/GetLadder": ladders_pb2.GetLadderRequest(),
        "SeasonService/GetSeason": seasons_pb2.GetSeasonRequest(name=LONG),
        "ExportService/GetResults": exports_pb2.GetResultsRequest(season=LONG),
    }


class _Readers:
    """They parse no reply, to take little of the machine."""

    def __init__(self, channel: grpc.Channel) -> None:
        self.answered: Counter[str] = Counter()
        self.failures: set[str] = set()
        self._channel = channel

    @contextmanager
    def repeating(self, reads: Mapping[str, Message]) -> Iterator[None]:
        """Each on a thread of its own. The block's end waits for those that are under way."""
        stop = threading.Event()
        with ThreadPoolExecutor(len(reads) + 1) as pool:
            threads = [pool.submit(self._repeat, *read, stop) for read in reads.items()]
            try:
                yield
            finally:
                stop.set()
        for thread in threads:
            thread.result()

    def _repeat(self, method: str, request: Message, stop: threading.Event) -> None:
        call: grpc.UnaryStreamMultiCallable[bytes, bytes]
        call = self._channel.unary_stream(f"/arena.v1.{method}")
        while not stop.is_set():
            try:
                for _ in call(request.SerializeToString()):
                    pass
                self.answered[method.partition("/")[2]] += 1
            except grpc.RpcError as error:
                self.failures.add(f"{method}: {error.details()}")
            stop.wait(_BETWEEN_READS)


def _longest_wait(channel: grpc.Channel, readers: _Readers, reads: Mapping[str, Message]) -> float:
    """In milliseconds, from before the reads begin until after the last has been answered."""
    check: grpc.UnaryUnaryMultiCallable[bytes, bytes] = channel.unary_unary(HEALTH_CHECK)
    stop = threading.Event()

    def probe() -> float:
        longest = 0.0
        while not stop.wait(_BETWEEN_PROBES):
            began = time.perf_counter()
            check(b"")
            longest = max(longest, time.perf_counter() - began)
        return longest

    with ThreadPoolExecutor(1) as pool:
        probing = pool.submit(probe)
        try:
            with readers.repeating(reads):
                time.sleep(_PROBE_SECONDS)
        finally:
            stop.set()
    return round(probing.result() * 1000, 1)
