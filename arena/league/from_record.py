"""What a match's record comes to in the results log. Nothing is played again for it."""

from collections import Counter

from msgspec.structs import replace

from arena.games import Spec
from arena.games.registry import provider
from arena.league.results import Conduct, GameResult, Result
from arena.league.standings import winners
from arena.match import Record


def as_recorded(result: Result, record: Record) -> Result:
    """The result with the games, the faults and the conduct that the record gives."""
    return replace(
        result,
        games=tuple(_game(record, number) for number in range(1, len(record.games) + 1)),
        faults=record.faults()[: len(record.terms.entrants)],
        fault_kinds=_fault_kinds(record),
        conduct=conduct_in(record),
    )


def games_won(record: Record, games: int) -> Counter[int]:
    """By entrant, of the first so many. The record may be of a match that is still in play."""
    ended = (number for number, game in enumerate(record.games[:games], 1) if game.places)
    return Counter(entrant for number in ended for entrant in winners(_game(record, number)))


def _game(record: Record, number: int) -> GameResult:
    terms, game = record.terms, record.games[number - 1]
    # When nobody is left, the game in play is lost by all, and says nothing of their strength.
    deserted = len(record.absent) == len(terms.entrants)
    return GameResult(
        game.places,
        game.scores,
        len(game.deals),
        rated=bool(game.deals) and not (deserted and game.forfeit == record.reason),
        sides=terms.sides(number) if terms.seating == "mixed" else (),
        forfeit=bool(game.deals and game.forfeit),
    )


def _fault_kinds(record: Record) -> tuple[dict[str, int], ...]:
    counts: list[Counter[str]] = [Counter() for _ in record.terms.players]
    for game, _, _, fault in record.each_fault():
        counts[record.games[game - 1].lineup[fault.seat]][fault.kind.value] += 1
    return tuple(map(dict, counts[: len(record.terms.entrants)])) if any(counts) else ()


def conduct_in(record: Record) -> tuple[Conduct, ...]:
    """Each entrant's in the games that count, or nothing if no card was dealt."""
    terms, rules = record.terms, record.terms.rules
    counts: list[Counter[str]] = [Counter() for _ in terms.players]
    for game in record.games:
        moves = sum(deal.moves.count(", ") + 1 for deal in game.deals if deal.moves)
        for seat, player in enumerate(game.lineup if game.deals else ()):
            counts[player]["moves"] += moves // rules.seats
            counts[player]["hands"] += len(game.deals)
            counts[player]["spent_ms"] += sum(deal.spent_ms[seat] for deal in game.deals)
            counts[player]["bank_ms"] += terms.conditions.bank_ms - game.deals[-1].bank_ms[seat]
        if not isinstance(rules, Spec):
            for (player, outcome), count in provider(rules.kind).contracts(rules, game).items():
                counts[player][outcome] += count
    return tuple(Conduct(**each) for each in counts[: len(terms.entrants)]) if any(counts) else ()
