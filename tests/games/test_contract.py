"""`arena rules check` finds each way to break the contract, and nothing in a sound game."""

import pytest

from arena.games import find_game, isolation
from arena.games.contract import check_game

pytestmark = pytest.mark.usefixtures("installed_games")


@pytest.mark.parametrize(
    "game", ["liars-dice", "liars-dice(seats=5,dice=1)", "flawed(flaw=print)", "single-pack"]
)
def test_a_sound_game_passes(game):
    found = check_game(find_game(game), games=3, seconds=60)
    assert (found.games, found.problem) == (3, "")
    assert found.moves >= 6


@pytest.mark.parametrize(
    ("flaw", "problem"),
    [
        ("random", "differs in its view"),
        ("set", "differs in its legal moves"),
        ("looks", "differs in its view"),
        ("stuck", "seat 0 is to move, but has no legal move"),
        ("seat", "it has no seat 7"),
        ("twins", "two legal moves are written alike"),
        ("raise", "failed with KeyError: 'no such pile'"),
        ("crash", "crashed its process, with status 9"),
        ("chance", "uses chance, but says that it has none"),
        ("worse", "below its worst_score"),
        ("drawing", "is not an <svg>"),
    ],
)
def test_a_flaw_is_reported_with_the_moves_before_it(flaw, problem):
    found = check_game(find_game(f"flawed(flaw={flaw})"), games=5, seconds=60)
    assert problem in found.problem
    assert found.games == 1
    assert len(found.last_moves) >= 10


def test_a_game_that_does_not_end_is_reported(monkeypatch):
    monkeypatch.setattr("arena.games.engine.MOST_MOVES", 100)
    found = check_game(find_game("flawed(flaw=endless)"), games=5, seconds=60)
    assert found.problem == "flawed(flaw=endless) has not ended after 100 moves"
    assert found.last_moves[0] == "..."


def test_a_game_that_hangs_is_reported(monkeypatch):
    check_game(find_game("flawed"), games=1, seconds=60)  # Its child's start is not timed below.
    monkeypatch.setattr(isolation, "HANG_SECONDS", 2)
    found = check_game(find_game("flawed(flaw=hang)"), games=5, seconds=60)
    assert found.problem == "flawed(flaw=hang) hung for 2 s"


def test_one_game_is_played_however_little_time_there_is():
    assert check_game(find_game("liars-dice"), games=50, seconds=0).games == 1
