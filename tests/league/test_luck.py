from dataclasses import replace
from itertools import permutations
from random import Random

import numpy as np
import pytest

from arena.match import Dealing, DealRecord, Match, MatchSettings, Player, Terms
from arena.pinochle import quick_play
from arena.pinochle.worth import luck_of_game
from arena.pinochle.worth.deals import PackLuck, alike, race_of
from arena.pinochle.worth.draws import luck_of_the_draws
from arena.pinochle.worth.race import Race
from arena.rules import GAMES, Game, Rank
from arena.rules.deal import receivers
from sample_bots import Greedy
from tests.match.playing import play_deal, play_out, short

HOUSE_RULES = [
    replace(GAMES["partnership"], name="hopeless", min_bid=600, max_deals=4),
    replace(GAMES["partnership"], name="for two", seats=2, packets=(12, 12)),
    replace(GAMES["two-handed"], name="free", free_dix=True, target=100),
]
EVERY = [*GAMES.values(), *HOUSE_RULES]
each_without_a_talon, each_with_a_talon = (
    pytest.mark.parametrize(
        "rules", [r for r in EVERY if bool(r.talon_size) == talon], ids=lambda rules: rules.name
    )
    for talon in (False, True)
)
GREEDY = Greedy()


@pytest.fixture(autouse=True)
def _few_rollouts(monkeypatch):
    monkeypatch.setattr("arena.pinochle.worth.USUAL_DEALS", 6)
    monkeypatch.setattr("arena.pinochle.worth.deals._SAMPLED_DEALS", 20)
    yield
    race_of.cache_clear()


def new_match(rules, games=1, seating="team", mirrored=False, seed=0):
    count = {"team": rules.sides, "house": 3, "mixed": 4}[seating]
    players = tuple(Player(f"bot {number}") for number in range(count))
    terms = Terms("1-1", rules, players, games, mirrored=mirrored, seating=seating)
    return Match(terms, Dealing.from_seed(seed, count))


def luck_of(record):
    numbers = range(1, len(record.games) + 1)
    return np.array([luck_of_game(record, number, quick_play()).shares for number in numbers])


@pytest.mark.long
@each_without_a_talon
def test_over_the_packs_that_could_come_a_deals_luck_is_exactly_zero_at_any_score(rules):
    rng = Random(1)
    packs = [
        each for _ in range(3) for each in alike(rules, rng.sample(rules.pack, len(rules.pack)))
    ]
    dealt = PackLuck(race_of(rules, quick_play()), quick_play(), packs)
    for earlier, scores in enumerate([(0, 0, 0), (-90, 120, 30), (490, 480, 470)]):
        luck = np.array([dealt.luck(pack, scores[: rules.sides], earlier) for pack in packs])
        assert (abs(luck).max((0, 2)) > [1e-4, 1]).all()
        assert luck.sum(0) == pytest.approx(0, abs=1e-9)
        assert luck.sum(2) == pytest.approx(0, abs=1e-9)


def luck_with_a_talon(rules, pack, stops):
    """Of one deal, which greedy bots play until one of them walks out."""
    game, moves = Game(rules), []
    game.deal(pack)
    while game.seat is not None and not stops(game):
        moves.append(
            GREEDY.move(game.view(game.seat)) if game.legal[-1] != "claim" else game.legal[0]
        )
        game.apply(moves[-1])
    deal = DealRecord(1, " ".join(pack), ", ".join(moves), game.scores, (), ())
    return luck_of_the_draws(Race(rules, 200, 100), [deal])[:, 0]


@each_with_a_talon
def test_two_hands_dealt_both_ways_round_have_exactly_no_luck(rules):
    pack, seats = Random(2).sample(rules.pack, len(rules.pack)), receivers(rules, 0)
    hands = [iter([c for c, to in zip(pack, seats, strict=False) if to == s]) for s in (1, 0)]
    swapped = [next(hands[seat]) for seat in seats] + pack[len(seats) :]
    one, other = (luck_with_a_talon(rules, each, lambda _: True) for each in (pack, swapped))
    assert one == pytest.approx(-other)
    assert one.all()


