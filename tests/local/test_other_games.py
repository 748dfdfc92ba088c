"""Games other than Pinochle, with no server: every kind of bot, and every local command."""

import json
import re
import sys
from dataclasses import replace
from pathlib import Path
from threading import Event

import pytest

from arena.errors import InvalidInput, Refused
from arena.games import GameError, find_game
from arena.local import check, compare, play
from arena.local.fault_reports import fault_reports, retry
from arena.local.learn import Encoding
from arena.local.tried_games import games_to_try
from arena.match import decisions, verify
from arena.rules import GAMES
from arena.sdk import Bot, GameView, games_of
from sample_bots import Greedy, RandomBot
from tests.local.commands import arena

pytestmark = pytest.mark.usefixtures("installed_games")

NOUGHTS = "openspiel:tic_tac_toe"


class First(Bot):
    games = ("*",)

    def move(self, view):
        return view.legal[0]


def playing(*games, **members):
    return type("Mine", (First,), {"games": games, **members})


@pytest.mark.parametrize("method", ["move", "move_many"])
def test_a_bot_is_shown_its_seats_views_and_the_end(method):
    views, ends = [], []

    def move(self, view):
        views.append(view)
        return view.legal[-1]

    def move_many(cls, turns):
        return [move(*turn) for turn in turns]

    own = {"move": move} if method == "move" else {"move_many": classmethod(move_many)}
    spy = playing("flawed", finish=lambda self, outcome: ends.append(outcome), **own)
    record = play(spy, First, game="flawed", games=1, seed=1).record
    verify(record)
    expected = [each.view for each in decisions(record, 1) if each.view.seat == 0]
    assert [type(view) for view in views] == [GameView] * 10
    untimed = [replace(view, time_left=0, time_charged=0) for view in (*views, *expected)]
    assert untimed[:10] == untimed[10:]
    assert [(end.won, end.scores, end.text) for end in ends] == [
        (True, (10, 5), "taken [20.0, 10.0]\nlooks 0")
    ]


@pytest.mark.parametrize(
    ("answer", "kind", "reason"),
    [(3, "error", "of type int: return one of"), ("PASS", "illegal", "may not play 'PASS'")],
)
def test_a_bad_answer_is_a_fault_that_can_be_tried_again(answer, kind, reason):
    wrong = playing(NOUGHTS, move=lambda self, view: answer)
    report = next(fault_reports(play(wrong, First, game=NOUGHTS, games=1).record))
    assert report.fault.kind == kind
    assert reason in report.fault.reason
    assert retry(report, First).answer == "x(0,0)"


@pytest.mark.parametrize("seats", [3, 5, 16])
def test_each_side_has_a_bot_and_mirrored_games_share_their_chance(seats):
    game = f"liars-dice(seats={seats})"
    record = play(*[RandomBot] * seats, game=game, games=seats, mirrored=True, seed=1).record
    verify(record)
    assert len({next(decisions(record, number + 1)).view.text for number in range(seats)}) == 1
    assert len({game.lineup for game in record.games}) == seats
    with pytest.raises(InvalidInput, match=f"played by {seats} bots, not 2"):
        play(RandomBot, RandomBot, game=game)


def test_no_bot_is_given_a_game_that_it_did_not_ask_for():
    class Mixin(Bot):
        games = ("standard",)

    child, mixed = type("Child", (RandomBot,), {}), type("Mixed", (RandomBot, Mixin), {})
    assert [games_of(each) for each in (RandomBot, child, mixed)] == [("*",), (), ("standard",)]
    for bot, words in [
        (child, f'games = ["{NOUGHTS}"]'),
        ("greedy", "only random plays every game"),
        (playing("openspiel:hex"), "only openspiel:hex"),
    ]:
        with pytest.raises(Refused, match=re.escape(words)):
            play(bot, First, game=NOUGHTS)
    with pytest.raises(Refused, match="does not play partnership"):
        play(playing("openspiel:*"), Greedy)


