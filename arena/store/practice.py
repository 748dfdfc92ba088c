"""Practice games, in which a person holds a seat. A game is its setup and a list of its turns.

`practice:open` has `HOLDER ID` for each that is in play, by the time of its last turn, and
`practice:of:HOLDER` lists a holder's latest. All of it expires, and no backup has any.
"""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from arena.games.registry import read_rules
from arena.games.rules import Rules
from arena.limits import limits
from arena.store.database import key
from arena.store.part import StorePart, Transaction
from arena.units import DAY_SECONDS

_KEPT_SECONDS = DAY_SECONDS
"""After a game has ended, for its replay."""
_ENDED_KEPT = 10
_CALLS_KEPT = 1000
_OPEN = key("practice", "open")


class PracticeSetup(Struct, frozen=True):
    id: str
    holder: str
    """Whose it is."""
    rules: Rules
    opponent: str
    """A sample's name, or with an `upload` the id of its bot."""
    upload: str
    partner: str
    """A sample's name."""
    secret: str
    began: float


class PracticeTurn(Struct, frozen=True, omit_defaults=True):
    """What a seat answered, legal or not. Between two deals, an empty one asks for the next."""

    move: str = ""
    error: str = ""
    took: float = 0.0
    resigns: bool = False
    at: float = 0.0


_read_setup = msgspec.json.Decoder(PracticeSetup, dec_hook=read_rules).decode
_read_turn = msgspec.json.Decoder(PracticeTurn).decode


class PracticeGames(StorePart):
    transient = ("practice:*",)

    async def in_play(self, now: float) -> dict[str, str]:
        """The holder of each, by id."""
        listed = await self._database.call("ZRANGE", _OPEN, _idle_at(now), "+inf", "BYSCORE")
        return {id: holder for holder, id in map(str.split, listed)}

    async def add(self, setup: PracticeSetup, in_play: dict[str, str]) -> bool:
        """False unless as many are still `in_play`. Its holder's oldest ended games make room."""
        change, own = Transaction(self._database), key("practice", "of", setup.holder)
        change.expect(len(in_play), "ZCOUNT", _OPEN, _idle_at(setup.began), "+inf")
        ended = [id for id in await self._ids_of(setup.holder) if id not in in_play]
        for id in ended[_ENDED_KEPT:]:
            change.writes += [("DEL", _setup_key(id), _turns_key(id)), ("ZREM", own, id)]
        change.writes += [
            ("SET", _setup_key(setup.id), msgspec.json.encode(setup)),
            ("ZADD", own, setup.began, setup.id),
            ("ZREMRANGEBYSCORE", _OPEN, "-inf", f"({_idle_at(setup.began)}"),
        ]
        # Redis may have taken it, and its reply have been lost.
        return await _commit(change, setup, setup.began) or bool(await self.get(setup.id))

    async def get(self, id: str) -> PracticeSetup | None:
        stored = await self._database.call("GET", _setup_key(id))
        return _read_setup(stored) if stored else None

    async def of(self, holder: str) -> list[PracticeSetup]:
        """The newest first."""
        asked = [("GET", _setup_key(id)) for id in await self._ids_of(holder)]
        return [_read_setup(each) for each in await self._database.together(asked) if each]

    async def turns(self, id: str, first: int = 0) -> list[PracticeTurn]:
        stored = await self._database.call("LRANGE", _turns_key(id), first, -1)
        return list(map(_read_turn, stored))

    async def append(
        self, setup: PracticeSetup, after: int, turns: Sequence[PracticeTurn], *, over: bool
    ) -> bool:
        """False unless the game has had just so many turns."""
        change, name = Transaction(self._database), _turns_key(setup.id)
        change.expect(after, "LLEN", name)
        change.writes.append(("RPUSH", name, *map(msgspec.json.encode, turns)))
        return await _commit(change, setup, turns[-1].at, over=over)

    async def call(self, runner: str, id: str) -> None:
        """Ask a runner to look at a game. A call that is lost or doubled does no harm."""
        inbox = key("practice", "calls", runner)
        add = ("XADD", inbox, "MAXLEN", _CALLS_KEPT, "*", "game", id)
        await self._database.together([add, ("EXPIRE", inbox, _KEPT_SECONDS)])

    async def calls(self, runner: str, after: str, wait: float) -> dict[str, str]:
        """The game of each call since that one, by the call's id, waiting so long for the first."""
        entries = await self._database.entries_after(key("practice", "calls", runner), after, wait)
        return {id: fields["game"] for id, fields in entries.items()}

    async def _ids_of(self, holder: str) -> list[str]:
        own = key("practice", "of", holder)
        return list(await self._database.call("ZRANGE", own, 0, -1, "REV"))


def _setup_key(id: str) -> str:
    return key("practice", "game", id)


def _turns_key(id: str) -> str:
    return key("practice", "turns", id)


def _idle_at(now: float) -> float:
    """A game whose last turn is older than this is no longer in play."""
    return now - limits().practice_idle_seconds


async def _commit(
    change: Transaction, setup: PracticeSetup, now: float, *, over: bool = False
) -> bool:
    member, seconds = f"{setup.holder} {setup.id}", limits().practice_idle_seconds + _KEPT_SECONDS
    change.writes.append(("ZREM", _OPEN, member) if over else ("ZADD", _OPEN, now, member))
    own = key("practice", "of", setup.holder)
    for name in (_setup_key(setup.id), _turns_key(setup.id), own, _OPEN):
        change.writes.append(("EXPIRE", name, seconds))
    return await change.commit()
