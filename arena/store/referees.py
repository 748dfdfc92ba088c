"""The referees, and the leases that they hold.

All of a referee's leases share one deadline, so that one heartbeat renews any number of them.
"""

from typing import NamedTuple

import msgspec

from arena.store.database import Database, key
from arena.store.part import StorePart
from arena.store.values import Lease, LiveReferee, Presence


class Renewal(NamedTuple):
    oldest_fence: int
    """Any lease with a lower fence was taken back while the referee was silent."""
    others: list[str]
    """The addresses of the other referees."""


class Referees(StorePart):
    transient = ("referees", "referee:*", "fence")

    async def beat(
        self, referee: str, address: str, presence: Presence, *, first: bool = False
    ) -> Renewal:
        """Renew a referee's leases. Its `first` beat ends those of any other at its address."""
        # They are named, so that a first beat which lands late cannot end its own successor's.
        earlier = await self.live() if first else []
        replaced = [each.id for each in earlier if each.address == address and each.id != referee]
        fence, *others = await self._database.run(
            "beat", referee, address, msgspec.json.encode(presence), *replaced
        )
        return Renewal(int(fence), sorted(set(others)))

    async def live(self) -> list[LiveReferee]:
        return [
            LiveReferee(id, address, msgspec.json.decode(presence, type=Presence), tables)
            for id, address, presence, tables in await self._database.run("referees")
        ]

    async def leases(self, referee: str, after: int, *, wait: float = 0) -> list[Lease]:
        """The referee's leases with a fence above `after`, waiting so long for the first."""
        inbox = key("referee", referee, "leases")
        return [lease for lease, _ in await read_leases(self._database, inbox, after, wait)]

    async def reap(self) -> list[tuple[str, int]]:
        """Queue again the matches of referees whose leases have run out.

        Unless there has just been an outage, that counts as a failure of each match that they had
        opened. Returns the address of each such referee, and how many matches it had.
        """
        return list(map(tuple, await self._database.run("reap")))

    async def leave(self, referee: str) -> None:
        """Strike off a referee that is stopping, and queue again whatever it still holds."""
        await self._database.run("reap", referee)


async def read_leases(
    database: Database, inbox: str, after: int, wait: float
) -> list[tuple[Lease, dict[str, str]]]:
    """Those of a referee or a runner, each with all that its entry says."""
    entries = await database.entries_after(inbox, f"{after}-0", wait)
    return [
        (Lease(fields["match"], int(id.removesuffix("-0"))), fields)
        for id, fields in entries.items()
    ]
