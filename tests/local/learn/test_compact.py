from random import Random

import numpy as np
import pytest

from arena.errors import InvalidInput
from arena.local import play
from arena.local.learn import CompactEncoding, Encoding, PolicyBot, env
from arena.rules import GAMES
from tests.rules.positions import contract, house, position


def offered(game):
    encoding, view = CompactEncoding(game.rules), game.view(game.seat)
    actions = np.flatnonzero(encoding.mask(view))
    moves = [encoding.move(action, view) for action in actions]
    assert [encoding.action(move, view) for move in moves] == actions.tolist()
    return moves


@pytest.mark.parametrize(
    ("rules", "before", "moves"),
    [
        ("partnership", "", "pass, bid 250, bid 260"),
        ("partnership", "bid 400", "pass, bid 410, bid 420"),
        ("partnership", "bid 250, bid 300, pass, pass", "pass, bid 310"),
        ("partnership", "bid 3990", "pass, bid 4000"),
        ("partnership", "bid 4000", "pass"),
        ("double-deck", "bid 59", "pass, bid 60, bid 65"),
        (house("partnership", max_bid=250), "", "pass, bid 250"),
    ],
)
def test_a_seat_may_make_the_lowest_bid_or_at_first_the_next(rules, before, moves):
    assert offered(position(rules, moves=before)) == moves.split(", ")


def test_it_never_concedes_and_claims_only_to_win():
    game = position(house("standard", pass_cards=0), moves=contract(250, "S"))
    assert (game.legal, offered(game)) == (("decline", "concede"), ["decline"])
    assert "claim" not in offered(position("two-handed", scores=(0, 999)))
    assert "claim" in offered(position("two-handed", scores=(0, 1000)))


@pytest.mark.parametrize("name", GAMES)
def test_only_the_number_of_bids_differs_from_the_full_encoding(name):
    compact, full = CompactEncoding(name), Encoding(name)
    assert compact.segments == full.segments
    assert compact.moves == full.moves[: len(full.moves) - len(GAMES[name].bids[2:])]


@pytest.mark.parametrize("name", ["partnership", "standard", "double-deck"])
def test_most_evenly_random_deals_reach_the_play_of_the_cards(name):
    table, rng, played = env(name, episode="deal", compact=True), Random(1), 0
    for seed in range(100):
        table.reset(seed=seed)
        while (phase := table.view(table.agent_selection).phase) not in ("play", "wait"):
            table.step(rng.choice(np.flatnonzero(table.last()[0]["action_mask"])))
        played += phase == "play"
    assert played >= 65


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda encoding, view: encoding.move(55), "give the view too"),
        (lambda encoding, view: encoding.action("bid 250"), "give the view too"),
        (lambda encoding, view: encoding.action("bid 250", view), "not one of the two lowest"),
        (lambda encoding, view: encoding.move(56, view), "56 is a bid that is not legal now"),
    ],
)
def test_a_bid_needs_the_auction_so_far(ask, message):
    with pytest.raises(InvalidInput, match=message):
        ask(CompactEncoding("partnership"), position("partnership", moves="bid 3990").view(2))


def test_a_compact_policy_plays_without_a_fault():
    class Keen(PolicyBot):
        compact = True

        def policy(self, observation, mask):
            assert len(mask) == len(self.encoding.moves) == 57
            return np.flatnonzero(mask)[-1]

    played = play(Keen, "greedy", game=house("partnership", max_deals=2), games=1, seed=1)
    assert played.faults == {"Keen": 0, "greedy": 0}
    assert "bid 260" in played.record.games[0].deals[0].moves
