"""The log of what the organiser has done."""

import msgspec

from arena.limits import limits
from arena.store.database import Database, key


class Action(msgspec.Struct, frozen=True):
    number: int
    time: float
    call: str
    summary: str
    outcome: str = ""
    """Empty until the call has ended."""


class Actions:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def begin(self, call: str, summary: str) -> Action:
        number = await self._database.call("INCR", key("actions", "count"))
        action = Action(number, float(await self._database.run("now")), call, summary)
        await self._write(action)
        return action

    async def end(self, action: Action, outcome: str) -> None:
        await self._write(msgspec.structs.replace(action, outcome=outcome))

    async def reword(self, action: Action, summary: str) -> None:
        await self._write(msgspec.structs.replace(action, summary=summary))

    async def before(self, number: int | None, count: int) -> list[Action]:
        """Newest first. With no number, from the newest of all."""
        start = "+inf" if number is None else f"({number}"
        found = await self._database.call(
            "ZRANGE", key("actions"), start, "-inf", "BYSCORE", "REV", "LIMIT", 0, count
        )
        return [msgspec.json.decode(each, type=Action) for each in found]

    async def _write(self, action: Action) -> None:
        await self._database.together(
            [
                ("ZREMRANGEBYSCORE", key("actions"), action.number, action.number),
                ("ZADD", key("actions"), action.number, msgspec.json.encode(action)),
                ("ZREMRANGEBYRANK", key("actions"), 0, -limits().actions - 1),
            ]
        )
