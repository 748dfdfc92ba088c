"""The calls about seasons."""

from collections.abc import Iterable
from datetime import datetime
from typing import TypedDict, Unpack

from arena.client.arguments import count, milliseconds, text, texts, timestamp
from arena.client.connection import BaseClient
from arena.errors import InvalidInput
from arena.league.formats import Format, RoundRobin
from arena.v1 import leagues_pb2, seasons_pb2
from arena.v1.seasons_pb2_grpc import SeasonServiceStub
from arena.wire.choices import choice_to_wire
from arena.wire.formats import format_to_wire


class SeasonOptions(TypedDict, total=False):
    """Each is as in `CreateSeasonRequest`, but a choice is its word, and a time has a time zone."""

    league: str
    games: int | None
    format: Format | None
    cycles: int | None
    """Short for a round robin of so many."""
    allowance: float | None
    """In seconds."""
    seeding: str | None
    start: datetime | None
    deadline: datetime | None
    admit: str | None
    seating: str | None
    house: str
    challengers: Iterable[str]
    follows: str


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


def season_request(
    name: str, bots: Iterable[str] = (), **options: Unpack[SeasonOptions]
) -> seasons_pb2.CreateSeasonRequest:
    if unknown := options.keys() - SeasonOptions.__optional_keys__:
        raise TypeError(f"a season has no option {min(unknown)!r}")
    format, start, deadline = options.get("format"), options.get("start"), options.get("deadline")
    if (cycles := options.get("cycles")) is not None:
        if format:
            raise InvalidInput("give the cycles in the format, not beside it")
        format = RoundRobin(count(cycles, "the number of cycles"))
    return seasons_pb2.CreateSeasonRequest(
        name=text(name),
        league=text(options.get("league", "")),
        bots=texts(bots),
        games=count(options.get("games"), "the number of games"),
        format=format_to_wire(format) if format else None,
        allowance_ms=milliseconds(options.get("allowance"), "the allowance"),
        seeding=choice_to_wire(seasons_pb2.Seeding, options.get("seeding")),
        start=timestamp(start, "the start") if start else None,
        deadline=timestamp(deadline, "the deadline") if deadline else None,
        admit=choice_to_wire(leagues_pb2.Admit, options.get("admit")),
        seating=choice_to_wire(leagues_pb2.Seating, options.get("seating")),
        house=text(options.get("house", "")),
        challengers=texts(options.get("challengers", ())),
        follows=text(options.get("follows", "")),
    )
