"""Tokens. Only hashes are kept: a token is 256 random bits, so a quick hash is enough.

`tokens` says whose each is, and `tokens:of:HOLDER` lists those of one bot, owner or person, or
the organiser. `tokens:kept` has the one that `arena up` keeps in a file for a holder. That file may
outlive its token, so `tokens:revoked` remembers those that could be in one.
`tokens:barred` has the owners and bots whose tokens are refused until a ban is lifted.
"""

import secrets
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from arena.errors import OverLimit, Refused, Unauthenticated
from arena.limits import limits
from arena.store.database import Command, for_script, key
from arena.store.part import Dump, StorePart, as_dict
from arena.store.values import DEFAULT_COURSE, Caller

_decode = msgspec.json.Decoder(Caller).decode
_BARRED, _NOTES = key("tokens", "barred"), key("tokens", "notes")


class TokenNote(msgspec.Struct, frozen=True):
    """Only one that was granted has a note: a holder's first has none."""

    label: str = ""
    made: float = 0.0


class HeldToken(NamedTuple):
    hash: str
    note: TokenNote
    in_data_folder: bool


class Tokens(StorePart):
    transient = ("tokens:revocation", "tokens:kept")
    """The second tells of the old data folder's files: restored, it would revoke their tokens."""

    async def caller(self, token: str) -> Caller | None:
        stored = await self._database.call("HGET", key("tokens"), hashed(token))
        return await self.as_now(_decode(stored)) if stored else None

    async def as_now(self, caller: Caller) -> Caller | None:
        """A person with their present team. None if they have been dropped or erased.

        Raises `Unauthenticated` under a ban.
        """
        if not (now := await self._with_team(caller)):
            return None
        if not now.is_staff and await self._database.call("SISMEMBER", _BARRED, _under_ban(now)):
            raise Unauthenticated("the organiser has banned that token's owner")
        return now

    async def add(self, token: str, caller: Caller) -> None:
        """On the operator's word, and so past any limit."""
        await self._database.together(add_token(token, caller))

    async def grant(self, token: str, caller: Caller, by: str, label: str = "") -> None:
        """Add a token if the token or session `by` is still good: none may outrun a revocation."""
        noted = _note(hashed(token), TokenNote(label, await self._database.now()))
        commands = msgspec.json.encode(for_script([*add_token(token, caller), noted]))
        most = limits().tokens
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

    async def held_by(self, caller: Caller) -> list[HeldToken]:
        """Oldest first."""
        hashes, kept = await self._database.read(
            ("SMEMBERS", key("tokens", "of", holder_of(caller))),
            ("HGET", key("tokens", "kept"), holder_of(caller)),
        )
        held = [
            HeldToken(hash, msgspec.json.decode(note or "{}", type=TokenNote), hash == kept)
            for hash, note in zip(hashes, await self._database.fields(_NOTES, hashes), strict=True)
        ]
        return sorted(held, key=lambda each: (each.note.made, each.hash))

    async def revoke_one(self, caller: Caller, token: HeldToken) -> None:
        await self._database.run("revoke", "", token.hash, holder_of(caller))

    async def bar(self, callers: Iterable[Caller]) -> None:
        """Refuse the tokens of these owners and bots, and of the people who act for the owners."""
        barring = ("SADD", _BARRED, *map(holder_of, callers))
        await self._database.together([barring, mark_revocation()])

    async def unbar(self, callers: Iterable[Caller]) -> None:
        await self._database.call("SREM", _BARRED, *map(holder_of, callers))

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
        """A value that changes whenever a token is revoked."""
        return await self._database.call("GET", key("tokens", "revocation")) or ""

    async def unknown(self, tokens: Sequence[str]) -> list[str]:
        found = await self._database.fields(key("tokens"), map(hashed, tokens))
        return [token for token, caller in zip(tokens, found, strict=True) if not caller]

    async def refused(self, tokens: Sequence[str]) -> list[str]:
        """Those that are unknown, or under a ban."""
        found = await self._database.fields(key("tokens"), map(hashed, tokens))
        barred = await self.barred() if tokens else ()

        async def is_barred(stored: str) -> bool:
            now = await self._with_team(_decode(stored))
            return now is not None and _under_ban(now) in barred

        pairs = zip(tokens, found, strict=True)
        return [token for token, each in pairs if not each or (barred and await is_barred(each))]

    async def barred(self) -> frozenset[str]:
        return frozenset(await self._database.call("SMEMBERS", _BARRED))

    async def notes(self) -> dict[str, TokenNote]:
        stored = await self._database.scan(_NOTES)
        return {hash: msgspec.json.decode(note, type=TokenNote) for hash, note in stored.items()}

    async def revoked(self) -> frozenset[str]:
        return frozenset(await self._database.call("SMEMBERS", key("tokens", "revoked")))

    def dump(self) -> Dump:
        return Dump([[("HGETALL", key("tokens"))]], _read_callers)

    def restore(
        self,
        tokens: Mapping[str, Caller],
        revoked: Collection[str],
        barred: Collection[str],
        notes: Mapping[str, TokenNote],
    ) -> Iterator[Command]:
        for hash, caller in tokens.items():
            if hash not in revoked:
                yield from _add_hash(hash, caller)
        yield from (("SADD", key("tokens", "revoked"), hash) for hash in revoked)
        yield from (("SADD", _BARRED, holder) for holder in barred)
        yield from (_note(hash, note) for hash, note in notes.items() if hash in tokens)

    async def _with_team(self, caller: Caller) -> Caller | None:
        if not caller.person:
            return caller
        person = await self._database.call("HGET", key("people"), caller.person)
        if not person or (now := msgspec.json.decode(person)).get("dropped"):
            return None
        return replace(caller, owner=now["owner"], course=now.get("course", DEFAULT_COURSE))


def holder_of(caller: Caller) -> str:
    """What the tokens of one bot, owner, person or assistant, or the organiser, have in common."""
    if caller.person:
        return f"person:{caller.person}"
    return ":".join(filter(None, (caller.role, caller.bot or caller.owner or caller.assistant)))


def _under_ban(caller: Caller) -> str:
    """The holder that a ban of theirs would name: for a person, their team."""
    return holder_of(replace(caller, person=""))


def mark_revocation() -> Command:
    """So that open streams look again at who has them."""
    return "SET", key("tokens", "revocation"), secrets.token_hex(16)


def _note(hash: str, note: TokenNote) -> Command:
    return "HSET", _NOTES, hash, msgspec.json.encode(note)


def add_token(token: str, caller: Caller) -> list[Command]:
    return _add_hash(hashed(token), caller)


def _add_hash(hash: str, caller: Caller) -> list[Command]:
    return [
        ("HSET", key("tokens"), hash, msgspec.json.encode(caller)),
        ("SADD", key("tokens", "of", holder_of(caller)), hash),
    ]


def _read_callers(reply: list[str]) -> dict[str, Caller]:
    return {hash: _decode(caller) for hash, caller in as_dict(reply).items()}


def hashed(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()
