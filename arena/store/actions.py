"""The log of what the organiser and assistants have done."""

from collections.abc import Iterator, Sequence

import msgspec

from arena.limits import limits
from arena.store.database import Command, key
from arena.store.part import StorePart


class Action(msgspec.Struct, frozen=True):
    number: int
    time: float
    call: str
    summary: str
    outcome: str = ""
    """Empty until the call has ended."""
    by: str = ""
    """Empty for the organiser."""


class Actions(StorePart):
    async def begin(self, call: str, summary: str, by: str = "") -> Action:
        number = await self._database.call("INCR", key("actions", "count"))
        action = Action(number, await self._database.now(), call, summary, by=by)
        await self.write(action)
        return action

    async def write(self, action: Action) -> None:
        """In place of the entry with its number."""
        await self._database.together(
            [
                ("ZREMRANGEBYSCORE", key("actions"), action.number, action.number),
                ("ZADD", key("actions"), action.number, msgspec.json.encode(action)),
                ("ZREMRANGEBYRANK", key("actions"), 0, -limits().actions - 1),
            ]
        )

    async def before(self, number: int | None, count: int) -> list[Action]:
        """Newest first. With no number, from the newest of all."""
        start = "+inf" if number is None else f"({number}"
        found = await self._database.call(
            "ZRANGE", key("actions"), start, "-inf", "BYSCORE", "REV", "LIMIT", 0, count
        )
        return [msgspec.json.decode(each, type=Action) for each in found]

    def restore(self, actions: Sequence[Action]) -> Iterator[Command]:
        for action in actions:
            yield "ZADD", key("actions"), action.number, msgspec.json.encode(action)
        yield "SET", key("actions", "count"), max((each.number for each in actions), default=0)
