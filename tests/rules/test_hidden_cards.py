"""A seat's view, and who is asked, do not depend on the cards that the seat cannot see."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.rules import GAMES, EventKind, Game, Move
from arena.rules.turned_card import OfferTurnedCard
from tests.rules.house import house_rules
from tests.rules.positions import random_move, receivers, shuffled


def reshuffled(rules, pack, seat, rng):
    """The pack with some or all of the cards that `seat` is not dealt or shown moved about."""
    dealt_to = receivers(rules)
    shown = {len(pack) - 1, len(dealt_to)} if not rules.has_auction else set()
    own = {place for place, receiver in enumerate(dealt_to) if receiver == seat}
    hidden = sorted(set(range(len(pack))) - own - shown)
    places = rng.sample(hidden, rng.choice([2, 2, 3, len(hidden)]))
    other = list(pack)
    for place, source in zip(places, places[1:] + places[:1], strict=True):
        other[place] = pack[source]
    return other


def revealed(game, seat):
    """What the rules themselves show of hidden cards, beyond the moves made."""
    shown = [event for event in game.events if event.kind in (EventKind.MELD, EventKind.FORFEIT)]
    return shown, game.hand(seat)


def question(game):
    return game.seat is not None and (game.seat, game.view(game.seat).phase)


def compare_twins(rules, seed):
    """Make the same moves from two packs for as long as one seat could not tell them apart."""
    rng = random.Random(seed)
    seat, pack = rng.randrange(rules.seats), shuffled(rules, rng)
    game, twin = Game(rules), Game(rules)
    game.deal(pack)
    twin.deal(reshuffled(rules, pack, seat, rng))
    turns = 0
    while revealed(game, seat) == revealed(twin, seat):
        assert game.view(seat) == twin.view(seat), "the view leaks"
        assert question(game) == question(twin), "the asking leaks"
        turns += 1
        if game.seat is None or (move := random_move(game, rng)) not in twin.legal:
            break
        game.apply(move)
        twin.apply(move)
    return turns


def compare_many(name):
    return [compare_twins(GAMES[name], seed) for seed in range(60)]


@pytest.mark.parametrize("name", GAMES)
def test_a_view_does_not_change_when_hidden_cards_are_reshuffled(name):
    turns = compare_many(name)
    assert max(turns) > len(GAMES[name].pack) / 2, "no comparison reached far into the play"


@pytest.mark.long
@settings(max_examples=50)
@given(house_rules(), st.integers(0, 1000))
def test_nor_under_house_rules(rules, seed):
    assert sum(compare_twins(rules, seed + more) for more in range(5)) > 0


@pytest.mark.parametrize(
    ("name", "kind"), [("partnership", EventKind.HAND), ("two-handed", EventKind.DRAW)]
)
def test_the_comparison_catches_a_private_event_that_is_shown(monkeypatch, name, kind):
    def leaky(events, seat):
        return [e for e in events if not e.seen_by or seat in e.seen_by or e.kind is kind]

    monkeypatch.setattr("arena.rules.game.visible", leaky)
    with pytest.raises(AssertionError, match="the view leaks"):
        compare_many(name)


def test_the_comparison_catches_asking_only_those_with_a_choice(monkeypatch):
    ask = OfferTurnedCard._ask

    def ask_only_holders(stage, seat):
        ask(stage, seat)
        if Move.EXCHANGE not in stage.legal:
            stage.legal = ()

    monkeypatch.setattr(OfferTurnedCard, "_ask", ask_only_holders)
    with pytest.raises(AssertionError, match="leaks"):
        compare_many("four-handed")
