"""A seeded bracket, worked out afresh from its matches.

What has been drawn stands: a bot that has a match in a later round won its earlier ties, whatever
has since become of their results.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from arena.games.rules import Rules
from arena.league.formats.placing import no_shows, seat_balance, seated
from arena.league.formats.values import Meeting, Pairing, Round, Side, Tie
from arena.league.standings import points_of, tally

_NAMES = {1: "Final", 2: "Semi-finals", 4: "Quarter-finals"}


def first_round(entrants: int) -> list[tuple[int, int]]:
    """Pairs of seeds, from 0, such that the best meet last. One beyond the entrants is a bye."""
    order = [0]
    while len(order) < entrants:
        order = [each for seed in order for each in (seed, 2 * len(order) - 1 - seed)]
    return list(zip(order[::2], order[1::2], strict=False))


def matches_by_round(entrants: int) -> list[int]:
    rounds = max(entrants - 1, 0).bit_length()
    return [min(2**left, entrants - 2**left) for left in reversed(range(rounds))]


class Bracket:
    def __init__(
        self,
        seeds: Sequence[str],
        meetings: Sequence[Meeting],
        withdrawn: Collection[str],
        extra_matches: int,
        after_round: int = 0,
        *,
        no_shows_last: bool,
        scored_by: Rules | None,
    ) -> None:
        """The `meetings` up to `after_round` are of an earlier stage, and tell only who came."""
        self.rounds: list[Round] = []
        self.pairings: list[Pairing] = []
        """The matches that are due and not yet written."""
        self.to_come = 0
        """Those, and one for each tie that still waits for a bot."""
        self.reached = dict.fromkeys(seeds, 0)
        """How many rounds each bot has come through."""

        self._withdrawn, self._extra_matches = withdrawn, extra_matches
        self._scored_by = scored_by
        self._seed = {bot: seed for seed, bot in enumerate(seeds, start=1)}
        self._attendance = meetings if no_shows_last else ()
        self._no_shows: dict[int, set[str]] = {}
        meetings = [each for each in meetings if each.round > after_round]
        self._balance = seat_balance(meetings)
        self._meetings: defaultdict[tuple[int, str], list[Meeting]] = defaultdict(list)
        self._latest: dict[str, int] = {}
        for meeting in meetings:
            for bot in meeting.bots:
                self._meetings[meeting.round, bot].append(meeting)
                self._latest[bot] = max(self._latest.get(bot, 0), meeting.round)

        ties = [
            self._tie(after_round + 1, at, seeds[high], seeds[low])
            if low < len(seeds)
            else Tie((Side(seeds[high], high + 1), Side()), winner=seeds[high], decided_by="bye")
            for at, (high, low) in enumerate(first_round(len(seeds)))
        ]
        while ties:
            self.rounds.append(Round(_NAMES.get(len(ties), f"Round of {2 * len(ties)}"), (*ties,)))
            self.reached |= {tie.winner: len(self.rounds) for tie in ties if tie.winner}
            ties = [
                self._tie(after_round + len(self.rounds) + 1, at, upper.winner, lower.winner)
                for at, (upper, lower) in enumerate(zip(ties[::2], ties[1::2], strict=False))
            ]

    def _tie(self, round: int, at: int, upper: str, lower: str) -> Tie:
        played = self._meetings.get((round, upper), [])
        totals = tally(*(each.result for each in played if each.result), scored_by=self._scored_by)
        points = {bot: points_of(totals, bot) for bot in (upper, lower)}
        first, second = (Side(bot, self._seed.get(bot, 0), points[bot]) for bot in (upper, lower))
        tie = Tie((first, second), tuple(each.match for each in played))
        waiting = not (upper and lower and all(each.settled for each in played))
        if not waiting:
            tie = self._judged(tie, round)
        for bot in (upper, lower):
            if self._latest.get(bot, 0) > round and bot != tie.winner:
                return replace(tie, winner=bot, decided_by="earlier_result")
        if not tie.winner:
            self.to_come += not (waiting and played)
            if not waiting:
                higher, lesser = sorted((upper, lower), key=self._seed.__getitem__)
                seats = played[-1].bots[::-1] if played else None
                self.pairings.append((round, seats or seated(higher, lesser, self._balance, at)))
        return tie

    def _judged(self, tie: Tie, round: int) -> Tie:
        """With its winner, unless it needs a match."""
        best, other = sorted(
            tie.sides, key=lambda side: (-side.points, side.bot in self._withdrawn, side.seed)
        )
        if best.points > other.points:
            extra = len(tie.matches) > 1
            return replace(tie, winner=best.bot, decided_by="extra_match" if extra else "play")
        if other.bot in self._withdrawn:
            return replace(tie, winner=best.bot, decided_by="withdrawal")
        if len(tie.matches) <= self._extra_matches:
            return tie
        absent = self._no_shows_by(round)
        if best.bot in absent and other.bot not in absent:
            return replace(tie, winner=other.bot, decided_by="attendance")
        return replace(tie, winner=best.bot, decided_by="seed")

    def _no_shows_by(self, round: int) -> set[str]:
        """Later rounds are left out, as they cannot change how a tie was decided."""
        if round not in self._no_shows:
            so_far = (each for each in self._attendance if each.round <= round)
            self._no_shows[round] = no_shows(so_far)
        return self._no_shows[round]
