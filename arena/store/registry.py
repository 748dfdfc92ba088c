"""Things that have an id for keys, and a unique name for people."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import ClassVar, Generic, TypeVar

import msgspec

from arena.errors import AlreadyExists, NotFound, did_you_mean, quoted
from arena.games.registry import read_rules
from arena.names import fold
from arena.store.database import Command, Database, for_script, key
from arena.store.part import Dump, StorePart, Transaction
from arena.store.values import Named

T = TypeVar("T", bound=Named)


class Registry(StorePart, Generic[T]):
    kind: ClassVar[str]
    value_type: type[T]

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._values = key(f"{self.kind}s")
        self._names = key(f"{self.kind}s", "names")
        self._decode = msgspec.json.Decoder(self.value_type, dec_hook=read_rules).decode

    async def new_id(self, name: str) -> str:
        """An id for something that is about to be added under this name."""
        if await self._database.call("HEXISTS", self._names, fold(name)):
            raise self._taken(name)
        return str(await self._database.call("INCR", key(f"{self.kind}s", "count")))

    async def get(self, id: str) -> T:
        return (await self.get_many([id]))[0]

    async def get_many(self, ids: Iterable[str]) -> list[T]:
        wanted = list(ids)
        values = await self._database.fields(self._values, wanted)
        if None in values:
            raise NotFound(f"there is no {self.kind} number {wanted[values.index(None)]}")
        return [self._decode(value) for value in values]

    async def name(self, id: str) -> str:
        return (await self.names([id]))[id]

    async def names(self, ids: Iterable[str]) -> dict[str, str]:
        """By id, in the order given. Do not keep them: a bot may be renamed."""
        return {value.id: value.name for value in await self.get_many(dict.fromkeys(ids))}

    async def named(self, name: str) -> T:
        return (await self.named_many([name]))[0]

    async def named_many(self, names: Iterable[str]) -> list[T]:
        found = await self._look_up(wanted := list(names))
        if unknown := [name for name in wanted if name not in found]:
            hint = did_you_mean(unknown[0][:100], (each.name for each in await self.all()))
            raise NotFound(f"there is no {self.kind} named {quoted(unknown[0])}{hint}")
        return [found[name] for name in wanted]

    async def find(self, name: str) -> T | None:
        """For a name that may well be new: the hint in the error of `named` reads them all."""
        return (await self._look_up([name])).get(name)

    async def taken_names(self) -> list[str]:
        """Folded. Even those of what the caller cannot see: a name is unique among them all."""
        return list(await self._database.call("HKEYS", self._names))

    async def all(self) -> list[T]:
        """Oldest first."""
        values = map(self._decode, await self._database.call("HVALS", self._values))
        return await self._sift(sorted(values, key=lambda value: int(value.id)))

    async def update(self, id: str, change: Callable[[T], T]) -> T:
        """Apply a change, again if somebody else has made one meanwhile."""
        while True:
            transaction = Transaction(self._database)
            before = self._decode(await transaction.read("HGET", self._values, id))
            after = change(before)
            transaction.writes += self._on_update(after)
            if after == before or await transaction.commit():
                return after

    async def replace(self, before: T, after: T) -> bool:
        """Make a change only if nobody has made another since `before` was read."""
        return await self.update(before.id, lambda now: after if now == before else now) == after

    def add_in(self, transaction: Transaction, value: T) -> None:
        """For one that comes with others. The transaction fails if its name has been taken."""
        transaction.expect(None, "HGET", self._names, fold(value.name))
        transaction.writes.append(("HSET", self._names, fold(value.name), value.id))
        transaction.writes.append(self._write(value))

    def dump(self) -> Dump:
        return Dump([[("HVALS", self._values)]], lambda stored: list(map(self._decode, stored)))

    def restore(self, values: Sequence[T]) -> Iterator[Command]:
        yield "SET", key(f"{self.kind}s", "count"), max((int(v.id) for v in values), default=0)
        for value in values:
            yield self._write(value)
            yield "HSET", self._names, fold(value.name), value.id

    def _on_update(self, value: T) -> list[Command]:
        return [self._write(value)]

    def _write(self, value: T) -> Command:
        return "HSET", self._values, value.id, msgspec.json.encode(value)

    async def _look_up(self, names: list[str]) -> dict[str, T]:
        ids = await self._database.fields(self._names, map(fold, names))
        found = {each.id: each for each in await self._sift(await self.get_many({*ids} - {None}))}
        return {name: found[id] for name, id in zip(names, ids, strict=True) if id in found}

    async def _sift(self, values: list[T]) -> list[T]:
        """Those that can be found by name, or in a list. See `arena.service.privacy`."""
        return values

    async def _add(self, value: T, *along_with: Command, limit: Command = ()) -> bool:
        """Returns whether there was room. A `limit` is a number, and a command that counts."""
        encoded = msgspec.json.encode(for_script([self._write(value), *along_with]))
        added: int = await self._database.run(
            "add", self._names, fold(value.name), value.id, encoded, *limit
        )
        if not added:
            raise self._taken(value.name)
        return added > 0

    def _taken(self, name: str) -> AlreadyExists:
        article = "an" if self.kind[0] in "aeiou" else "a"
        return AlreadyExists(f"there is already {article} {self.kind} named {quoted(name)}")
