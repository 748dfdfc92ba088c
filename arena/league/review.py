"""Where a bot loses points: the costs of its moves, summed by kind and set against its opponents'.

A reference bot has weaknesses of its own, and whoever differs from it seems to gain or lose by
them. The opponents are measured by the same reference, so most of that cancels.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from math import sqrt
from statistics import fmean
from typing import NamedTuple

from msgspec import Struct

DEFAULT_REFERENCE = "counter"
LATEST_GAMES = 200
"""How many games of a bot's latest matches are reviewed."""
COSTLIEST = 10

FIGURES = {
    "games_won": "Games won",
    "points_a_game": "Points a game",
    "contracts": "Contracts",
    "sets": "Contracts set",
    "stuck": "Stuck with the bid",
    "meld_a_deal": "Meld a deal",
    "tricks_a_deal": "Tricks a deal",
    "trick_points_a_deal": "Trick points a deal",
    "ms_a_move": "Time a move, in ms",
    "faults": "Faults",
}
"""What people call each."""

_TAIL = 0.025
"""The chance that the truth lies beyond one end of a 95% interval."""
_HINDSIGHT = (
    "Both moves are played out on the real cards by quick rules of thumb, so one move's cost is "
    "partly luck, and only the sums are fair. A weakness that the opponents share does not show."
)
_BLIND_SPOTS = (
    f"{DEFAULT_REFERENCE} does not look ahead, read the bidding or play to the score, so it cannot "
    "see mistakes in those. For a stronger judge, give arena review the option --reference search."
)
_SHARED_MISTAKES = "A mistake that the reference would have made too does not show either."
_NOT_PINOCHLE = "Moves are judged only in Pinochle, so for {} there are only the plain figures."


class CostlyMove(Struct, frozen=True):
    """The numbers count from 1, as in a replay."""

    match: str
    game: int
    deal: int
    move: int
    seat: int
    kind: str
    played: str
    better: str
    """The reference's move."""
    points: float


class JudgedDeal(Struct, frozen=True, array_like=True):
    cards: int
    """The same for deals of the same pack, which share their luck."""
    costs: list[dict[str, float]]
    """By player, and then by each kind of decision that it had to make."""


class JudgedGame(Struct, frozen=True):
    """What a reference bot made of every player's moves in one game."""

    sides: tuple[int, ...]
    """Of each entrant."""
    counts: list[dict[str, float]]
    """By player."""
    deals: list[JudgedDeal] = []
    costliest: dict[int, list[CostlyMove]] = {}
    """A few of each player's."""
    unanswered: int = 0
    """The turns that were not judged, because the reference gave no legal move."""


class OwnGame(NamedTuple):
    """A game, and which of its players is the bot that is reviewed."""

    game: JudgedGame
    player: int

    @property
    def opponents(self) -> list[int]:
        sides = self.game.sides
        return [each for each, side in enumerate(sides) if side != sides[self.player]]


class Loss(Struct, frozen=True):
    """In points a deal."""

    kind: str
    points: float
    """`own` less `opponents`."""
    error: float | None
    """Half the width of the 95% interval, which one deal cannot give."""
    own: float
    opponents: float
    clear: bool
    """Whether it is beyond chance, even though it is one of several kinds that were looked at."""


class Figure(Struct, frozen=True):
    own: float
    opponents: float
    """The mean of them, at each table."""


class Review(Struct, frozen=True):
    bot: str
    reference: str
    """Empty if no move was judged, as in any game but Pinochle."""
    game: str
    games: int
    deals: int
    losses: list[Loss]
    """Worst first."""
    costliest: list[CostlyMove]
    figures: dict[str, Figure]
    unanswered: int
    notes: list[str]
    """What this review cannot see."""

    @property
    def weaknesses(self) -> list[str]:
        """The kinds in which it clearly loses more than its opponents, worst first."""
        return [loss.kind for loss in self.losses if loss.clear]

    @property
    def verdict(self) -> str:
        if worst := next((loss for loss in self.losses if loss.clear), None):
            return (
                f"It loses most by its {worst.kind!r} decisions: {worst.points:.1f} ± "
                f"{worst.error:.1f} points a deal more than its opponents do."
            )
        return "No kind of decision clearly costs it more than it costs its opponents."


