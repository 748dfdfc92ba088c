from itertools import permutations

import pytest

from arena.errors import InvalidInput
from arena.local import Checkpoint, tournament
from sample_bots import Counter, Greedy, RandomBot
from tests.local import bots
from tests.rules.positions import house

SHORT = {"game": house("single-pack", max_deals=2), "seed": 1}


@pytest.mark.parametrize("by_points", [False, True])
def test_the_ladder_follows_strength_and_agrees_with_the_cross_table(by_points):
    played = tournament(RandomBot, Counter, Greedy, games=30, by_points=by_points, **SHORT)
    first, second, last = played.ladder
    assert [(each.place, each.bot, each.games) for each in (first, second, last)] == [
        (1, "Counter", 60),
        (2, "Greedy", 60),
        (3, "RandomBot", 60),
    ]
    assert first.elo - first.error > 1500 > last.elo + last.error
    assert first.points - first.points_error > 0 > last.points + last.points_error
    table = played.cross_table
    for one, other in permutations(table, 2):
        assert table[one][other] == table[other][one][::-1]
        assert sum(table[one][other]) == 30
    assert table["Counter"]["RandomBot"].share > 0.8
    assert f"90 games of {played.rules.name}, seed 1: Counter {first.elo:.0f} ±" in repr(played)


@pytest.mark.parametrize(("game", "count"), [("single-pack", 3), ("three-handed", 4)])
def test_mirroring_leaves_identical_bots_level(game, count):
    rules = house(game, max_deals=1)
    played = tournament(*[bots.Superstitious] * count, game=rules, games=rules.sides)
    assert [(rung.place, round(rung.elo)) for rung in played.ladder] == [(1, 1500)] * count
    assert {len(row) for row in played.cross_table.values()} == {count - 1}


def test_a_bot_that_forfeits_is_last_with_its_faults():
    last = tournament(bots.Raises, RandomBot, Greedy, games=2, by_points=True, **SHORT).ladder[-1]
    assert (last.bot, last.faults) == ("Raises", 12)


def test_more_games_can_be_added_later(tmp_path):
    field = RandomBot, Greedy, bots.Passive
    tournament(*field, games=2, checkpoint=Checkpoint(tmp_path / "run"), **SHORT)
    resumed = tournament(*field, games=4, checkpoint=Checkpoint(tmp_path / "run"), **SHORT)
    assert resumed.ladder == tournament(*field, games=4, **SHORT).ladder


@pytest.mark.usefixtures("installed_games")
def test_a_game_with_no_limit_to_its_scores_is_ranked_by_wins_alone():
    class First(bots.Passive):
        games = ("flawed",)

    class Last(First):
        def move(self, view):
            return view.legal[-1]

    field, game = [First, First, Last, First, First], "flawed(seats=4)"
    best = tournament(*field, game=game, games=4).ladder[0]
    assert (best.bot, best.points) == ("Last", None)
    with pytest.raises(InvalidInput, match="cannot be ranked by points"):
        tournament(*field, game=game, by_points=True)
