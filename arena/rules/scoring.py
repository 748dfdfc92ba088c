"""What a deal scores, and who has won the game."""

from collections.abc import Collection, Sequence

from arena.games.rules import places_by
from arena.rules.deal import Deal, EarlyEnd


def totals(deal: Deal) -> tuple[int, ...]:
    """Each side's score once this deal is over."""
    return tuple([score + _made(deal, side) for side, score in enumerate(deal.scores)])


def _made(deal: Deal, side: int) -> int:
    rules = deal.rules
    bidding = deal.bidder is not None and rules.side_of(deal.bidder) == side
    meld = deal.meld[side] if deal.meld[side] >= rules.min_meld else 0
    if deal.ending is EarlyEnd.GIVEN_UP:
        return -deal.contract if bidding else meld
    if rules.meld_needs_trick and not deal.tricks[side]:
        meld = 0
    points = meld + deal.taken[side] if deal.taken[side] >= rules.min_trick_points else 0
    if bidding and points < deal.contract:
        return -deal.contract
    return points + deal.turned_dix[side]


def winner(deal: Deal, scores: Sequence[int], target: int) -> int | None:
    """The side that has won the game with this deal, if any has."""
    rules = deal.rules
    if deal.claimant is not None:
        right = scores[rules.side_of(deal.claimant)] >= target
        return rules.side_of(deal.claimant if right else rules.left_of(deal.claimant))
    if max(scores) < target:
        return None
    there = [side for side, score in enumerate(scores) if score >= target]
    if deal.bidder is not None and rules.side_of(deal.bidder) in there:
        return rules.side_of(deal.bidder)
    return there[0] if len(there) == 1 else None


def raised(target: int, step: int, scores: Sequence[int]) -> int:
    """The target for the next deal of a game that nobody has won: above every score."""
    best = max(scores)
    return target if best < target else target + ((best - target) // step + 1) * step


def places(scores: Sequence[int], first: int | None, last: Collection[int]) -> tuple[int, ...]:
    """Each side's place by score, but for a winner and any who forfeit. Equals share a place."""
    merits = [
        (-1, 0) if side in last else (int(side == first), score)
        for side, score in enumerate(scores)
    ]
    return places_by(merits)
