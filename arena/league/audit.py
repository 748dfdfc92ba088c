"""Checking that a season's later fixtures are those that its format draws.

Nothing says when a round was drawn, and a void or a withdrawal changes only the draws after it. So
each draw must follow from the rulings up to some moment, and the moments must come in order.
"""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from arena.errors import InvalidInput
from arena.league.formats import Field, Format, History, Meeting


class Written(NamedTuple):
    meeting: Meeting
    """With its result, even if that is void."""
    replays: str = ""


class _Moment(NamedTuple):
    """How many of each kind of ruling had been made."""

    voids: int
    withdrawals: int

    def follows(self, other: "_Moment") -> bool:
        return self.voids >= other.voids and self.withdrawals >= other.withdrawals


class Draws(NamedTuple):
    """A season whose format follows results. Each sequence has the oldest first."""

    format: Format
    field: Field
    fixtures: Sequence[Written]
    voids: Sequence[str]
    withdrawn: Sequence[str]
    qualified: tuple[str, ...]

    def history(self) -> History:
        """As the season stands."""
        return self._history(len(self.fixtures), _Moment(len(self.voids), len(self.withdrawn)))

    def check(self) -> None:
        """Raise `InvalidInput` at the first fixture that no draw gives. The opening is trusted."""
        written = self.format.count_opening(self.field)
        earliest = {written: self._qualifying(written) if self.qualified else [_Moment(0, 0)]}
        while earliest and (written := min(earliest)) < len(self.fixtures):
            moments = earliest.pop(written)
            if self.fixtures[written].replays:
                earliest.setdefault(written + 1, []).extend(moments)
                continue
            enough: list[_Moment] = []
            for moment in self._since(moments, but=enough):
                if drawn := self._drawn(written, moment):
                    enough.append(moment)
                    earliest.setdefault(written + drawn, []).append(moment)
        if not earliest:
            raise InvalidInput(
                f"match {self.fixtures[written].meeting.match} is not what the format draws "
                "from the results before it"
            )

    def _qualifying(self, opening: int) -> list[_Moment]:
        """The earliest moments at which the groups gave the play-off its seeds."""
        replays = len(list(takewhile(lambda each: each.replays, self.fixtures[opening:])))
        enough: list[_Moment] = []
        for moment in self._since([_Moment(0, 0)], but=enough):
            histories = (self._history(opening + more, moment) for more in range(replays + 1))
            draws = (self.format.draw(self.field, h._replace(qualified=())) for h in histories)
            if any(draw.qualified == self.qualified for draw in draws):
                enough.append(moment)
        if not enough:
            raise InvalidInput("the seeds of the play-off are not those that the groups give")
        return enough

    def _since(self, moments: Sequence[_Moment], but: Sequence[_Moment]) -> Iterator[_Moment]:
        """Those that follow any of `moments`, and none of `but`, which may grow meanwhile."""
        for voids in range(len(self.voids) + 1):
            for withdrawals in range(len(self.withdrawn) + 1):
                moment = _Moment(voids, withdrawals)
                if any(map(moment.follows, moments)) and not any(map(moment.follows, but)):
                    yield moment

    def _drawn(self, written: int, moment: _Moment) -> int:
        """How many of the next fixtures are of the draw at this moment.

        A bracket's ties are drawn as they fall due, so some may be left: but only if they stay due.
        """
        due = set(self.format.draw(self.field, self._history(written, moment)).pairings)
        drawn = []
        for meeting, replays in self.fixtures[written:]:
            if replays or (meeting.round, meeting.bots) not in due:
                break
            due.remove((meeting.round, meeting.bots))
            drawn.append(meeting._replace(settled=False, result=None))
        if drawn and due:
            history = self._history(written, moment)
            history = history._replace(meetings=[*history.meetings, *drawn])
            if due != set(self.format.draw(self.field, history).pairings):
                return 0
        return len(drawn)

    def _history(self, written: int, moment: _Moment) -> History:
        void = set(self.voids[: moment.voids])
        meetings: dict[str, Meeting] = {}
        first: dict[str, str] = {}
        for meeting, replays in self.fixtures[:written]:
            original = first[meeting.match] = first.get(replays, meeting.match)
            meetings[original] = meeting._replace(result=None) if meeting.match in void else meeting
        gone = frozenset(self.withdrawn[: moment.withdrawals])
        return History(list(meetings.values()), withdrawn=gone, qualified=self.qualified)
