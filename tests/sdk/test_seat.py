import sys
from dataclasses import dataclass
from random import Random

import pytest

from arena.rules import GAMES, Game, visible
from arena.sdk import Bot, Card, Conditions, Failure, Move, Repeats, Seat, Sitting
from arena.sdk.seat import SeatTurn, answer_many
from tests.sdk.scripted import DEAL, bid

LEGAL = (Move("play AS"), Move("play 9C"))


def seat_for(bot_class, seat=0, game="partnership", seed=None):
    sitting = Sitting("m1", 1, seat, GAMES[game], Conditions(), ("ann", "bob"), 0)
    return Seat(bot_class, sitting, seed)


def ask(seat):
    return seat.answer((Card("AS"), Card("9C")), LEGAL, 11.0, 0.0)


def answer_of(move):
    return ask(seat_for(type("Once", (Bot,), {"move": lambda self, view: move()})))


@pytest.mark.parametrize("name", GAMES)
def test_a_bot_is_shown_the_games_own_view_and_each_event_once(name):
    rng, game, heard = Random(1), Game(GAMES[name]), {}

    class Checker(Bot):
        def start(self):
            self.heard = heard[self.sitting.seat] = []

        def move(self, view):
            assert view.events == game.view(view.seat).events
            self.heard += view.news
            return rng.choice(view.legal[:2])

        def finish(self, outcome):
            self.heard += outcome.news
            assert outcome.won == (game.places[game.rules.side_of(self.sitting.seat)] == 1)

    seats = [seat_for(Checker, number, name) for number in range(game.rules.seats)]
    told = [0] * len(seats)

    def tell(number):
        seats[number].follow(visible(game.events[told[number] :], number))
        told[number] = len(game.events)
        return seats[number]

    while not game.over:
        game.deal(rng.sample(game.rules.pack, len(game.rules.pack)))
        while game.seat is not None:
            answer = tell(game.seat).answer(game.hand(game.seat), game.legal, 1.0, 0.0)
            assert isinstance(answer, Move), answer
            game.apply(answer)
    for number in range(len(seats)):
        assert tell(number).finish(game.places, game.scores) is None
        assert heard[number] == visible(game.events, number)


@pytest.mark.parametrize("text", ["play AS", " PLAY\tas\n"])
def test_a_moves_text_is_as_good_as_the_move(text):
    assert answer_of(lambda: text) is Move("play AS")


def test_text_that_is_no_move_goes_to_the_referee_short_and_harmless():
    answer = answer_of(lambda: "\ud800\x1b" + "x" * 10**6)
    assert answer == "\ufffd\ufffd" + "x" * 198


@pytest.mark.parametrize(
    ("returned", "cause"),
    [(None, "returned None"), (3, "of type int"), (LEGAL, "tuple"), (Card("AS"), "Move.play")],
)
def test_the_wrong_type_is_an_error_that_names_it(returned, cause):
    assert cause in answer_of(lambda: returned).error


def test_an_exception_comes_with_the_bots_own_frames_alone():
    failure = answer_of(lambda: {}["trump"])
    assert failure.error == "KeyError: 'trump'"
    assert '{}["trump"]' in failure.traceback
    assert failure.traceback.count("  File ") == failure.traceback.count(__file__) == 2


def test_exiting_is_an_error_like_any_other():
    assert answer_of(lambda: sys.exit(3)).error == "SystemExit: 3"


def test_ctrl_c_in_local_play_is_not_the_bots_fault():
    def interrupted():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        answer_of(interrupted)


def test_a_bot_that_fails_to_start_is_made_again_and_misses_nothing():
    news = []

    class Shaky(Bot):
        def start(self):
            if not news:
                news.append("tried")
                raise OSError("no weights")

        def move(self, view):
            news.extend(view.news)
            return view.legal[0]

    seat = seat_for(Shaky)
    seat.follow([DEAL])
    assert ask(seat).error == "OSError: no weights"
    seat.follow([bid(250)])
    assert ask(seat) == "play AS"
    assert news == ["tried", DEAL, bid(250)]


def test_a_history_that_disagrees_with_the_old_one_gets_a_new_object():
    calls = []

    class Listener(Bot):
        def move(self, view):
            calls.append((self, view.news))
            return view.legal[0]

    seat = seat_for(Listener)
    for history in ([DEAL, bid(250)], [DEAL, bid(250), bid(260)], [DEAL, bid(300), bid(310)]):
        seat.follow(history, from_start=True)
        ask(seat)
    bots, news = zip(*calls, strict=True)
    assert news == ((DEAL, bid(250)), (bid(260),), (DEAL, bid(300), bid(310)))
    assert bots[0] is bots[1] is not bots[2]


def test_a_seed_makes_a_bots_chance_repeatable_even_in_a_frozen_dataclass():
    @dataclass(frozen=True)
    class Gambler(Bot):
        def move(self, view):
            return Move.bid(self.rng.randrange(1, 10**9))

    first, again, other = (ask(seat_for(Gambler, seed=seed)) for seed in (7, 7, 8))
    assert first == again != other
    assert ask(seat_for(Gambler)) != ask(seat_for(Gambler))


def test_one_bug_is_described_once_and_then_only_counted():
    repeats = Repeats()
    said = [
        repeats.describe(Failure(f"KeyError: {n}", "frames", "a.py, line 3")) for n in range(200)
    ]
    assert [text for text in said if text] == [
        "KeyError: 0\nframes",
        "KeyError: 9 (10 times now)",
        "KeyError: 99 (100 times now)",
    ]
    assert repeats.describe(Failure("KeyError: 0", "frames", "a.py, line 4"))


@pytest.mark.parametrize("method", ["move", "move_many"])
def test_a_bot_that_skips_forced_moves_hears_of_them_with_its_next_turn(method):
    heard = []

    def move(self, view):
        heard.append(view.news)
        return view.legal[-1]

    many = classmethod(lambda cls, turns: [move(*turn) for turn in turns])
    own = {"skip_forced": True, method: move if method == "move" else many}
    seat = seat_for(type("Skipping", (Bot,), own))
    seat.follow([DEAL])
    forced = SeatTurn(seat, (Card("AS"),), LEGAL[:1], 11.0, 0.0)
    assert [seat.answer(*forced[1:])] == answer_many([forced]) == [LEGAL[0]]
    seat.follow([bid(250)])
    assert (ask(seat), heard) == (LEGAL[-1], [(DEAL, bid(250))])
