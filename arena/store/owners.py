"""Owners of bots, and the terms on which people become owners."""

from collections.abc import Iterator
from typing import Literal

import msgspec

from arena.store.database import Command, key
from arena.store.registry import Registry
from arena.store.tokens import add_token, hashed
from arena.store.values import Caller

CodeGuess = Literal["right", "wrong", "spent"]


class Registration(msgspec.Struct, frozen=True):
    mode: Literal["closed", "invitation", "open"] = "closed"
    code: str = ""
    """The hash of the invitation code."""
    quota: int = 3
    """How many bots an owner may have, unless the organiser has said otherwise for that owner."""


class BannedBot(msgspec.Struct, frozen=True):
    """What a bot had when its owner's ban retired it."""

    id: str
    leagues: tuple[str, ...]
    upload: str


class Owner(msgspec.Struct, frozen=True):
    id: str
    name: str
    quota: int | None = None
    """How many bots they may have; None for the registration's quota."""
    erased: bool = False
    course: str = ""
    """That of the people who act for it. See `course_of_bots`."""
    code: str = ""
    """By which a classmate joins its team, once one has been asked for."""
    subject: str = ""
    email: str = ""
    """With `subject`, the `Account` with which they signed up, if any."""
    banned: bool = False
    banned_bots: tuple[BannedBot, ...] = ()

    def quota_under(self, registration: Registration) -> int:
        return registration.quota if self.quota is None else self.quota


class Owners(Registry[Owner]):
    kind = "owner"
    value_type = Owner
    transient = ("guesses:*",)

    async def add(self, owner: Owner, token: str, most: int | None = None) -> bool:
        """Returns False if there are `most` owners already. The token may be empty."""
        commands = add_token(token, Caller("owner", owner=owner.id)) if token else []
        limit = () if most is None else (most, "HLEN", self._names)
        return await self._add(owner, *commands, limit=limit)

    async def registration(self) -> Registration:
        stored = await self._database.call("HGETALL", key("registration"))
        return msgspec.convert(stored, Registration, strict=False)

    async def set_registration(self, mode: str | None, code: str | None, quota: int | None) -> None:
        """Change what is not None."""
        given: dict[str, str | int | None]
        given = {"mode": mode, "code": code and hashed(code), "quota": quota}
        await self._database.together(
            [("HSET", key("registration"), name, v) for name, v in given.items() if v is not None]
        )

    async def try_code(self, code: str, host: str, most: int) -> CodeGuess:
        """A host has `most` wrong guesses a minute, at all referees together."""
        verdict: CodeGuess = await self._database.run("guess", hashed(code), host, most)
        return verdict

    def restore_registration(self, registration: Registration) -> Iterator[Command]:
        for field, value in msgspec.structs.asdict(registration).items():
            yield "HSET", key("registration"), field, value
