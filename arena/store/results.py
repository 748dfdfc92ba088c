"""The log of results, voids and luck, and how far each league's luck has been computed.

An entry is JSON, which for a result is deflated. What has been stored must unpack for ever: to
change the dictionary, add a format.
"""

import zlib
from collections.abc import AsyncIterator, Iterable, Sequence
from sys import maxsize
from typing import TypeVar

import msgspec
from msgspec import Struct

from arena.league import Luck, Result, Void
from arena.store.database import key
from arena.store.part import Dump, StorePart, Transaction

LogEntry = Result | Void | Luck

_FORMAT = b"\x01"
_WINDOW_BITS = -10
"""Negative for no header. A small window, like little memory, is quicker to set up."""
_COMMON_TEXT = (
    b'"rated":false,"sides":[0,0,1,1]},"set_aside":"'
    b'{"kind":"result","match":"0-","league":"1","season":"","entrants":[{"bot":"","version":""},'
    b'{"bot":"","version":""}],"games":[{"places":[1,2],"scores":[],"deals":,"rated":true},'
    b'{"places":[2,1],"scores":[],"deals":,"rated":true}],"faults":[0,0],"began":1,"ended":1,'
    b'"digest":"","conduct":[['
)
"""Deflate's dictionary: what stands in it costs a result next to nothing."""

_decode = msgspec.json.Decoder(LogEntry).decode


def pack_result(result: Result) -> bytes:
    deflate = zlib.compressobj(wbits=_WINDOW_BITS, memLevel=4, zdict=_COMMON_TEXT)
    return _FORMAT + deflate.compress(msgspec.json.encode(result)) + deflate.flush()


def unpack_entry(stored: bytes) -> LogEntry:
    if stored.startswith(_FORMAT):
        stored = zlib.decompressobj(_WINDOW_BITS, zdict=_COMMON_TEXT).decompress(stored[1:])
    entry: LogEntry = _decode(stored)
    return entry


START = "0-0"
"""The position before the first entry."""
_PAGE = 1_000


class Results(StorePart):
    """The log only grows. `Matches.finish` and `Amendments.add` write it."""

    async def count(self) -> int:
        return int(await self._database.call("XLEN", key("log")))

    def dump_count(self) -> Dump:
        return Dump([[("XLEN", key("log"))]], int)

    async def after(self, position: str, most: int) -> list[tuple[str, LogEntry]]:
        """The next entries, each with its position."""
        return await self._range("XRANGE", f"({position}", "+", most)

    async def latest(self, most: int) -> list[Result]:
        """The results among the last entries, newest first."""
        entries = await self._range("XREVRANGE", "+", "-", most)
        return [entry for _, entry in entries if isinstance(entry, Result)]

    async def entries(self, most: int = maxsize) -> AsyncIterator[LogEntry]:
        """Oldest first."""
        position = START
        while most and (page := await self.after(position, min(most, _PAGE))):
            position, most = page[-1][0], most - len(page)
            for _, entry in page:
                yield entry

    async def get(self, match: str) -> Result | None:
        return (await self.find([match])).get(match)

    async def find(self, matches: Iterable[str]) -> dict[str, Result]:
        """By match, for those that have one."""
        wanted = sorted(matches)
        entries = await self._database.run("results", *wanted, raw=True) if wanted else []
        found = map(unpack_entry, filter(None, entries))
        return {entry.match: entry for entry in found if isinstance(entry, Result)}

    async def _range(
        self, command: str, first: str, last: str, most: int
    ) -> list[tuple[str, LogEntry]]:
        rows = await self._database.call(command, key("log"), first, last, "COUNT", most, raw=True)
        return [(id.decode(), unpack_entry(fields[b"entry"])) for id, fields in rows]


Amendment = TypeVar("Amendment", Void, Luck)


class Amendments(StorePart):
    async def add(self, entry: Void | Luck) -> bool:
        """False if the match has no result, is void already, or has another entry of this kind."""
        kind = str(entry.__struct_config__.tag)
        encoded = msgspec.json.encode(entry)
        return bool(await self._database.run("amend", entry.match, kind, encoded))

    async def of(self, kind: type[Amendment], matches: Sequence[str]) -> dict[str, Amendment]:
        """By match, for those that have one."""
        name = key("log", str(kind.__struct_config__.tag))
        entries = await self._database.fields(name, matches)
        decoded = (msgspec.json.decode(entry, type=kind) for entry in entries if entry)
        return {entry.match: entry for entry in decoded}

    async def voids_in(self, season: str) -> list[Void]:
        """The latest first."""
        found = await self._database.scan(key("log", "void"), f"{season}-*")
        voids = (msgspec.json.decode(entry, type=Void) for entry in found.values())
        return sorted(voids, key=lambda void: (-void.at, void.match))


class LuckPosition(Struct, frozen=True, omit_defaults=True):
    position: str = START
    """Of the last entry that is done with."""
    games: tuple[tuple[float, ...], ...] = ()
    """The luck of the first games of the next match, if that is too long for one task."""
    points: tuple[tuple[float, ...], ...] = ()


_read_position = msgspec.json.Decoder(LuckPosition).decode


class LuckProgress(StorePart):
    transient = ("luck",)
    """Its worker goes through the log again, and passes over the matches that have their luck."""

    async def of(self, league: str) -> LuckPosition:
        return _read_position(await self._database.call("HGET", key("luck"), league) or "{}")

    async def advance(self, league: str, start: LuckPosition, end: LuckPosition) -> None:
        """Does nothing if another worker has moved on from `start` already."""
        change = Transaction(self._database)
        if _read_position(await change.read("HGET", key("luck"), league) or "{}") == start:
            change.writes.append(("HSET", key("luck"), league, msgspec.json.encode(end)))
            await change.commit()
