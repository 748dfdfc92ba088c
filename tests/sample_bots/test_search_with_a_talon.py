from functools import partial

import pytest

from arena.rules import GAMES, EventKind, Game, Move, Phase, meld_table
from sample_bots import Counter, Search, drawing
from sample_bots.endgame import Endgame
from sample_bots.memory import Memory
from sample_bots.prospects import Prospects
from sample_bots.rollout import Effort, after, play_out
from tests.rules.positions import house, position, random_game
from tests.sample_bots.games import choice, turns
from tests.sample_bots.test_strategy import has_taken_a_trick


def with_best_play(game, side, worth):
    if game.seat is None:
        return worth(game)
    if Move.CLAIM in game.legal and (claimed := after(game, Move.CLAIM)).places[game.seat] == 1:
        return worth(claimed)
    choose = max if game.seat == side else min
    return choose(with_best_play(after(game, m), side, worth) for m in game.legal if m.card)


def endings(rules, cards_left):
    for seed in range(20):
        games = random_game(rules, seed)
        yield next(game for game in games if len(game.hand(0) + game.hand(1)) == cards_left)


def check_endgame(game, worth):
    """Starting from the worst move, it must find the best. Returns whether those differ."""
    values = {m: with_best_play(after(game, m), game.seat, worth) for m in game.legal if m.card}
    worst, led = min(values, key=values.get), next(iter(game.view(game.seat).trick), None)
    assert values[Endgame(game, led, Effort(10_000, 3600)).best_move(worst)] == max(values.values())
    return values[worst] < max(values.values())


@pytest.mark.parametrize(("heading", "cards_left"), [("never", 7), ("never", 8), ("always", 8)])
def test_the_last_tricks_take_as_much_as_trying_every_line_does(heading, cards_left):
    games = endings(house("two-handed", may_claim=False, heading=heading), cards_left)
    assert sum(check_endgame(game, partial(Game.points, side=game.seat)) for game in games) > 0


def near_the_target(seed, needs):
    """The last four tricks of a deal, in which each player needs so many points more."""
    rules = house("two-handed", may_claim=False)
    ending = next(g for g in random_game(rules, seed) if len(g.hand(0) + g.hand(1)) == 8)
    game = Game(GAMES["two-handed"])
    game.scores = tuple(game.target - ending.points(side) - needs for side in (0, 1))
    game.deal(ending.pack)
    for event in ending.events:
        if event.kind in (EventKind.PLAY, EventKind.DECLINE, EventKind.EXCHANGE, EventKind.MELD):
            game.apply(
                next(m for m in game.legal if after(game, m).events[len(game.events)] == event)
            )
    return game


def test_the_race_to_claim_is_won_whenever_it_can_be():
    mattered = 0
    for seed in range(12):
        game = near_the_target(seed, needs=15)
        mattered += check_endgame(game, lambda end, side=game.seat: end.places[side] == 1)
    assert mattered > 0


@pytest.mark.parametrize("talon", [True, False])
def test_a_rollout_stops_at_the_first_claim(talon):
    game = position("two-handed", scores=(990, 990)) if talon else near_the_target(0, needs=1)
    play_out(game)
    assert game.over
    assert game.hand(0)


def test_a_meld_is_thought_ready_when_the_rules_offer_it():
    offers = 0
    for _, view, _ in turns(Game(house("two-handed", max_deals=3)), [Counter] * 2, seed=1):
        if view.phase is Phase.MELD:
            prospects, melds = Prospects.of(view), meld_table(view.rules, view.trump).melds
            ready = [meld.name for meld in melds if prospects.chance(meld) == 1]
            assert ready == [move.meld for move in view.legal if move.meld]
            offers += len(ready)
    assert offers > 10


def test_a_pinochle_that_has_scored_is_kept_for_its_double():
    game = has_taken_a_trick("QS JD JD 9S 9S 9D 9D TS TD TC TC", draws="JC JC")
    game.apply("meld pinochle")
    view = game.view(1)
    assert set(drawing.best_cards(view, Memory(view))[-2:]) == {"QS", "JD"}


def test_a_pinochle_is_announced_before_its_double():
    game = has_taken_a_trick("QS QS JD JD 9S 9S TD TD 9D 9D TC")
    assert choice(Counter, game) == "meld double-pinochle"
    assert choice(Search, game) == "meld pinochle"


def test_the_dix_is_exchanged_before_a_small_meld():
    game = has_taken_a_trick("9H KS QS JS JS 9S 9S TD TD 9D 9D")
    assert choice(Search, game) is Move.EXCHANGE
