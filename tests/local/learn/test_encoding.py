import random
import re
from hashlib import sha256
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings

from arena.errors import InvalidInput
from arena.local.learn import Encoding
from arena.match import Dealing
from arena.rules import GAMES, Game, Move, MoveKind, Suit, meld_table
from tests.rules.house import house_rules
from tests.rules.positions import FLAT, contract, house, position, random_game

# Trained weights depend on these. If one must change, the old encoding has to stay beside the new.
PROMISED = {
    "partnership": (600, 431, "bb761eb5a623"),
    "standard": (600, 431, "cc51047bd341"),
    "double-deck": (572, 246, "013a794f8341"),
    "two-handed": (364, 45, "a94837ad588c"),
    "single-pack": (448, 47, "129786dce519"),
    "three-handed": (442, 26, "63f564b379fe"),
    "four-handed": (559, 26, "adec9bf13acf"),
}


def fingerprint(rules):
    """Of the actions, the segments, and every observation of two deals that never vary."""
    encoding, game = Encoding(rules), Game(rules)
    digest = sha256(", ".join(encoding.moves).encode())
    for name, place in encoding.segments.items():
        digest.update(f"{name} {place.start} {place.stop}".encode())
    for deal in (1, 2):
        game.deal(Dealing.from_seed(1, 2).shuffle(rules.pack, 1, 1, deal))
        while game.seat is not None:
            thousandths = encoding.observe(game.view(game.seat)).astype(float) * 1000
            digest.update(thousandths.round().astype("<i4").tobytes())
            moves = [move for move in game.legal if move not in ("claim", "concede")]
            if moves[0] == "pass":
                moves = moves[: 2 if game.view(0).high_bid < rules.bids[4] else 1]
            game.apply(moves[-1])
    return encoding.size, len(encoding.moves), digest.hexdigest()[:12]


@pytest.mark.parametrize("name", GAMES)
def test_the_encoding_never_changes(name):
    assert fingerprint(GAMES[name]) == PROMISED[name]


def test_the_manual_has_every_segment_in_order_and_the_sizes():
    manual = (Path(__file__).parents[3] / "docs" / "learning.md").read_text("utf-8")
    rows = re.findall(r"^\| `(\w+)` \|", manual, re.MULTILINE)
    for name in GAMES:
        encoding = Encoding(name)
        assert [row for row in rows if row in encoding.segments] == list(encoding.segments)
        assert f"| `{name}` | {encoding.size} | {len(encoding.moves)} |" in manual


def check_a_game(rules, turns):
    encoding = Encoding(rules)
    for game in islice(random_game(rules, seed=3), turns):
        view = game.view(game.seat or 0)
        assert {encoding.move(a) for a in np.flatnonzero(encoding.mask(view))} == set(view.legal)
        observation = encoding.observe(view)
        assert (observation.shape, observation.dtype) == ((encoding.size,), np.float32)
        parts = encoding.split(observation)
        whereabouts = parts["hand"] + parts["unseen"] + parts["known"].sum(0)
        whereabouts += parts["played"].sum(0)
        if rules.talon_size:
            whereabouts += parts["turned_card"] / rules.copies
        assert (whereabouts == 1).all(), "each card is counted once"


@pytest.mark.parametrize("name", GAMES)
def test_the_mask_is_the_legal_moves_and_every_card_is_somewhere(name):
    check_a_game(GAMES[name], turns=300)


@pytest.mark.long
@settings(max_examples=25, deadline=None)
@given(house_rules())
def test_house_rules_change_nothing_of_the_layout_but_the_bids(rules):
    check_a_game(rules, turns=60)
    ours, base = Encoding(rules), Encoding(rules.base)
    assert ours.segments == base.segments
    fixed = tuple(move for move in base.moves if move.kind is not MoveKind.BID)
    assert ours.moves == fixed + tuple(map(Move.bid, rules.bids))


@pytest.mark.parametrize("name", GAMES)
def test_each_move_has_one_action(name):
    encoding = Encoding(name)
    assert [encoding.action(move) for move in encoding.moves] == [*range(len(encoding.moves))]


