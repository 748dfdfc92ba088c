"""Who is connected where and has a table free, and so where a match can be played."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Self

from arena.store import Party, Placement, Referee, Store, Suspect

MOST_FAILURES = 5
"""A match is set aside at this many failures running. The last two are when it is played alone."""


def online(referees: Iterable[Referee]) -> set[str]:
    return {bot for referee in referees for bot in referee.presence.bots}


class Floor:
    """A picture of the store at one moment, which `seat` keeps up to date."""

    def __init__(
        self, referees: Sequence[Referee], taken: Mapping[str, int], suspects: Sequence[Suspect]
    ) -> None:
        self._online = online(referees)
        self._referees = [each for each in referees if not each.presence.draining]
        self._load = {each.id: each.tables for each in referees}
        self._tables: dict[str, int] = {}
        for referee in self._referees:
            for bot, tables in referee.presence.bots.items():
                self._tables[bot] = min(tables, self._tables.get(bot, tables))
        self.free = {
            bot: most - taken[bot] for bot, most in self._tables.items() if most > taken[bot]
        }
        """The bots with a table free, and how many."""
        self._suspects = {suspect.match: suspect for suspect in suspects}
        self._cleared = {suspect.referee for suspect in suspects if suspect.referee}
        """The referees that take no ordinary match, as a suspect is there or waits to be."""
        for suspect in suspects:
            waits = not suspect.referee and suspect.failures < MOST_FAILURES
            if waits and (hosts := self._hosts(suspect.party)):
                self._cleared.add(hosts[0])

    @classmethod
    async def read(cls, store: Store) -> Self:
        referees = await store.referees.live()
        taken = await store.queue.tables_taken(list(online(referees)))
        return cls(referees, taken, await store.queue.suspects())

    def room(self, party: Party) -> int:
        """How many more ordinary matches these bots can play together."""
        tables = self._tables_free(party)
        return tables if tables and self._open_hosts(party) else 0

    def seat_suspects(self) -> list[Placement]:
        """Place those that can be played alone now."""
        placements = []
        for match, party, failures, _, referee in self._suspects.values():
            idle = [id for id in self._hosts(party) if not self._load[id]]
            if idle and not referee and failures < MOST_FAILURES and self._tables_free(party):
                self._cleared.add(idle[0])
                placements.append(self._place(match, party, idle[0]))
        return placements

    def seat(self, match: str, party: Party) -> Placement | None:
        """Place an ordinary match on the least busy referee that can have it, if any can."""
        if match in self._suspects or not self.room(party):
            return None
        return self._place(match, party, min(self._open_hosts(party), key=self._load.__getitem__))

    def why_waiting(self, match: str, party: Party, names: Mapping[str, str]) -> str:
        def those(bots: Iterable[str]) -> str:
            return ", ".join(names[bot] for bot in bots)

        if not self._referees:
            return "no referee is taking matches"
        if away := those(bot for bot in party if bot not in self._online):
            return f"not connected: {away}"
        if leaving := those(bot for bot in party if self._tables.get(bot) == 0):
            return f"taking no more matches: {leaving}"
        if not self._hosts(party):
            return "no one referee has all of its bots"
        if suspect := self._suspects.get(match):
            return (
                f"it failed {suspect.failures} times, and is to be played alone: {suspect.reason}"
            )
        if busy := those(bot for bot in party if bot not in self.free):
            return f"no table free: {busy}"
        if not self._open_hosts(party):
            return "its referee is kept for a match that must be played alone"
        return "no worker has placed it yet"

    def _tables_free(self, party: Party) -> int:
        return min(self.free.get(bot, 0) for bot in party)

    def _open_hosts(self, party: Party) -> list[str]:
        return [id for id in self._hosts(party) if id not in self._cleared]

    def _hosts(self, party: Party) -> list[str]:
        return sorted(
            each.id for each in self._referees if all(bot in each.presence.bots for bot in party)
        )

    def _place(self, match: str, party: Party, referee: str) -> Placement:
        self._load[referee] += 1
        for bot in party:
            self.free[bot] -= 1
            if not self.free[bot]:
                del self.free[bot]
        return Placement(match, referee, {bot: self._tables[bot] for bot in party})
