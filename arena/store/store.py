"""The store's parts, on one connection."""

from itertools import islice
from typing import Any, Self

from arena.errors import Refused
from arena.store.actions import Actions
from arena.store.arrivals import Arrivals
from arena.store.bots import Bots
from arena.store.casual import CasualMatches
from arena.store.courses import Assignments, Courses
from arena.store.database import TIMEOUT_SECONDS, Command, Database, connect, key
from arena.store.fits import PUBLISHED, Fits
from arena.store.health import Health, read_health
from arena.store.leagues import Leagues
from arena.store.matches import Matches
from arena.store.owners import Owners
from arena.store.part import Dump, Transaction
from arena.store.practice import PracticeGames
from arena.store.projections import Projections
from arena.store.queue import Queue
from arena.store.referees import Referees
from arena.store.results import Amendments, LuckProgress, Results
from arena.store.reviews import Reviews
from arena.store.roster import Roster
from arena.store.runners import Runners
from arena.store.seasons import Seasons
from arena.store.seat_logs import SeatLogs
from arena.store.sessions import Sessions
from arena.store.site import Site
from arena.store.tokens import Tokens
from arena.store.trials import Trials
from arena.store.uploads import Uploads
from arena.store.workers import Absences, Workers

FORMAT = 2
"""All that format 1 held means the same in it, so only the number is migrated."""
_RESTORING = "restoring"
"""In place of the format's number, so that nothing runs on a store that is half filled."""
_REFUSALS = {
    "filled": "this store holds an arena already: restore into a new data folder or an empty Redis",
    "running": "referees or workers are using this Redis: stop them, and restore again",
}


class Store:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.tokens = Tokens(database)
        self.sessions = Sessions(database)
        self.site = Site(database)
        self.owners = Owners(database)
        self.actions = Actions(database)
        self.bots = Bots(database)
        self.leagues = Leagues(database)
        self.seasons = Seasons(database)
        self.queue = Queue(database)
        self.referees = Referees(database)
        self.absences = Absences(database)
        self.matches = Matches(database)
        self.results = Results(database)
        self.amendments = Amendments(database)
        self.projections = Projections(database, PUBLISHED)
        self.rebuilt_projections = Projections(database, "rebuilt")
        """Where a rebuild works, until it is complete and takes the place of `projections`."""
        self.fits = Fits(database)
        self.workers = Workers(database)
        self.arrivals = Arrivals(database)
        self.uploads = Uploads(database)
        self.trials = Trials(database)
        self.seat_logs = SeatLogs(database)
        self.runners = Runners(database)
        self.luck = LuckProgress(database)
        self.reviews = Reviews(database)
        self.roster = Roster(database)
        self.courses = Courses(database)
        self.assignments = Assignments(database)
        self.casual = CasualMatches(database)
        self.practice = PracticeGames(database)

    @classmethod
    def at(cls, url: str, timeout: float = TIMEOUT_SECONDS) -> Self:
        return cls(Database(connect(url, timeout)))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._database.close()

    async def check_format(self, *, mark: bool = True) -> None:
        """Refuse a store that a later release has written.

        Whoever will write must `mark` it with our format, for earlier releases to refuse in turn.
        """
        change = Transaction(self._database)
        stored = await change.read("GET", key("format"))
        if stored == _RESTORING:
            raise Refused("a restore into this store has not finished: run `arena restore` again")
        if stored not in (None, *map(str, range(1, FORMAT + 1))):
            raise Refused(
                f"the store has format {stored}, and this release reads none after {FORMAT}: "
                "upgrade Pinochle Arena"
            )
        if mark and stored != str(FORMAT):
            change.writes.append(("SET", key("format"), FORMAT))
            if not await change.commit():
                await self.check_format()

    async def now(self) -> float:
        """The time, in seconds since 1970, against which all stored deadlines are set."""
        return await self._database.now()

    async def health(self) -> Health:
        return await read_health(self._database)

    async def at_one_moment(self, **dumps: Dump) -> dict[str, Any]:
        """What each dump reads, under its name."""
        queries = (query for dump in dumps.values() for query in dump.queries)
        replies = iter(await self._database.query(queries))
        return {name: d.decode(*islice(replies, len(d.queries))) for name, d in dumps.items()}

    async def begin_restore(self, *commands: Command) -> None:
        """Run them on an empty store, or on one whose restore was cut short, which is emptied."""
        if refusal := await self._database.run("restore", _RESTORING):
            raise Refused(_REFUSALS[refusal])
        cursor = None
        while cursor != 0:
            cursor, found = await self._database.call(
                "SCAN", cursor or 0, "MATCH", key("*"), "COUNT", 10_000
            )
            if found := [name for name in found if name != key("format")]:
                await self._database.call("UNLINK", *found)
        # A call whose script is not loaded is sent again, and would reach the log out of turn.
        await self._database.load("finish", "amend")
        await self._database.together(commands)

    async def end_restore(self) -> None:
        await self._database.call("DEL", key("format"))
        await self.check_format()
