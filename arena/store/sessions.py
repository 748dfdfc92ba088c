"""Browsers' sessions, and what their forms leave behind. Only hashes of their secrets are kept.

`session:HASH` says whose one is, and `sessions:of:HOLDER` lists those of a holder of tokens, so
that revoking the tokens ends the sessions too.
"""

from base64 import urlsafe_b64encode
from collections.abc import Iterable
from hashlib import sha256

import msgspec
from cryptography.fernet import Fernet

from arena.errors import Unauthenticated
from arena.limits import limits
from arena.store.database import Command, key
from arena.store.part import StorePart
from arena.store.roster import Roster
from arena.store.tokens import Tokens, hashed, holder_of, mark_revocation
from arena.store.values import Account, Caller
from arena.units import DAY_SECONDS

SESSION_SECONDS = 30 * DAY_SECONDS
_KEPT_SECONDS, _KEPT_A_SENDER = 60 * 60, 1000


class Session(msgspec.Struct, frozen=True):
    caller: Caller
    token: str
    """The hash of the one with which it was opened, if any."""
    account: Account | None = None
    """That with which it was opened, if any. Only then may it move to another course."""


class Sessions(StorePart):
    transient = ("session:*", "sessions:of:*", "sealed:*", "claim:*", "forms:of:*")

    async def open(
        self, secret: str, caller: Caller, token: str = "", account: Account | None = None
    ) -> None:
        """If the `token` is still good. A holder's oldest session makes room for it."""
        session = Session(caller, token and hashed(token), account)
        arguments = hashed(secret), holder_of(caller), msgspec.json.encode(session), session.token
        if not await self._database.run("session", *arguments, SESSION_SECONDS, limits().sessions):
            raise Unauthenticated("that token has been revoked")

    async def get(self, secret: str) -> Session | None:
        stored = await self._database.call("GET", key("session", hashed(secret)))
        return msgspec.json.decode(stored, type=Session) if stored else None

    async def caller(self, secret: str) -> Caller | None:
        if not (session := await self.get(secret)):
            return None
        if session.account and session.caller.person:
            # A class list may have had somebody else's address, and been corrected since.
            person = await Roster(self._database).get(session.caller.person)
            if not (person and session.account.has_address(person.email)):
                return None
        try:
            return await Tokens(self._database).as_now(session.caller)
        except Unauthenticated:
            return None

    async def close(self, secret: str) -> None:
        if session := await self.get(secret):
            await self._database.together(_closing(session.caller, [hashed(secret)]))

    async def close_all(self, callers: Iterable[Caller]) -> None:
        for caller in callers:
            if hashes := await self._database.call("ZRANGE", _list_of(caller), 0, -1):
                await self._database.together(_closing(caller, hashes))

    async def claim(self, secret: str, claimant: str) -> bool:
        """Whether they are the first to ask in an hour, or since it was released."""
        name = key("claim", hashed(secret))
        claims = [("SET", name, claimant, "NX", "EX", _KEPT_SECONDS), ("GET", name)]
        return bool((await self._database.together(claims))[1] == claimant)

    async def release(self, secret: str) -> None:
        await self._database.call("DEL", key("claim", hashed(secret)))

    async def seal(self, secret: str, data: bytes, sender: str = "") -> None:
        """Keep it for an hour. It may hold a token, so nobody can read it without the secret.

        Only the latest of a `sender` are kept, so that no flood of forms can fill the store.
        """
        arguments = hashed(secret), _cipher(secret).encrypt(data), sender and hashed(sender)
        await self._database.run("seal", *arguments, _KEPT_SECONDS, _KEPT_A_SENDER)

    async def unseal(self, secret: str) -> bytes | None:
        sealed = await self._database.call("GET", key("sealed", hashed(secret)))
        return _cipher(secret).decrypt(sealed) if sealed else None


def _list_of(caller: Caller) -> str:
    return key("sessions", "of", holder_of(caller))


def _closing(caller: Caller, hashes: list[str]) -> list[Command]:
    names = (key("session", hash) for hash in hashes)
    return [("DEL", *names), ("ZREM", _list_of(caller), *hashes), mark_revocation()]


def _cipher(secret: str) -> Fernet:
    return Fernet(urlsafe_b64encode(sha256(f"key {secret}".encode()).digest()))