@pytest.mark.long
def test_a_comparison_of_four_sides_counts_points_a_game():
    last = playing("flawed", move=lambda self, view: view.legal[-1])
    compared = compare(last, First, game="flawed(seats=4)", seed=1)
    assert (compared.verdict, compared.points_a_deal) == ("better", (2.5, 0))
    words = ("compare", "random", "random", "--game", NOUGHTS, "--max-games", 4, "--jobs", 1)
    assert "Points a game" in arena(*words).stdout
    assert "points_a_game" in json.loads(arena(*words, "--json").stdout)


def test_a_bots_games_decide_what_is_tried():
    def tried(*names):
        return [each.name for each in games_to_try(names).games]

    assert tried() == list(GAMES)
    assert tried("Liars-Dice(seats=3)", "standard") == ["standard", "liars-dice"]
    assert len(varied := tried("openspiel:*")) == 5
    assert tried("*") == [*GAMES, "flawed", "liars-dice", *varied]
    assert not games_to_try(["*"]).untried
    assert list(games_to_try(["unloadable", "openspiel:misere"]).untried) == [
        "openspiel:misere",
        "unloadable",
    ]
    with pytest.raises(InvalidInput, match="did you mean 'chess'"):
        tried("openspiel:ches")


def test_a_game_that_never_loads_is_left_untried(monkeypatch):
    monkeypatch.setattr("arena.games.isolation.HANG_SECONDS", 0.01)
    monkeypatch.setattr("flawed.Flawed.spec_of", lambda *_: over.wait())
    over = Event()
    assert "was not loaded" in games_to_try(["flawed"]).untried["flawed"]
    over.set()


def test_a_check_finds_a_fault_with_its_position():
    assert check(playing("openspiel:*")).faults == 0
    checked = check(playing("flawed", move=lambda self, view: view.legal[len(view.moves) // 2]))
    assert "a fault (error) in flawed, move 5: IndexError" in checked.trial_failure
    assert checked.trials[0].problems[0].position.endswith("looks 0; legal: take 1, take 2")


@pytest.mark.long
def test_a_games_failure_is_no_bots():
    checked = check(First, game="flawed(flaw=raise)")
    assert (checked.faults, checked.trial_failure) == (0, "")
    done = arena("check", "random", "--game", "flawed(flaw=raise)")
    assert (done.returncode, "no such pile" in done.stderr) == (1, True)
    with pytest.raises(GameError, match="no such pile"):
        play("random", "random", game="flawed(flaw=raise)", jobs=1)


@pytest.mark.long
def test_a_person_types_a_move_or_its_number():
    typed = "?\nx(7,7)\n99\nX(1,1)\n" + "1\n" * 4
    done = arena("play", "you", "random", "--game", NOUGHTS, "--seed", 1, typed=typed)
    assert done.returncode == 0, done.stderr
    for words in ("9:x(2,2)", "is not one of the moves", "from 1 to 9", "you: x(1,1)", "  ...\n"):
        assert words in done.stdout
    assert re.search("You (won|drew|lost)", done.stdout)


def test_a_person_holds_one_seat_of_a_side_and_sees_no_other():
    asked = []

    def person(question):
        asked.append(question)
        return next(iter(question.view.legal), "")

    play("you", RandomBot, game="openspiel:euchre", games=1, seed=1, person=person)
    assert {(each.view.seat, each.names) for each in asked} == {
        (0, ("you", "RandomBot", "partner", "RandomBot"))
    }
    assert {event.seat for each in asked for event in each.view.news} == {0}


def test_a_program_that_speaks_grpc_plays(tmp_path):
    file = Path(__file__).parents[2] / "examples/mcts/bot.py"
    program = f"exec:'{sys.executable}' -m arena bot run --quiet '{file}:Hasty'"
    played = play(program, First, game=NOUGHTS, games=2, seed=1)
    assert (played.games, sum(played.faults.values())) == (2, 0)


def test_learning_is_refused():
    with pytest.raises(InvalidInput, match="only Pinochle"):
        Encoding(find_game(NOUGHTS))
