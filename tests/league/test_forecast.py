from math import log

import numpy as np
import pytest

from arena.league import Z_95
from arena.league.forecast import Resources, at_once, elo_error, matches_in_sequence
from arena.league.formats import Gauntlet, Groups, Knockout, RoundRobin, Swiss
from tests.league.formats.playing import field_of

FIELD = field_of(8)
UPLOADS = Resources({}, slots=2)
REMOTE = Resources(dict.fromkeys(FIELD.bots, 1), slots=1)


@pytest.mark.parametrize(
    ("format", "resources", "likely", "all_level"),
    [
        (RoundRobin(), UPLOADS, 14, 14),
        (RoundRobin(), REMOTE, 7, 7),
        (RoundRobin(), Resources(dict.fromkeys(FIELD.bots, 100) | {"3": 1}, 1), 7, 7),
        (RoundRobin(), REMOTE._replace(house_tables=1), 28, 28),
        (Gauntlet(), REMOTE, 7, 7),
        (Gauntlet(), Resources({}, 16), 1, 1),
        (Swiss(), Resources({}, 16), 3, 3),
        (Knockout(), UPLOADS, 4, 12),
        (Groups(), REMOTE, 5, 9),
    ],
)
def test_a_season_is_as_long_as_its_narrowest_place_makes_it(format, resources, likely, all_level):
    assert matches_in_sequence(format, FIELD, resources) == likely
    assert matches_in_sequence(format, FIELD, resources, all_level=True) == all_level


def test_only_the_matches_of_uploaded_bots_need_a_slot():
    assert at_once(FIELD, Resources(dict.fromkeys(FIELD.bots[1:], 10), slots=2)) == 8


@pytest.mark.parametrize("per_match", [2, 3, 4])
def test_the_interval_is_that_of_ratings_fitted_to_games_of_chance(per_match):
    """Among equals a logit is four times a lead in score, so least squares is the fit."""
    random, field = np.random.default_rng(1), field_of(7, per_match)
    games = np.array([[int(bot) - 1 for bot in bots] for _, bots in RoundRobin(6).opening(field)])
    cards, bots = random.random((2000, *games.shape)), np.eye(7)[games]
    if per_match == 4:
        rotations = ([0, 1, 2, 3], [0, 2, 1, 3], [0, 3, 1, 2])
        bots = np.array([game[rotations[at % 3]] for at, game in enumerate(bots)])
        contests = [((bots[:, :2].sum(1) - bots[:, 2:].sum(1)) / 2, cards[..., 0] > 0.5)]
    else:
        pairs = [(a, b) for a in range(per_match) for b in range(a)]
        contests = [(bots[:, a] - bots[:, b], cards[..., a] > cards[..., b]) for a, b in pairs]
    design, won = np.vstack([x for x, _ in contests]), np.hstack([y for _, y in contests])
    elos = np.linalg.pinv(design, rcond=1e-9) @ (4 * (won.T - 0.5)) * 400 / log(10)
    assert elo_error(field, games.size // 7, mixed=per_match == 4) == pytest.approx(
        Z_95 * elos.std(), rel=0.05
    )
