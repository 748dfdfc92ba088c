"""The calls about seasons."""

from collections.abc import Iterable
from datetime import datetime
from typing import Unpack

from arena.client.connection import BaseClient
from arena.v1 import seasons_pb2
from arena.v1.seasons_pb2_grpc import SeasonServiceStub
from arena.wire.arguments import count, text, timestamp
from arena.wire.requests import SeasonOptions, season_request


class SeasonCalls(BaseClient):
    def create_season(
        self, name: str, bots: Iterable[str] = (), **options: Unpack[SeasonOptions]
    ) -> seasons_pb2.Season:
        """Create a season of `bots`, or of all the league's entrants, and return at once."""
        request = season_request(name, bots, **options)
        return self._write(lambda channel: SeasonServiceStub(channel).CreateSeason, request).season

    def plan_season(
        self,
        name: str,
        bots: Iterable[str] = (),
        *,
        slots: int = 0,
        entrants: int = 0,
        **options: Unpack[SeasonOptions],
    ) -> seasons_pb2.GetSeasonPlanResponse:
        """What `create_season` would come to, perhaps with so many `slots` and `entrants`."""
        request = seasons_pb2.GetSeasonPlanRequest(
            season=season_request(name, bots, **options),
            slots=count(slots, "slots"),
            entrants=count(entrants, "entrants"),
        )
        return self._read(lambda channel: SeasonServiceStub(channel).GetSeasonPlan, request)

    def season(self, name: str) -> seasons_pb2.Season:
        request = seasons_pb2.GetSeasonRequest(name=text(name))
        return self._read(lambda channel: SeasonServiceStub(channel).GetSeason, request).season

    def seasons(self) -> list[seasons_pb2.Season]:
        """All seasons, oldest first, without their standings."""
        request = seasons_pb2.ListSeasonsRequest()
        answer = self._read(lambda channel: SeasonServiceStub(channel).ListSeasons, request)
        return list(answer.seasons)

    def pause_season(self, name: str) -> seasons_pb2.Season:
        request = seasons_pb2.PauseSeasonRequest(name=text(name))
        return self._write(lambda channel: SeasonServiceStub(channel).PauseSeason, request).season

    def resume_season(self, name: str) -> seasons_pb2.Season:
        request = seasons_pb2.ResumeSeasonRequest(name=text(name))
        return self._write(lambda channel: SeasonServiceStub(channel).ResumeSeason, request).season

    def cancel_season(self, name: str) -> seasons_pb2.Season:
        request = seasons_pb2.CancelSeasonRequest(name=text(name))
        return self._write(lambda channel: SeasonServiceStub(channel).CancelSeason, request).season

    def withdraw_bot(self, season: str, bot: str, reason: str) -> seasons_pb2.Season:
        request = seasons_pb2.WithdrawBotRequest(
            name=text(season), bot=text(bot), reason=text(reason)
        )
        return self._write(lambda channel: SeasonServiceStub(channel).WithdrawBot, request).season

    def extend_deadline(
        self, season: str, deadline: datetime, *, bot: str | None = None
    ) -> seasons_pb2.Season:
        """For one bot; with none, for everybody."""
        request = seasons_pb2.ExtendDeadlineRequest(
            name=text(season), bot=bot and text(bot), deadline=timestamp(deadline, "the deadline")
        )
        return self._write(
            lambda channel: SeasonServiceStub(channel).ExtendDeadline, request
        ).season
