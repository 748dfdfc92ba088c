"""An imagined game agrees with all that its view has shown, and may be any game that does."""

from collections import Counter
from dataclasses import replace
from itertools import islice, product
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.errors import InvalidInput
from arena.rules import GAMES, Card, EventKind, Game, IllegalMove, cards, imagine, imagine_many
from arena.rules.imagination import hidden_draws
from tests.rules.house import house_rules
from tests.rules.positions import (
    FLAT,
    contract,
    happened,
    house,
    play,
    play_out,
    position,
    random_game,
    random_move,
    receivers,
    shuffled,
)


def some(view, count):
    return list(islice(imagine_many(view, Random(0)), count))


def standing(game):
    return game.scores, game.target, game.deals, game.places, game.over


def check_agreement(game, seat, count=2):
    view = game.view(seat)
    for imagined in some(view, count):
        assert imagined.view(seat) == view
        assert standing(imagined) == standing(game)


def check_a_game(rules, seed, one_in):
    rng = Random(seed)
    for game in random_game(rules, seed):
        # Few turns come before the first trick is over, and they have most of the special cases.
        if not game.view(0).tricks or not rng.randrange(one_in):
            check_agreement(game, rng.randrange(rules.seats))


@pytest.mark.parametrize("name", GAMES)
def test_an_imagined_game_gives_the_same_view_in_every_game(name):
    check_a_game(house(name, max_deals=4), seed=1, one_in=4)


@pytest.mark.long
@settings(max_examples=30)
@given(house_rules(), st.integers(0, 1000))
def test_and_under_house_rules(rules, seed):
    check_a_game(rules, seed, one_in=12)


@pytest.mark.parametrize("pass_cards", [0, 1, 2, 12])
def test_a_bidder_who_needed_a_marriage_was_dealt_one_even_if_it_was_passed_on(pass_cards):
    rules = house("standard", needs_marriage=True, pass_cards=pass_cards, max_deals=8)
    for game in random_game(rules, seed=pass_cards):
        if game.view(0).bidder is not None and not game.view(0).played:
            check_agreement(game, (game.view(0).bidder + 1) % 4, count=4)


def test_a_bidder_who_forfeited_for_want_of_a_marriage_has_none():
    game = position(house("partnership", needs_marriage=True), FLAT, "bid 250, pass, pass, pass")
    assert happened(game, EventKind.FORFEIT)
    check_agreement(game, 0, count=50)


@pytest.mark.parametrize("name", GAMES)
def test_an_imagined_game_can_be_dealt_again_from_its_pack_and_played_to_its_end(name):
    rules, rng = house(name, max_deals=4), Random(1)
    game = next(game for game in random_game(rules, seed=2) if game.deals == 2)
    imagined = imagine(game.view(game.seat), rng)
    again = Game(rules)
    again.deals = 1
    again.deal(imagined.pack)
    assert all(again.hand(seat) == imagined.hand(seat) for seat in range(rules.seats))
    while not play_out(imagined).over:
        imagined.deal(shuffled(rules, rng))
    assert happened(imagined, EventKind.DEAL)[0].scores == game.scores
    assert imagined.deals == 4 or max(imagined.scores) >= rules.target


def test_the_same_view_and_seed_give_the_same_games_whatever_the_hidden_cards():
    views = [position("partnership", {1: FLAT[1], 2: FLAT[other]}).view(1) for other in (0, 2)]
    first, second = ([game.pack for game in some(view, 5)] for view in views)
    assert first == second
    assert len(set(first)) == 5


def test_a_view_from_before_the_first_deal_gives_a_new_game():
    game = Game(GAMES["standard"])
    assert imagine(game.view(0), Random(0)).view(0) == game.view(0)


@pytest.mark.parametrize("name", ["partnership", "two-handed"])
def test_a_view_that_no_deal_could_give_is_refused(name):
    game = position(name, {0: "AS AS"}, contract(250, "H") if name == "partnership" else "")
    game.apply(game.legal[0])
    view = game.view(0)
    third_ace = view.events[-1]._replace(cards=(Card("AS"),))
    with pytest.raises(InvalidInput, match=f"no deal of {name} agrees with this view"):
        imagine(replace(view, events=(*view.events[:-1], third_ace)), Random(0))


