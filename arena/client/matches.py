"""The calls about matches and their records."""

from collections.abc import Iterable, Iterator

from arena.client.connection import BaseClient
from arena.v1 import matches_pb2
from arena.v1.matches_pb2_grpc import MatchServiceStub
from arena.wire.arguments import count, text, texts


class MatchCalls(BaseClient):
    def match(self, id: str) -> matches_pb2.Match:
        request = matches_pb2.GetMatchRequest(id=text(id))
        return self._read(lambda channel: MatchServiceStub(channel).GetMatch, request).match

    def matches(
        self, season: str, *, page_size: int = 0, bot: str = ""
    ) -> Iterator[matches_pb2.Match]:
        """A season's matches, or one bot's, without games and faults, a page at a time."""
        request = matches_pb2.ListMatchesRequest(
            season=text(season), page_size=count(page_size, "the size of a page"), bot=text(bot)
        )
        while True:
            page = self._read(lambda channel: MatchServiceStub(channel).ListMatches, request)
            yield from page.matches
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def casual_matches(self, *, league: str = "", bot: str = "") -> list[matches_pb2.Match]:
        """The latest ladder matches and challenges of a league, or of a bot in it, newest first."""
        request = matches_pb2.ListMatchesRequest(league=text(league), bot=text(bot))
        page = self._read(lambda channel: MatchServiceStub(channel).ListMatches, request)
        return list(page.matches)

    def ended_matches(self, bot: str, *, league: str = "") -> list[matches_pb2.Match]:
        """A bot's last 20 matches that have ended in a league, seasons' too, newest first."""
        request = matches_pb2.ListMatchesRequest(league=text(league), bot=text(bot), ended=True)
        page = self._read(lambda channel: MatchServiceStub(channel).ListMatches, request)
        return list(page.matches)

    def challenge(
        self,
        opponents: Iterable[str] = (),
        *,
        bot: str = "",
        league: str = "",
        games: int | None = None,
        version: str = "",
    ) -> matches_pb2.Match:
        """Ask for an unrated match. `bot` is the challenger, by default the token's own.

        Its own upload of that `version`, or `"previous"`, takes the place of one opponent.
        """
        request = matches_pb2.CreateChallengeRequest(
            league=text(league),
            bot=text(bot),
            opponents=texts(opponents),
            version=text(version),
            games=count(games or 0, "the number of games"),
        )
        return self._write(lambda channel: MatchServiceStub(channel).CreateChallenge, request).match

    def availability(self, bot: str = "") -> list[matches_pb2.Availability]:
        """Why a bot is or is not given ladder matches, in each of its leagues."""
        request = matches_pb2.GetAvailabilityRequest(bot=text(bot))
        answer = self._read(lambda channel: MatchServiceStub(channel).GetAvailability, request)
        return list(answer.availabilities)

    def record(self, id: str) -> bytes:
        """The record of a finished match, as its file."""
        request = matches_pb2.GetRecordRequest(id=text(id))
        replies = self._read_stream(lambda channel: MatchServiceStub(channel).GetRecord, request)
        return b"".join(reply.chunk for reply in replies)

    def void_match(self, id: str, reason: str) -> matches_pb2.Match:
        """Take a match that has ended out of the standings and the ratings."""
        request = matches_pb2.VoidMatchRequest(id=text(id), reason=text(reason))
        return self._write(lambda channel: MatchServiceStub(channel).VoidMatch, request).match

    def replay_match(self, id: str, reason: str) -> matches_pb2.Match:
        """Void a match and have it played again. Returns the new match."""
        request = matches_pb2.ReplayMatchRequest(id=text(id), reason=text(reason))
        return self._write(lambda channel: MatchServiceStub(channel).ReplayMatch, request).match
