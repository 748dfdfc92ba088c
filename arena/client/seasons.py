"""The calls about seasons."""

from collections.abc import Iterable

from arena.client.calls import Calls
from arena.client.values import count, milliseconds, text, texts
from arena.v1 import seasons_pb2
from arena.v1.seasons_pb2_grpc import SeasonServiceStub


class SeasonCalls(Calls):
    def create_season(
        self,
        name: str,
        bots: Iterable[str] = (),
        league: str = "",
        games: int | None = None,
        cycles: int | None = None,
        allowance: float | None = None,
    ) -> seasons_pb2.Season:
        """Start a round robin of `bots`, or of all the league's entrants, and return at once."""
        request = seasons_pb2.CreateSeasonRequest(
            name=text(name),
            league=text(league),
            bots=texts(bots),
            games=count(games, "the number of games"),
            cycles=count(cycles, "the number of cycles"),
            allowance_ms=milliseconds(allowance, "the allowance"),
        )
        return self._write(lambda channel: SeasonServiceStub(channel).CreateSeason, request).season

    def season(self, name: str) -> seasons_pb2.Season:
        request = seasons_pb2.GetSeasonRequest(name=text(name))
        return self._read(lambda channel: SeasonServiceStub(channel).GetSeason, request).season

    def seasons(self) -> list[seasons_pb2.Season]:
        """All seasons, oldest first, without their standings."""
        request = seasons_pb2.ListSeasonsRequest()
        answer = self._read(lambda channel: SeasonServiceStub(channel).ListSeasons, request)
        return list(answer.seasons)
