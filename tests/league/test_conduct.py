from collections import Counter
from dataclasses import replace
from random import Random

import pytest
from msgspec import structs

from arena.league.from_record import conduct_in
from arena.league.results import Conduct
from arena.match import Match
from arena.rules import GAMES, EventKind, Move
from tests.match.playing import dealing_for, seated, short, terms_of


def play(terms):
    """Returns the record, and each player's counts as the rules and the clock saw them."""
    match, rng = Match(terms, dealing_for(terms)), Random(1)
    counts = [Counter() for _ in terms.players]
    while not match.over:
        timed = match.next_game()
        game, first, before = timed.game, len(timed.game.events), timed.game.scores
        timed.deal()
        while game.seat is not None:
            took = rng.choice([0.002] * 40 + [1.125])
            counts[timed.lineup[game.seat]].update(
                spent_ms=round(took * 1000), bank_ms=125 * (took > 1), moves=1
            )
            moves = [move for move in (game.legal[0], *game.legal[:2]) if move != Move.CLAIM]
            timed.answer(rng.choice(moves), took)
        for player in timed.lineup:
            counts[player]["hands"] += 1
        for event in game.events[first:]:
            if event.kind is EventKind.CONTRACT:
                side = terms.rules.side_of(event.seat)
                lost = game.scores[side] == before[side] - event.points
                counts[timed.lineup[event.seat]]["set" if lost else "made"] += 1
    return match.end(), tuple(Conduct(**each) for each in counts[: len(terms.entrants)])


@pytest.mark.parametrize(
    "terms",
    [
        *(terms_of(short(game, 5)) for game in GAMES),
        *(
            terms_of(replace(short("partnership", 12), all_pass=rule))
            for rule in ("stick", "redeal")
        ),
        seated("house", 2),
        seated("mixed", 3),
    ],
)
def test_what_is_read_off_a_record_is_what_happened(terms):
    record, expected = play(terms)
    for read, counted in zip(conduct_in(record), expected, strict=True):
        assert read.moves == pytest.approx(counted.moves, rel=0.25)
        assert structs.replace(read, moves=counted.moves) == counted
    assert any(each.made + each.set for each in expected) == terms.rules.has_auction


def test_a_contract_that_a_forfeit_cuts_short_is_neither_made_nor_set():
    terms = terms_of()
    match = Match(terms, dealing_for(terms))
    assert conduct_in(Match(terms, dealing_for(terms)).end([0], "away")) == ()
    timed = match.next_game()
    timed.deal()
    for move in ("bid 250", "pass", "pass", "pass"):
        timed.answer(move, 0.5)
    assert conduct_in(match.end([0], "away")) == (Conduct(hands=2, spent_ms=1000, moves=2),) * 2
