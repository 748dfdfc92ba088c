"""Filling a running arena to the stated limits: many bots, many leagues, and one long match."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice

import msgspec
from msgspec.structs import replace

from arena.games.registry import read_rules
from arena.league.from_record import as_recorded
from arena.match import Record, pack_record, seal, unpack_record
from arena.rules import GAMES
from arena.service import bots, leagues
from arena.service.play.open_match import OpenMatch
from arena.service.season import new_season
from arena.store import Presence, Store
from arena.v1.leagues_pb2 import LeagueSettings
from arena.wire.requests import season_request
from sample_bots import Greedy

LONG = "long"
"""The season of the long match."""

_AT_ONCE = 200
_REFEREE = "benchmark"
_BEAT_SECONDS, _PATIENCE_SECONDS = 0.1, 120


async def crowd(url: str, bot_count: int, league_count: int, games: int) -> str:
    """Every bot enters every league. Returns the id of the long match."""
    async with Store.at(url) as store:
        names = [f"bot {number}" for number in range(bot_count)]
        for first in range(0, bot_count, _AT_ONCE):
            await asyncio.gather(*(bots.register(store, n) for n in names[first:][:_AT_ONCE]))
        ids = [bot.id for bot in await store.bots.named_many(names)]
        for number in range(league_count):
            name, quiet = f"league {number}", LeagueSettings(matchmaking=False)
            await leagues.create(store, name, GAMES["partnership"], quiet)
            await store.leagues.enter(await leagues.find(store, name), ids)
        await new_season.create(store, season_request(LONG, names[:2], games=games))
        with _refereeing(url, ids[:2]):
            return await _long_match(store)


async def _long_match(store: Store) -> str:
    """Its first two games are played, and the rest are copies: it reads, but would not verify."""
    opened, player = await _leased(store), Greedy()
    opened.propose(["1", "1"], ["a", "b"])
    match = opened.match()
    for _ in range(2):
        timed = match.next_game()
        while not timed.game.over:
            timed.deal(1)
            while (seat := timed.game.seat) is not None:
                timed.answer(player.move(timed.game.view(seat)), 0.001)
    result, data = opened.outcome(match, await store.now(), absent=(0,))
    read = msgspec.json.Decoder(Record, dec_hook=read_rules).decode
    record = read(data)
    copies = tuple(islice(cycle(record.games[:2]), record.terms.games))
    record = replace(record, games=copies, absent=())
    # The store keeps no cards, and so the copies must have those that the secret gives them.
    record = read(unpack_record(pack_record(seal(record).data)))
    data, digest = seal(record)
    result = replace(as_recorded(result, record), digest=digest)
    await opened.finish(result, data)
    return result.match


async def _leased(store: Store) -> OpenMatch:
    async with asyncio.timeout(_PATIENCE_SECONDS):
        while not (leases := await store.referees.leases(_REFEREE, 0)):  # noqa: ASYNC110
            await asyncio.sleep(_BEAT_SECONDS)
    return await OpenMatch.open(store, leases[0])


@contextmanager
def _refereeing(url: str, players: list[str]) -> Iterator[None]:
    """The heartbeat has a thread, since writing the record takes longer than a lease lasts."""
    stop = threading.Event()

    async def beat() -> None:
        async with Store.at(url) as store:
            while not stop.is_set():
                await store.referees.beat(_REFEREE, "", Presence(dict.fromkeys(players, 1)))
                await asyncio.sleep(_BEAT_SECONDS)

    heart = threading.Thread(target=asyncio.run, args=(beat(),))
    heart.start()
    try:
        yield
    finally:
        stop.set()
        heart.join()