@pytest.mark.parametrize("name", ["two-handed", "single-pack"])
def test_even_the_rarest_meld_has_an_action(name):
    encoding = Encoding(name)
    announced = {move.meld for move in encoding.moves}
    assert {meld.name for meld in meld_table(encoding.rules, Suit.HEARTS).melds} <= announced


def test_the_segments_say_what_their_names_do_from_the_observers_seat():
    moves = f"{contract(250, 'H')}, play AD, play 9C, play TD, play KD, play KS"
    hands = {**FLAT, 2: "TS TS TC TC QS QS QC QC JC JC 9C 9C"}
    hands[3] = "TD TD TH TH QD QD QH QH JD JD 9S 9S"
    game = position("partnership", hands, moves, scores=(300, 750))
    encoding = Encoding("partnership")
    parts = encoding.split(encoding.observe(game.view(2)))

    def cards(row):
        return {card: share for card, share in zip(encoding.cards, row, strict=True) if share}

    assert parts["phase"].tolist() == [0, 0, 0, 0, 0, 0, 1, 0]
    assert parts["trump"].tolist() == [0, 1, 0, 0]
    assert parts["dealer"].tolist() == [0, 0, 1, 0]
    for name in ("leader", "winning", "bidder", "first_bids", "last_bids"):
        assert parts[name].tolist() == [0, 0, 0, 1], name
    assert parts["passed"].tolist() == [1, 1, 1, 0]
    assert cards(parts["hand"]) == {"TS": 1, "QS": 1, "TC": 1, "QC": 1, "JC": 1, "9C": 0.5}
    assert [*map(cards, parts["trick"])] == [{}, {}, {}, {"KS": 1}]
    assert [*map(cards, parts["last_trick"])] == [{"9C": 1}, {"TD": 1}, {"KD": 1}, {"AD": 1}]
    assert cards(parts["played"][3]) == {"AD": 0.5, "KS": 0.5}
    assert [*map(cards, parts["known"])] == [{}, {"9H": 1}, {}]
    assert parts["voids"][0].tolist() == [0, 1, 1, 0]
    assert parts["melds"][:, -1].tolist() == [0, 0, 1, 0]
    assert parts["points_taken"] == pytest.approx([0, 30 / 250])
    assert parts["scores"] == pytest.approx([0.2, 0.5])
    assert parts["to_target"] == pytest.approx([1180 / 1500, 720 / 1500])
    assert encoding.split(encoding.observe(game.view(1)))["scores"] == pytest.approx([0.5, 0.2])


@pytest.mark.parametrize("name", GAMES)
def test_a_position_looks_the_same_from_whichever_seat_it_arises(name):
    rules, rng, encoding = GAMES[name], random.Random(1), Encoding(name)
    pack = rng.sample(rules.pack, len(rules.pack))
    game, turned = Game(rules), Game(rules)
    turned.deals = 1  # So that the next seat deals.
    game.deal(pack)
    turned.deal(pack)
    while game.seat is not None:
        assert turned.seat == rules.left_of(game.seat)
        ours, theirs = (encoding.observe(each.view(each.seat)) for each in (game, turned))
        assert np.flatnonzero(ours != theirs).tolist() == [encoding.segments["deal_number"].start]
        move = rng.choice([move for move in game.legal[:2] if move not in ("claim", "concede")])
        game.apply(move)
        turned.apply(move)


def test_points_beyond_the_bounds_are_clipped():
    rules = house("partnership", target=1)
    encoding = Encoding(rules)
    observation = encoding.observe(position(rules, scores=(-4000, 0)).view(0))
    assert observation[encoding.segments["scores"]].tolist() == [-32, 0]


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda encoding: encoding.move(-1), "are 0 to 44, not -1"),
        (lambda encoding: encoding.move(45), "are 0 to 44, not 45"),
        (lambda encoding: encoding.move(1.0), "whole number, not an object of type float"),
        (lambda encoding: encoding.move(np.zeros(3)), "type ndarray"),
        (lambda encoding: encoding.action("bid 250"), "'bid 250' is not a move of two-handed"),
        (lambda encoding: encoding.observe(position("standard").view(0)), "other rules"),
        (lambda encoding: encoding.mask(position("standard").view(0)), "other rules"),
    ],
)
def test_what_is_not_of_this_game_is_refused(ask, message):
    with pytest.raises(InvalidInput, match=message):
        ask(Encoding("two-handed"))
