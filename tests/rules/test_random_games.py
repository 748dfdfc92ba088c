"""What must hold at every turn of every game, whatever the players do."""

import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.rules import GAMES, EventKind, IllegalMove, Move, MoveKind, legal_plays
from arena.rules.moves import _FIXED
from tests.rules.house import house_rules
from tests.rules.positions import house, random_game

CARD = re.compile("[ATKQJ987][SHDC]")
MOVES = [*_FIXED.values(), *map(Move.bid, [1, 10, 49, 50, 61, 65, 250, 255, 260, 1005, 4010])]


def this_deal(game):
    start = max(n for n, event in enumerate(game.events) if event.kind is EventKind.DEAL)
    return game.events[start:]


def hands(game):
    return [game.hand(seat) for seat in range(game.rules.seats)]


def check_cards_are_conserved(game, view):
    placed = Counter(view.played) + Counter(card for hand in hands(game) for card in hand)
    assert placed <= Counter(game.rules.pack)
    assert placed.total() + view.talon_size == len(game.rules.pack)


def check_the_view_is_true(game, view):
    rules = game.rules
    for seat, hand in enumerate(hands(game)):
        assert Counter(view.face_up[seat]) <= Counter(view.known[seat]) <= Counter(hand)
        assert not view.voids[seat] & {card.suit for card in hand}
    hidden = Counter(card for hand in hands(game) for card in hand)
    hidden.subtract(card for known in view.known for card in known)
    assert hidden <= Counter(view.unseen)
    assert len(view.unseen) == hidden.total() + max(view.talon_size - 1, 0)
    if view.phase == "play":
        assert (view.leader + len(view.trick)) % rules.seats == game.seat
        if not view.talon_size:
            assert view.playable == legal_plays(rules, view.hand, view.trick, view.trump)


def check_the_moves_are_in_order(game):
    assert game.legal[0].kind not in (MoveKind.BID, MoveKind.CLAIM, MoveKind.CONCEDE)
    assert len(set(game.legal)) == len(game.legal)
    points = [move.points for move in game.legal]
    assert points == sorted(points)


def refusal_of(game, move):
    """Without `pytest.raises`, which costs more than the refusal."""
    try:
        game.apply(move)
    except IllegalMove as refusal:
        return str(refusal)
    pytest.fail(f"{move!r} was accepted")


def check_only_listed_moves_are_accepted(game, view):
    def state():
        return game.seat, game.legal, game.scores, hands(game), len(game.events)

    before = state()
    hidden = set(view.unseen) - {*view.hand, *view.trick}
    for move in (*game.legal[:24], game.legal[-1]):
        twin = game.copy()
        twin.apply(str(move))
        assert len(twin.events) > len(game.events)
    for move in set(MOVES) - set(game.legal):
        message = refusal_of(game, move)
        assert message.startswith(f"seat {game.seat} ")
        assert hidden.intersection(CARD.findall(message)) <= {move.card}
    assert state() == before


def check_the_finished_deal(game):
    events = this_deal(game)
    assert (events[-1].kind, events[-1].scores) == (EventKind.SCORE, game.scores)
    if not any(hands(game)):
        tricks = [event.points for event in events if event.kind is EventKind.TRICK]
        assert sum(tricks) == game.rules.deal_points
    if game.rules.talon_size:
        assert game.scores == game.view(0).running_scores


def check_a_game(rules, seed):
    for turn, game in enumerate(random_game(rules, seed)):
        view = game.view(game.seat or 0)
        check_cards_are_conserved(game, view)
        if game.seat is None:
            check_the_finished_deal(game)
            continue
        check_the_moves_are_in_order(game)
        check_the_view_is_true(game, view)
        if (turn + seed) % 11 == 0:
            check_only_listed_moves_are_accepted(game, view)
    assert game.over
    assert game.deals <= rules.max_deals
    assert min(game.places) == 1


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", GAMES)
def test_the_invariants_hold_in_every_game(name, seed):
    check_a_game(house(name, max_deals=3), seed)


@pytest.mark.long
@settings(max_examples=50)
@given(house_rules(), st.integers(0, 1000))
def test_the_invariants_hold_under_house_rules(rules, seed):
    check_a_game(rules, seed)


@pytest.mark.parametrize("name", GAMES)
def test_whole_games_end_and_a_winner_by_score_has_the_target(name):
    for seed in range(10):
        *_, game = random_game(GAMES[name], seed)
        claimed = game.events[-2].kind is EventKind.CLAIM
        assert game.over
        assert claimed or game.deals == 50 or game.scores[game.places.index(1)] >= game.target
