"""A bot's presence in an arena: a stream to every referee, each opened again when it breaks."""

import asyncio
import logging
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass, field

from arena.errors import InvalidInput, Replaced, Unavailable, first_of, one_line
from arena.names import check_name
from arena.sdk.bot import Bot
from arena.sdk.jobs import OnlineBot
from arena.sdk.loader import games_of, prepare, version_of
from arena.sdk.matches import JoinedMatches
from arena.sdk.stream import RETRY_SECONDS, Stream, reach
from arena.sdk.threads import BotThreads
from arena.v1 import play_pb2
from arena.wire.endpoint import Endpoint
from arena.wire.play import hello_of
from arena.wire.tls import Mismatch

__all__ = ["Connection"]

_GREETING_SECONDS = 10
_FINISH_SECONDS = 10
"""How long a bot that is leaving may spend in its last calls to `finish`."""

_log = logging.getLogger("arena.sdk")


@dataclass(eq=False)
class _RefereeLink:
    """An address that we keep trying."""

    address: str
    task: asyncio.Task[None] = field(init=False)
    referee: str = ""
    """Who last answered there, by the address that the other referees know."""
    stream: Stream | None = None
    greeting: play_pb2.Greeting | None = None
    """The latest on the present stream."""
    trouble: str = ""
    """Why it is down, as the author has been told."""


class Connection:
    """One bot, online. Any number can `play` on one event loop, and they share its threads."""

    def __init__(
        self, bot_class: type[Bot], endpoint: Endpoint, *, tables: int = 1, version: str = ""
    ) -> None:
        """Calls the bot's `load`, if this process has not yet. `version` overrides its own."""
        if not 1 <= tables < 1 << 32:
            raise InvalidInput(f"a bot cannot sit at {tables} tables")
        label = check_name(version, "version") if version else ""
        prepare(bot_class)
        self._bot_class = bot_class
        self._endpoint = endpoint
        self._hello = hello_of(
            label or version_of(bot_class),
            games_of(bot_class),
            tables,
            skip_forced=bot_class.skip_forced is True,
            columns=True,
        )
        self._links: dict[str, _RefereeLink] = {}
        self._listed: set[str] = set()
        self._matches: dict[str, JoinedMatches] = {}
        """By referee, since two addresses may lead to one."""
        self._leaving = False
        self._tasks = asyncio.TaskGroup()

    @property
    def open_tables(self) -> int:
        return sum(map(len, self._matches.values()))

    async def play(self) -> None:
        """Play until `leave` has taken effect. Raises an `ArenaError` if a referee refuses us."""
        with BotThreads.shared() as threads:
            bot = OnlineBot(self._bot_class, threads)
            self._matches = defaultdict(lambda: JoinedMatches(bot))
            try:
                async with self._tasks:
                    self._review()
            except ExceptionGroup as errors:
                raise first_of(errors) from None
            if bot.finishing:
                await asyncio.wait(bot.finishing, timeout=_FINISH_SECONDS)

    def leave(self) -> None:
        """Finish the open matches, and take no more. To leave at once, cancel `play`."""
        self._leaving = True
        for link in self._links.values():
            if link.stream:
                link.stream.leave()
        self._review()

    def _review(self) -> None:
        """Start and stop links, so that there is one to each referee that we need."""
        links, given = self._links, self._endpoint.addresses
        # While no referee can be heard, the last list stands: any of them may be the first back.
        if greetings := [link.greeting for link in links.values() if link.greeting]:
            self._listed = {
                address for each in greetings for address in (each.referee, *each.other_referees)
            }
        for referee in self._matches.keys() - self._listed:
            self._matches.pop(referee).keep_only(set())
        if self._leaving:
            wanted = {each for each, link in links.items() if self._matches.get(link.referee)}
        else:
            aliased = {links[address].referee for address in given if address in links}
            wanted = {*given, *(self._listed - aliased)}
        for address in links.keys() - wanted:
            if not links[address].stream:
                links.pop(address).task.cancel()
        for address in wanted - links.keys():
            link = links[address] = _RefereeLink(address)
            link.task = self._tasks.create_task(self._keep_up(link))

    async def _keep_up(self, link: _RefereeLink) -> None:
        while True:
            pause = asyncio.get_running_loop().time() + RETRY_SECONDS
            try:
                if not self._has_twin(link):
                    await self._attend(link)
                    if self._leaving:
                        del self._links[link.address]
                        return
                    raise Unavailable("the referee closed the stream")
            except Unavailable as error:
                mismatch = isinstance(error, Mismatch)
                if mismatch and not self._listed:  # It has never worked, so waiting will not help.
                    raise
                if not link.trouble or (mismatch and link.trouble != str(error)):
                    link.trouble = str(error)
                    what = "lost the connection to" if link.referee else "cannot connect to"
                    _log.warning("%s %s (%s); trying on", what, one_line(link.address), error)
            except Replaced:
                if not await self._replaced_by_us(link):
                    raise
            self._review()
            await asyncio.sleep(pause - asyncio.get_running_loop().time())

    async def _attend(self, link: _RefereeLink) -> None:
        """Play on one stream until it ends."""
        async with reach(self._endpoint.route(link.address), self._endpoint.tls) as channel:
            with closing(Stream(channel, self._endpoint, self._hello)) as stream:
                link.stream = stream
                if self._leaving:
                    stream.leave()
                try:
                    async with asyncio.timeout(_GREETING_SECONDS):
                        frame = await stream.read()
                    while frame is not None:
                        if frame.HasField("greeting"):
                            self._greeted(link, frame.greeting)
                            stream.columns = frame.greeting.columns
                        self._matches[link.referee].take(frame, stream)
                        await asyncio.sleep(0)  # Answers go out before the next read is set up.
                        frame = await stream.read()
                except TimeoutError:
                    raise Unavailable("it sends no greeting") from None
                finally:
                    link.stream = link.greeting = None

    def _greeted(self, link: _RefereeLink, greeting: play_pb2.Greeting) -> None:
        greeting.referee = greeting.referee or link.address
        if not link.greeting:
            self._matches[greeting.referee].keep_only(set(greeting.open_tables))
            _log.log(
                logging.WARNING if link.trouble else logging.INFO,
                "connected %s %s as %s, version %s",
                "again to" if link.referee else "to",
                one_line(link.address),
                one_line(greeting.bot),
                self._hello.version or "unlabelled",
            )
        link.greeting, link.referee, link.trouble = greeting, greeting.referee, ""
        self._review()

    def _has_twin(self, link: _RefereeLink) -> bool:
        """Whether another of our streams is open to the referee that this link last led to."""
        return any(each.greeting and each.referee == link.referee for each in self._links.values())

    async def _replaced_by_us(self, link: _RefereeLink) -> bool:
        """Two addresses are known to be one referee only once both have been greeted."""
        others = [each for each in self._links.values() if each is not link]
        for each in others:
            opening = each.stream
            while opening and each.stream is opening and not each.greeting:  # noqa: ASYNC110
                await asyncio.sleep(RETRY_SECONDS / 10)
        if link.referee:
            return self._has_twin(link)
        return any(each.greeting for each in others)