def of_the_latest_version(versions: Mapping[str, str]) -> list[str]:
    """Of a bot's matches, newest first and each with its version, those that are worth a review."""
    latest = next(iter(versions.values()), "")
    return [match for match, version in versions.items() if version == latest]


def summarise(bot: str, reference: str, rules: str, games: Sequence[OwnGame]) -> Review:
    """Of one game at least. `rules` is their name."""
    deals = sum(len(each.game.deals) for each in games)
    moves = (move for game, player in games for move in game.costliest.get(player, ()))
    unanswered = sum(each.game.unanswered for each in games)
    notes = [_HINDSIGHT, _BLIND_SPOTS if reference == DEFAULT_REFERENCE else _SHARED_MISTAKES]
    if unanswered:
        notes.append(f"The reference failed at {unanswered:,} of the turns, which are left out.")
    return Review(
        bot,
        reference if deals else "",
        rules,
        len(games),
        deals,
        _losses(games),
        sorted(moves, key=lambda move: -move.points)[:COSTLIEST],
        _figures(games, deals),
        unanswered,
        notes if deals else [_NOT_PINOCHLE.format(rules)],
    )


def _losses(games: Sequence[OwnGame]) -> list[Loss]:
    from scipy.special import stdtrit  # It is slow to load, and most users of a page need none.

    deals: Counter[int] = Counter()
    own: defaultdict[tuple[str, int], float] = defaultdict(float)
    theirs = own.copy()
    for each in games:
        opponents = each.opponents
        for deal in each.game.deals:
            deals[deal.cards] += 1
            for kind, points in deal.costs[each.player].items():
                own[kind, deal.cards] += points
            for opponent in opponents:
                for kind, points in deal.costs[opponent].items():
                    theirs[kind, deal.cards] += points / len(opponents)
    kinds, packs = sorted({kind for kind, _ in (*own, *theirs)}), len(deals)

    def loss(kind: str) -> Loss:
        lost, they_lost = (sum(by[kind, c] for c in deals) / deals.total() for by in (own, theirs))
        mean, error, clear = lost - they_lost, None, False
        if packs > 1:
            # Deals of one pack depend on each other, so the variance is that between packs.
            squares = sum((own[kind, c] - theirs[kind, c] - mean * deals[c]) ** 2 for c in deals)
            spread = sqrt(squares * packs / (packs - 1)) / deals.total()
            error = _rounded(float(stdtrit(packs - 1, 1 - _TAIL)) * spread)
            clear = bool(_rounded(mean) > stdtrit(packs - 1, 1 - _TAIL / len(kinds)) * spread)
        return Loss(kind, _rounded(mean), error, _rounded(lost), _rounded(they_lost), clear)

    return sorted(map(loss, kinds), key=lambda each: -each.points)


def _figures(games: Sequence[OwnGame], deals: int) -> dict[str, Figure]:
    own: defaultdict[str, float] = defaultdict(float)
    theirs = own.copy()
    for each in games:
        counts, opponents = each.game.counts, each.opponents
        for name in {name for counted in counts for name in counted}:
            own[name] += counts[each.player].get(name, 0)
            theirs[name] += fmean(counts[opponent].get(name, 0) for opponent in opponents)

    def figures(sums: defaultdict[str, float]) -> dict[str, float]:
        found = {"games_won": sums["won"], "points_a_game": sums["score"] / len(games)}
        if "contracts" in sums:
            found |= {"contracts": sums["contracts"], "sets": sums["set"], "stuck": sums["stuck"]}
        if deals:
            found["meld_a_deal"] = sums["meld"] / deals
            found["tricks_a_deal"] = sums["tricks"] / deals
            found["trick_points_a_deal"] = sums["taken"] / deals
        found["ms_a_move"] = sums["spent_ms"] / max(sums["moves"], 1)
        return found | {"faults": sums["faults"]}

    others = figures(theirs)
    return {name: Figure(_rounded(it), _rounded(others[name])) for name, it in figures(own).items()}


def _rounded(number: float) -> float:
    return round(number, 2) or 0.0  # Never -0.0.
