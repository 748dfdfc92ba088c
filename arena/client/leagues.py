"""The calls about leagues and their ladders."""

from collections.abc import Iterable
from typing import Unpack

from arena.client.connection import BaseClient
from arena.games.rules import Rules
from arena.league_settings import LeagueSettings
from arena.v1 import ladders_pb2, leagues_pb2
from arena.v1.ladders_pb2_grpc import LadderServiceStub
from arena.v1.leagues_pb2_grpc import LeagueServiceStub
from arena.wire.arguments import text, texts
from arena.wire.requests import game_to_wire, settings_to_wire


class LeagueCalls(BaseClient):
    def create_league(
        self,
        name: str,
        game: Rules | str = "partnership",
        *,
        course: str = "",
        **settings: Unpack[LeagueSettings],
    ) -> leagues_pb2.League:
        """That of a `course` has all of its bots, and is closed to everybody else."""
        request = leagues_pb2.CreateLeagueRequest(
            name=text(name),
            course=text(course),
            settings=settings_to_wire(settings),
            **game_to_wire(game),
        )
        return self._write(lambda channel: LeagueServiceStub(channel).CreateLeague, request).league

    def league(self, name: str = "") -> leagues_pb2.League:
        request = leagues_pb2.GetLeagueRequest(name=text(name))
        return self._read(lambda channel: LeagueServiceStub(channel).GetLeague, request).league

    def leagues(self) -> list[leagues_pb2.League]:
        request = leagues_pb2.ListLeaguesRequest()
        answer = self._read(lambda channel: LeagueServiceStub(channel).ListLeagues, request)
        return list(answer.leagues)

    def update_league(self, name: str, **settings: Unpack[LeagueSettings]) -> leagues_pb2.League:
        request = leagues_pb2.UpdateLeagueRequest(
            name=text(name), settings=settings_to_wire(settings)
        )
        return self._write(lambda channel: LeagueServiceStub(channel).UpdateLeague, request).league

    def join_league(self, league: str, bots: Iterable[str] = ()) -> leagues_pb2.League:
        """Enter `bots`, all or none; without any, the bot whose token this client has."""
        request = leagues_pb2.JoinLeagueRequest(league=text(league), bots=texts(bots))
        return self._write(lambda channel: LeagueServiceStub(channel).JoinLeague, request).league

    def leave_league(self, league: str, bots: Iterable[str] = ()) -> leagues_pb2.League:
        """Take out `bots`, all or none; without any, the bot whose token this client has."""
        request = leagues_pb2.LeaveLeagueRequest(league=text(league), bots=texts(bots))
        return self._write(lambda channel: LeagueServiceStub(channel).LeaveLeague, request).league

    def ladder(self, league: str = "") -> ladders_pb2.GetLadderResponse:
        request = ladders_pb2.GetLadderRequest(league=text(league))
        return self._read(lambda channel: LadderServiceStub(channel).GetLadder, request)

    def version_ratings(self, bot: str = "") -> list[ladders_pb2.VersionRating]:
        """Each version's fitted rating in each league, and its difference from the last."""
        request = ladders_pb2.ListVersionRatingsRequest(bot=text(bot))
        answer = self._read(lambda channel: LadderServiceStub(channel).ListVersionRatings, request)
        return list(answer.ratings)

    def rebuild_ladders(self) -> int:
        """Compute all ladders and standings afresh. Returns how many results were read."""
        request = ladders_pb2.RebuildLaddersRequest()
        return self._write(
            lambda channel: LadderServiceStub(channel).RebuildLadders, request, slow=True
        ).results
