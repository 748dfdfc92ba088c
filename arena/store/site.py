"""What the web site says of itself."""

from collections.abc import Iterator, Mapping

import msgspec

from arena.store.database import Command, key
from arena.store.part import StorePart


class SiteDetails(msgspec.Struct, frozen=True):
    title: str = "Pinochle Arena"
    description: str = ""
    contact: str = ""
    announcement: str = ""
    install: str = ""
    address: str = ""


class Site(StorePart):
    async def details(self) -> SiteDetails:
        stored = await self._database.call("HGETALL", key("site"))
        return msgspec.convert({name: text for name, text in stored.items() if text}, SiteDetails)

    async def change(self, fields: Mapping[str, str]) -> None:
        """An empty one has its default again."""
        await self._database.together([("HSET", key("site"), *each) for each in fields.items()])

    def restore(self, details: SiteDetails) -> Iterator[Command]:
        for name, text in msgspec.structs.asdict(details).items():
            yield "HSET", key("site"), name, text