def agreeing_deals(game, moves, seat):
    """By brute force, every way to share the cards still held, with how many packs deal it."""
    rules, view = game.rules, game.view(seat)
    others = [other for other in range(rules.seats) if other != seat]
    held = [card for other in others for card in game.hand(other)]
    played = [[e.cards[0] for e in happened(game, EventKind.PLAY) if e.seat == s] for s in range(4)]
    sizes = Counter({other: len(game.hand(other)) for other in others})
    deals = {
        tuple(tuple(sorted(c for c, o in zip(held, owners, strict=True) if o == s)) for s in others)
        for owners in product(others, repeat=len(held))
        if Counter(owners) == sizes
    }
    for deal in deals:
        hands = {seat: view.hand} | dict(zip(others, deal, strict=True))
        dealt = {each: [*hand, *played[each]] for each, hand in hands.items()}
        # A hand that has both copies of a card can come about in half as many ways.
        packs = 0.5 ** sum(len(hand) - len(set(hand)) for hand in dealt.values())
        twin = Game(rules)
        twin.deal([dealt[each].pop() for each in receivers(rules)])
        try:
            if play(twin, ", ".join(moves)).view(seat) == view:
                yield deal, packs
        except IllegalMove:
            pass


@pytest.mark.long
@pytest.mark.parametrize(("heading", "seed"), [("never", 1), ("never", 4), ("always", 2)])
def test_every_agreeing_deal_is_imagined_as_often_as_it_would_be_dealt(heading, seed):
    rules, rng = house("partnership", heading=heading), Random(seed)
    game, moves = Game(rules), []
    game.deal(shuffled(rules, rng))
    while len(game.view(0).played) < 37:
        moves.append(random_move(game, rng))
        game.apply(moves[-1])
    exact = dict(agreeing_deals(game, moves, seat=0))
    assert len(exact) > 5
    drawn = Counter(
        tuple(tuple(sorted(imagined.hand(seat))) for seat in (1, 2, 3))
        for imagined in some(game.view(0), 1500)
    )
    assert drawn.keys() <= exact.keys()
    expected = {deal: 1500 * packs / sum(exact.values()) for deal, packs in exact.items()}
    chi_squared = sum((drawn[deal] - count) ** 2 / count for deal, count in expected.items())
    assert chi_squared < len(exact) + 3 * (2 * len(exact)) ** 0.5


def test_kings_and_queens_that_made_no_marriage_lie_apart_and_either_way_round():
    hands = {
        0: "AS AH AH AD AD AC AC TS TS TH TH TD TD TC TC",
        1: "KS KS KH KH QD QD QC QC JS JS JD JD 9S 9S 9H 9H",
    }
    view = position("three-handed", hands, "decline, decline", turned="AS").view(0)
    spades = Counter(
        " ".join(card for card in game.hand(1) if card in ("KS", "QS")) for game in some(view, 100)
    )
    assert spades.keys() == {"KS KS", "QS QS"}


def test_with_a_talon_each_unseen_card_is_as_likely_as_another_to_be_in_the_hand():
    game = position("two-handed", {0: FLAT[0], 1: FLAT[1]}, turned="TC")
    view = play(game, "play AD, play JS, decline, play AC, play JS, decline").view(0)
    held = Counter(card for imagined in some(view, 600) for card in imagined.hand(1))
    for card, copies in Counter(view.unseen).items():
        assert held[card] / 600 == pytest.approx(copies * 12 / len(view.unseen), rel=0.2)


@pytest.mark.parametrize("tries", [hidden_draws._TRIES, 0])
def test_a_twin_that_would_have_been_melded_first_was_drawn_after_that_meld(monkeypatch, tries):
    monkeypatch.setattr(hidden_draws, "_TRIES", tries)
    hands = {0: "9H 9H 9D 9D 9C", 1: "KS KH KD KC QS QH QD QC QS AH AD AC"}
    game = position("two-handed", hands, turned="JH", draws="TH JC TH JC KS")
    play(game, "play AH, play 9H, meld kings-around, play AD, play 9D, meld queens-around")
    play(game, "play AC, play 9C, meld marriage S")
    assert happened(game, EventKind.MELD)[-1].cards == cards("QS KS")
    check_agreement(game, 0, count=30)
    play(game, "play KS, play 9H, decline")
    game.apply(game.legal[0])
    check_agreement(game, 0, count=30)
