"""Browsers' sessions, and what their forms leave behind. Only hashes of their secrets are kept.

`session:HASH` says whose one is, and `sessions:of:HOLDER` lists those of a holder of tokens, so
that revoking the tokens ends the sessions too.
"""

from base64 import urlsafe_b64encode
from hashlib import sha256

import msgspec
from cryptography.fernet import Fernet

from arena.errors import Unauthenticated
from arena.limits import limits
from arena.store.database import key
from arena.store.part import StorePart
from arena.store.tokens import Tokens, hashed, holder_of
from arena.store.values import Caller

SESSION_SECONDS = 30 * 24 * 60 * 60
_KEPT_SECONDS = 60 * 60


class _Session(msgspec.Struct):
    caller: Caller
    token: str
    """The hash of the one with which it was opened, if any."""


class Sessions(StorePart):
    transient = ("session:*", "sessions:of:*", "sealed:*", "claim:*")

    async def open(self, secret: str, caller: Caller, token: str = "") -> None:
        """If the `token` is still good. A holder's oldest session makes room for it."""
        session = _Session(caller, token and hashed(token))
        arguments = hashed(secret), holder_of(caller), msgspec.json.encode(session), session.token
        if not await self._database.run("session", *arguments, SESSION_SECONDS, limits().sessions):
            raise Unauthenticated("that token has been revoked")

    async def caller(self, secret: str) -> Caller | None:
        if not (stored := await self._database.call("GET", key("session", hashed(secret)))):
            return None
        return await Tokens(self._database).as_now(
            msgspec.json.decode(stored, type=_Session).caller
        )

    async def close(self, secret: str, caller: Caller) -> None:
        await self._database.together(
            [
                ("DEL", key("session", hash := hashed(secret))),
                ("ZREM", key("sessions", "of", holder_of(caller)), hash),
                ("SET", key("tokens", "revocation"), hash),
            ]
        )

    async def claim(self, secret: str, claimant: str) -> bool:
        """Whether they are the first to ask in an hour, or since it was released."""
        name = key("claim", hashed(secret))
        claims = [("SET", name, claimant, "NX", "EX", _KEPT_SECONDS), ("GET", name)]
        return bool((await self._database.together(claims))[1] == claimant)

    async def release(self, secret: str) -> None:
        await self._database.call("DEL", key("claim", hashed(secret)))

    async def seal(self, secret: str, data: bytes) -> None:
        """Keep it for an hour. It may hold a token, so nobody can read it without the secret."""
        sealed = _cipher(secret).encrypt(data)
        await self._database.call("SET", key("sealed", hashed(secret)), sealed, "EX", _KEPT_SECONDS)

    async def unseal(self, secret: str) -> bytes | None:
        sealed = await self._database.call("GET", key("sealed", hashed(secret)))
        return _cipher(secret).decrypt(sealed) if sealed else None


def _cipher(secret: str) -> Fernet:
    return Fernet(urlsafe_b64encode(sha256(f"key {secret}".encode()).digest()))
