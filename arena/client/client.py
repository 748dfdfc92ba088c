"""One method for each of the service's calls."""

from collections.abc import Iterable

from arena.client.assignments import AssignmentCalls
from arena.client.courses import CourseCalls
from arena.client.exports import ExportCalls
from arena.client.leagues import LeagueCalls
from arena.client.matches import MatchCalls
from arena.client.people import PeopleCalls
from arena.client.seasons import SeasonCalls
from arena.client.site import SiteCalls
from arena.client.uploads import UploadCalls
from arena.v1 import bots_pb2, status_pb2
from arena.v1.bots_pb2_grpc import BotServiceStub
from arena.v1.status_pb2_grpc import StatusServiceStub
from arena.wire.arguments import count, text, texts


class Client(
    AssignmentCalls,
    CourseCalls,
    ExportCalls,
    LeagueCalls,
    MatchCalls,
    PeopleCalls,
    SeasonCalls,
    SiteCalls,
    UploadCalls,
):
    """A blocking client, found through the environment unless it is given an endpoint.

    Its methods return the protocol's messages, and raise only `ArenaError`s. A call may take
    `timeout` seconds. An empty league name means `main`.
    """

    def register(
        self, name: str, *, games: Iterable[str] = (), owner: str = ""
    ) -> bots_pb2.RegisterBotResponse:
        """Make a bot that plays `games`, or all of Pinochle. Its `token` is never told again."""
        request = bots_pb2.RegisterBotRequest(
            name=text(name), games=texts(games), owner=text(owner)
        )
        return self._write(lambda channel: BotServiceStub(channel).RegisterBot, request)

    def bots(self) -> list[bots_pb2.Bot]:
        request = bots_pb2.ListBotsRequest()
        return list(self._read(lambda channel: BotServiceStub(channel).ListBots, request).bots)

    def rename_bot(self, bot: str, name: str) -> str:
        """Returns the name as it is stored."""
        request = bots_pb2.RenameBotRequest(bot=text(bot), name=text(name))
        return self._write(lambda channel: BotServiceStub(channel).RenameBot, request).name

    def status(self, *, fixtures: int = 20) -> status_pb2.GetStatusResponse:
        """What is up and what is queued, and why the oldest waiting `fixtures` wait."""
        request = status_pb2.GetStatusRequest(fixtures=count(fixtures, "the number of fixtures"))
        return self._read(lambda channel: StatusServiceStub(channel).GetStatus, request)
