"""Who is connected where and has a table free, and so where a match can be played."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from sys import maxsize
from typing import Any, Self

from arena.errors import Forbidden, quoted
from arena.service.access import require_in_play
from arena.store import Bot, LiveReferee, Party, Placement, Store, Suspect
from arena.store.runners import LiveRunner

MOST_FAILURES = 5
"""A match is set aside at this many failures running. The last two are when it is played alone."""
_ITS_RUNNER = ""
"""Stands for the referee of a match that its own runner referees."""


def online(referees: Iterable[LiveReferee]) -> set[str]:
    return {bot for referee in referees for bot in referee.presence.bots}


async def present_bots(store: Store) -> set[str]:
    """Those that are connected, and those that are uploaded."""
    return online(await store.referees.live()).union(await store.uploads.current())


def require_remote(bot: Bot, uploaded: bool) -> None:
    """Refuse a bot that may not play on a stream of its own."""
    require_in_play(bot)
    if uploaded:
        raise Forbidden(
            f"{quoted(bot.name)} plays by its upload, so it cannot connect from elsewhere"
        )


def _played_by_runners(
    referees: Iterable[LiveReferee], runtimes: Sequence[Mapping[str, Any]], uploaded: frozenset[str]
) -> frozenset[str]:
    """The uploads, and each sample that is connected in just the version that all runners have."""
    if not runtimes or not all("samples" in each for each in runtimes):  # Release 0.1.0 tells none.
        return frozenset()
    return uploaded.union(
        bot
        for referee in referees
        for bot, (name, version) in referee.presence.samples.items()
        if all(each["samples"].get(name) == version for each in runtimes)
    )


class Capacity:
    """A picture of the store at one moment, which `seat` keeps up to date.

    An uploaded bot is at every referee and has no tables of its own: its matches each take a slot.
    Its runner referees a match if it can play all the seats: those of uploads and of samples.
    """

    def __init__(
        self,
        referees: Sequence[LiveReferee],
        taken: Mapping[str, int],
        suspects: Sequence[Suspect],
        uploaded: Mapping[str, str],
        runners: Sequence[LiveRunner] = (),
        trials: int = 0,
        languages: Mapping[str, str] | None = None,
    ) -> None:
        self.uploaded = frozenset(uploaded)
        self._current = uploaded
        self._runners = runners
        working = [each.runtime for each in runners if each.slots]
        offered = {language for each in working for language in each.get("languages", ())}
        self._without_toolchain = {
            bot: each for bot, each in (languages or {}).items() if each not in offered
        }
        """The uploaded bots whose language no runner has."""
        self._at_runners = _played_by_runners(referees, working, self.uploaded)
        self.all_slots = sum(each.slots for each in runners)
        self._empty_slots = sum(max(each.slots - each.taken, 0) for each in runners)
        self.slots = max(self._empty_slots - trials, 0)
        """Those that are free for matches, since trials come first."""
        self.trials_without_slots = max(trials - self._empty_slots, 0)
        self.present = online(referees) | self.uploaded
        self._referees = [each for each in referees if not each.presence.draining]
        self._load = {_ITS_RUNNER: 0} | {each.id: each.tables for each in referees}
        self._tables: dict[str, int] = {}
        for referee in self._referees:
            for bot, tables in referee.presence.bots.items():
                if bot not in self.uploaded:
                    self._tables[bot] = min(tables, self._tables.get(bot, tables))
        self._free = {
            bot: most - taken[bot] for bot, most in self._tables.items() if most > taken[bot]
        }
        """The remote bots with a table free, and how many."""
        self._suspects = {suspect.match: suspect for suspect in suspects}
        self._reserved = {suspect.referee for suspect in suspects if suspect.referee}
        """The referees that take no ordinary match, as a suspect is there or waits to be."""
        self._suspect_on_a_runner = any(
            suspect.referee and self.needs_slot(suspect.party) for suspect in suspects
        )
        for suspect in suspects:
            if self._may_be_next(suspect) and (hosts := self._hosts(suspect.party)):
                self._reserved.add(hosts[0])

    @classmethod
    async def read(cls, store: Store) -> Self:
        referees = await store.referees.live()
        taken = await store.queue.tables_taken(list(online(referees)))
        suspects, uploaded = await store.queue.suspects(), await store.uploads.current()
        if not uploaded:
            return cls(referees, taken, suspects, uploaded)
        runners, trials = await store.runners.live(), await store.trials.waiting()
        languages = await store.uploads.languages()
        asked = (bot for each in await store.casual.asked_for() for bot in each.fixture.bots)
        for id, upload in (await store.uploads.of_stand_ins(asked)).items():
            uploaded[id] = upload.hash
            if upload.language:
                languages[id] = upload.language
        return cls(referees, taken, suspects, uploaded, runners, trials, languages)

    def free(self) -> list[str]:
        """The bots that could begin another match."""
        uploaded = self.uploaded.difference(self._without_toolchain) if self.slots else ()
        return [*self._free, *uploaded]

    def has_table(self, bot: str) -> bool:
        return self._tables_free((bot,)) > 0

    def needs_slot(self, party: Party) -> bool:
        return not self.uploaded.isdisjoint(party)

    def keep_for(self, party: Party, most: int = maxsize) -> None:
        """Set aside what these bots need to play together, if all that they lack is to be free.

        They could fill as many tables as the one of them that has fewest.
        """
        if any(map(self.has_table, party)) and self.could_play(party):
            self._take(party, min([most, *(self._tables[bot] for bot in self._remote(party))]))

    def could_play(self, party: Party) -> bool:
        """Whether all that these bots may lack, to play together, is to be free."""
        if self._lacks_runner(party) or not all(map(self._tables.get, self._remote(party))):
            return False
        return self._needs_no_referee(party) or bool(self._hosts(party))

    def keep_all(self, bots: Collection[str]) -> None:
        self._take(tuple(bots), maxsize)

    def room(self, party: Party) -> int:
        """How many more ordinary matches these bots can play together."""
        tables = self._tables_free(party)
        return tables if tables and self._open_hosts(party) else 0

    def seat_suspects(self) -> list[Placement]:
        """Place those that can be played alone now."""
        placements = []
        for suspect in self._suspects.values():
            idle = [id for id in self._hosts(suspect.party) if not self._load[id]]
            if idle and self._may_be_next(suspect) and self._tables_free(suspect.party):
                self._reserved.add(idle[0])
                self._suspect_on_a_runner |= self.needs_slot(suspect.party)
                placements.append(self._place(suspect.match, suspect.party, idle[0]))
        return placements

    def seat(self, match: str, party: Party) -> Placement | None:
        """Place an ordinary match on the least busy referee that can have it, if any can."""
        if match in self._suspects or not self.room(party):
            return None
        return self._place(match, party, min(self._open_hosts(party), key=self._load.__getitem__))

    def why_waiting(self, match: str, party: Party, names: Mapping[str, str]) -> str:
        def those(bots: Iterable[str]) -> str:
            return ", ".join(names[bot] for bot in bots)

        needs_referee = match in self._suspects or not self._needs_no_referee(party)
        if needs_referee and not self._referees:
            return "no referee is taking matches"
        if away := those(bot for bot in party if bot not in self.present):
            return f"not connected: {away}"
        if leaving := those(bot for bot in party if self._tables.get(bot) == 0):
            return f"taking no more matches: {leaving}"
        if needs_referee and not self._hosts(party):
            return "no one referee has all of its bots"
        if self.all_slots and self._lacks_toolchain(party):
            lacking = {self._without_toolchain.get(bot, "") for bot in party} - {""}
            return f"no runner has a toolchain for {' and '.join(sorted(lacking))}"
        if self._lacks_runner(party):
            problem = next((f": {each.problem}" for each in self._runners if each.problem), "")
            return f"no runner is taking uploaded bots{problem}"
        if suspect := self._suspects.get(match):
            times = suspect.failures
            return f"it failed {times} times, and is to be played alone: {suspect.reason}"
        if busy := those(bot for bot in self._remote(party) if bot not in self._free):
            return f"no table free: {busy}"
        if self.needs_slot(party) and not self.slots:
            return "the free slots are kept for trials" if self._empty_slots else "no slot free"
        if not self._open_hosts(party):
            return "its referee is kept for a match that must be played alone"
        return "no worker has placed it yet"

    def _may_be_next(self, suspect: Suspect) -> bool:
        # Two that shared a runner would share the blame for its death.
        return not (
            suspect.referee
            or suspect.failures >= MOST_FAILURES
            or self._lacks_runner(suspect.party)
            or (self._suspect_on_a_runner and self.needs_slot(suspect.party))
        )

    def _remote(self, party: Party) -> list[str]:
        return [bot for bot in party if bot not in self.uploaded]

    def _lacks_runner(self, party: Party) -> bool:
        return self._lacks_toolchain(party) or (self.needs_slot(party) and not self.all_slots)

    def _lacks_toolchain(self, party: Party) -> bool:
        return not self._without_toolchain.keys().isdisjoint(party)

    def _needs_no_referee(self, party: Party) -> bool:
        return self.needs_slot(party) and self._at_runners.issuperset(party)

    def _tables_free(self, party: Party) -> int:
        if self._lacks_toolchain(party):
            return 0
        return min(self.slots if bot in self.uploaded else self._free.get(bot, 0) for bot in party)

    def _open_hosts(self, party: Party) -> list[str]:
        if self._needs_no_referee(party):
            return [_ITS_RUNNER]
        return [id for id in self._hosts(party) if id not in self._reserved]

    def _hosts(self, party: Party) -> list[str]:
        remote = self._remote(party)
        return sorted(
            each.id for each in self._referees if all(bot in each.presence.bots for bot in remote)
        )

    def _place(self, match: str, party: Party, referee: str) -> Placement:
        self._load[referee] += 1
        self._take(party, 1)
        tables = {bot: self._tables[bot] for bot in self._remote(party)}
        current = {bot: self._current[bot] for bot in party if bot not in tables}
        return Placement(match, referee, tables, current)

    def _take(self, party: Party, tables: int) -> None:
        if self.needs_slot(party):
            self.slots = max(self.slots - tables, 0)
        for bot in party:
            if self._free.get(bot, 0) > tables:
                self._free[bot] -= tables
            else:
                self._free.pop(bot, None)