@each_with_a_talon
def test_over_every_order_of_the_talon_the_draws_add_exactly_no_luck_even_if_a_bot_leaves(rules):
    rules = replace(rules, packets=((len(rules.pack) - 6) // 2,), may_claim=False)
    pack = Random(3).sample(rules.pack, len(rules.pack))

    def dislikes_its_cards(game):
        ranks = sum(card.rank for card in game.hand(0))
        return not game.talon or (len(game.talon) == 4 and ranks % 2)

    before = luck_with_a_talon(rules, pack, lambda _: True)
    orders = permutations(pack[-5:])
    after = [luck_with_a_talon(rules, [*pack[:-5], *each], dislikes_its_cards) for each in orders]
    assert (np.std(after, 0) > 1e-4).all()
    assert np.mean(after, 0) == pytest.approx(before, abs=1e-9)


def test_a_deal_has_the_same_luck_whether_it_is_played_or_forfeited_and_a_walkover_has_none():
    played, left = (new_match(short("partnership", 1), games=2) for _ in range(2))
    play_out(played)
    left.next_game().deal()
    whole, broken = luck_of(played.end()), luck_of(left.end([0], "it left"))
    assert broken.tolist() == [whole[0].tolist(), [0, 0]]
    assert whole.all()


def test_a_resumed_match_is_weighed_by_the_cards_that_it_was_dealt():
    first = new_match(short("partnership", 2))
    step = play_deal(first)
    lucks = []
    for attempt in (1, 2):
        resumed = Match(first.terms, first.dealing, [step])
        play_out(resumed, attempt)
        lucks.append(luck_of(resumed.end())[0, 0])
    play_out(first)
    assert luck_of(first.end())[0, 0] == lucks[0] != lucks[1]


@pytest.mark.parametrize(
    ("game", "seating"),
    [*((game, "team") for game in GAMES), ("partnership", "house"), ("partnership", "mixed")],
)
def test_luck_goes_with_the_seat_so_mirrored_deals_cancel_for_every_entrant(game, seating):
    rules = short(game, 1)
    games = MatchSettings(rules=rules, seating=seating, mirrored=True).games_in_a_set
    match = new_match(rules, games, seating, mirrored=True)
    while not match.over:
        timed = match.next_game()
        timed.deal()
        while timed.game.seat is not None:
            timed.answer(timed.game.legal[0], 0)
    luck = luck_of(match.end())
    assert luck.shape == (match.terms.games, len(match.terms.entrants))
    assert luck.all()
    assert luck.sum(0) == pytest.approx(0, abs=1e-4)
    assert luck.sum(1) == pytest.approx(0, abs=1e-4)


def simulate(game, games, second_bot):
    """The scores and the luck of `greedy`, as wins and in points. A move of None walks out."""
    rules, figures = replace(GAMES[game], name="brief", target=400), []
    for seed in range(games):
        match, absent = new_match(rules, seed=seed), []
        while not match.over and not absent:
            timed = match.next_game()
            timed.deal()
            while timed.game.seat is not None and not absent:
                bot = second_bot if timed.lineup[timed.seat] else GREEDY.move
                if move := bot(timed.game.view(timed.seat)):
                    timed.answer(move, 0)
                else:
                    absent = [1]
        record = match.end(absent, "it left" if absent else "")
        played, luck = record.games[0], luck_of_game(record, 1, quick_play())
        margin = (played.scores[0] - played.scores[1]) / 2
        figures.append((played.places[0] == 1, luck.shares[0], margin, luck.points[0]))
    return np.array(figures).T


def is_about_zero(luck):
    return abs(luck.mean()) < 3 * luck.std() / np.sqrt(len(luck))


@pytest.mark.long
def test_near_bots_need_fewer_games_and_neither_is_favoured():
    score, luck, margin, points = simulate("four-handed", 100, GREEDY.move)
    assert margin.var() / (margin - points).var() > 2
    assert is_about_zero(points)
    assert score.var() / (score - luck).var() > 1.5
    assert is_about_zero(luck)


def test_a_bot_that_plays_badly_and_walks_out_on_poor_cards_is_not_called_unlucky():
    def sulk(view):
        aces = sum(card.rank is Rank.ACE for card in view.hand)
        return None if len(view.hand) == 12 and aces < 2 else view.legal[0]

    score, luck, _, points = simulate("four-handed", 100, sulk)
    assert is_about_zero(points)
    assert score.mean() > 0.8
    assert is_about_zero(luck)
