"""What the store's parts share: a connection, compare-and-set, and their dumps for a backup."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import msgspec

from arena.store.database import Argument, Command, Database, Query, for_script


class StorePart:
    """Each of its keys is either brought back by a restore, or is `transient`.

    A part that keeps something for good has a `dump`, and a `restore` that gives the commands to
    write it again. Fixtures and the log are restored by the writes that first made them.
    """

    transient: tuple[str, ...] = ()
    """Patterns, after `arena:`, of the keys that a backup may lose."""

    def __init__(self, database: Database) -> None:
        self._database = database


class Dump(NamedTuple):
    """What to read for a backup, at the same moment as all other dumps."""

    queries: Sequence[Query]
    decode: Callable[..., Any]
    """It is given the reply to each."""


def as_dict(reply: list[str]) -> dict[str, str]:
    """A hash as a script returns it."""
    return dict(zip(reply[::2], reply[1::2], strict=True))


class Transaction:
    """Writes that are made only if what they were decided from is still so.

    It is a compare-and-set: when it is refused, the caller reads and decides again.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._expected: list[Command] = []
        self.writes: list[Command] = []

    async def read(self, *command: Argument) -> Any:
        """Run a command whose reply is one value, and expect that reply."""
        self.expect(reply := await self._database.call(*command), *command)
        return reply

    def expect(self, reply: Argument | None, *command: Argument) -> None:
        self._expected.append(("" if reply is None else reply, *command))

    def encoded(self) -> bytes:
        """For `commit` in the scripts' prelude."""
        return msgspec.json.encode((for_script(self._expected), for_script(self.writes)))

    async def commit(self) -> bool:
        return bool(await self._database.run("commit", self.encoded()))
