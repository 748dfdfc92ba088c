"""Tokens. Only hashes are kept: a token is 256 random bits, so a quick hash is enough.

`tokens` says whose each is, and `tokens:of:HOLDER` lists those of one bot, owner or person, or
the organiser. `tokens:kept` has the one that `arena up` keeps in a file for a holder. That file may
outlive its token, so `tokens:revoked` remembers those that could be in one.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from hashlib import sha256

import msgspec
from msgspec.structs import replace

from arena.errors import OverLimit, Refused, Unauthenticated
from arena.limits import limits
from arena.store.database import Command, key
from arena.store.part import Dump, StorePart, as_dict
from arena.store.values import DEFAULT_COURSE, Caller

_decode = msgspec.json.Decoder(Caller).decode


class Tokens(StorePart):
    transient = ("tokens:revocation", "tokens:kept")
    """The second tells of the old data folder's files: restored, it would revoke their tokens."""

    async def caller(self, token: str) -> Caller | None:
        stored = await self._database.call("HGET", key("tokens"), hashed(token))
        return await self.as_now(_decode(stored)) if stored else None

    async def as_now(self, caller: Caller) -> Caller | None:
        """A person with their present team. None if they have been dropped or erased."""
        if not caller.person:
            return caller
        person = await self._database.call("HGET", key("people"), caller.person)
        if not person or (now := msgspec.json.decode(person)).get("dropped"):
            return None
        return replace(caller, owner=now["owner"], course=now.get("course", DEFAULT_COURSE))

    async def add(self, token: str, caller: Caller) -> None:
        """On the operator's word, and so past any limit."""
        await self._database.together(add_token(token, caller))

    async def grant(self, token: str, caller: Caller, by: str) -> None:
        """Add a token if the token or session `by` is still good: none may outrun a revocation."""
        most, commands = limits().tokens, msgspec.json.encode(add_token(token, caller))
        match await self._database.run("grant", hashed(by), holder_of(caller), most, commands):
            case "revoked":
                raise Unauthenticated("that token has been revoked")
            case "full":
                raise OverLimit(f"the limit is {most:,} tokens for one holder: revoke the others")

    async def revoke(self, callers: Iterable[Caller], *, keep: str = "") -> int:
        """Revoke all the tokens of these holders but `keep`, and return how many there were."""
        holders = map(holder_of, callers)
        count: int = await self._database.run("revoke", keep and hashed(keep), "", *holders)
        if count < 0:
            raise Refused("the token to keep is not one of that holder's, so none was revoked")
        return count

    async def keep(self, token: str, caller: Caller) -> bool:
        """Accept the token in a holder's file, in place of the last. False if it was revoked."""
        holder, new = holder_of(caller), hashed(token)
        if await self._database.call("SISMEMBER", key("tokens", "revoked"), new):
            return False
        if (last := await self._database.call("HGET", key("tokens", "kept"), holder)) != new:
            if last:
                await self._database.run("revoke", "", last, holder)
            note = ("HSET", key("tokens", "kept"), holder, new)
            await self._database.together([*add_token(token, caller), note])
        return True

    async def last_revocation(self) -> str:
        """A mark that changes whenever a token is revoked."""
        return await self._database.call("GET", key("tokens", "revocation")) or ""

    async def unknown(self, tokens: Sequence[str]) -> list[str]:
        found = await self._database.fields(key("tokens"), map(hashed, tokens))
        return [token for token, caller in zip(tokens, found, strict=True) if not caller]

    async def revoked(self) -> frozenset[str]:
        return frozenset(await self._database.call("SMEMBERS", key("tokens", "revoked")))

    def dump(self) -> Dump:
        return Dump([[("HGETALL", key("tokens"))]], _read_callers)

    def restore(self, tokens: Mapping[str, Caller], revoked: Collection[str]) -> Iterator[Command]:
        for hash, caller in tokens.items():
            if hash not in revoked:
                yield from _add_hash(hash, caller)
        yield from (("SADD", key("tokens", "revoked"), hash) for hash in revoked)


def holder_of(caller: Caller) -> str:
    """What the tokens of one bot, owner, person or assistant, or the organiser, have in common."""
    if caller.person:
        return f"person:{caller.person}"
    return ":".join(filter(None, (caller.role, caller.bot or caller.owner or caller.assistant)))


def add_token(token: str, caller: Caller) -> list[Command]:
    return _add_hash(hashed(token), caller)


def _add_hash(hash: str, caller: Caller) -> list[Command]:
    return [
        ("HSET", key("tokens"), hash, msgspec.json.encode(caller).decode()),
        ("SADD", key("tokens", "of", holder_of(caller)), hash),
    ]


def _read_callers(reply: list[str]) -> dict[str, Caller]:
    return {hash: _decode(caller) for hash, caller in as_dict(reply).items()}


def hashed(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()
