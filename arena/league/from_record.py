"""What a match's record comes to in the results log. Nothing is played again for it."""

from collections import Counter, deque

from msgspec.structs import replace

from arena.league.results import Conduct, GameResult, Result
from arena.match import DealRecord, Record
from arena.rules import Move, Ruleset


def as_recorded(result: Result, record: Record) -> Result:
    """The result with the games, the faults and the conduct that the record gives."""
    terms = record.terms
    # When nobody is left, the game in play is lost by all, and says nothing of their strength.
    deserted = len(record.absent) == len(terms.entrants)
    games = tuple(
        GameResult(
            game.places,
            game.scores,
            len(game.deals),
            rated=bool(game.deals) and not (deserted and game.forfeit == record.reason),
            sides=terms.sides(number) if terms.seating == "mixed" else (),
        )
        for number, game in enumerate(record.games, 1)
    )
    faults = record.faults()[: len(terms.entrants)]
    return replace(result, games=games, faults=faults, conduct=conduct_in(record))


def conduct_in(record: Record) -> tuple[Conduct, ...]:
    """Each entrant's in the games that count, or nothing if no card was dealt."""
    terms, rules = record.terms, record.terms.rules
    counts: list[Counter[str]] = [Counter() for _ in terms.players]
    for game in record.games:
        moves = sum(deal.moves.count(",") + 1 for deal in game.deals if deal.moves)
        for seat, player in enumerate(game.lineup if game.deals else ()):
            counts[player]["moves"] += moves // rules.seats
            counts[player]["hands"] += len(game.deals)
            counts[player]["spent_ms"] += sum(deal.spent_ms[seat] for deal in game.deals)
            counts[player]["bank_ms"] += terms.conditions.bank_ms - game.deals[-1].bank_ms[seat]
        before = (0,) * rules.sides
        for number, deal in enumerate(game.deals if rules.has_auction else ()):
            if (bidder := _bidder(rules, number % rules.seats, deal)) is not None:
                side = rules.side_of(bidder)
                # A deal that a forfeit cuts short scores nothing, and is neither.
                if gain := deal.scores[side] - before[side]:
                    counts[game.lineup[bidder]]["made" if gain > 0 else "set"] += 1
            before = deal.scores
    return tuple(Conduct(**each) for each in counts[: len(terms.entrants)]) if any(counts) else ()


def _bidder(rules: Ruleset, dealer: int, deal: DealRecord) -> int | None:
    bidding, binding = deque(range(rules.seats)), rules.all_pass == "stick"
    bidding.rotate(-dealer - 1)
    for move in deal.each_move():
        seat = bidding.popleft()
        if move != Move.PASS:
            bidding.append(seat)
            binding = True
        if len(bidding) <= binding:
            return bidding[0] if bidding else None
    return None
