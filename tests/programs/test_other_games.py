"""Programs that read lines, in games other than Pinochle."""

import io
import re
from dataclasses import replace

import pytest

from arena.errors import Refused
from arena.files.starter import write_starter
from arena.games import find_game
from arena.local import play
from arena.match import Dealing, Player, Terms, TimedGame
from arena.programs.commands import command_for
from arena.programs.lines import LineSession
from arena.programs.online import as_bot
from arena.sdk import lines
from arena.wire.terms import offer_of
from arena.wire.turns import Answer, Turn, game_end
from tests.programs.bots import SAY, piped
from tests.programs.sources import STARTERS, need_toolchain
from tests.programs.test_lines import PAGE, First, faults_of, played

pytestmark = pytest.mark.usefixtures("installed_games")

NOUGHTS = "openspiel:tic_tac_toe"
WIDE = "openspiel:mnk(m=40,n=40,k=3)"
"""Its moves have commas, and fill a line of 16,000 characters."""


def moves_of(game):
    assert not faults_of(game)
    return [deal.moves for deal in game.deals]


@pytest.mark.parametrize("name", [WIDE, "openspiel:euchre", "liars-dice(seats=3)"])
def test_three_words_play_as_a_bot_in_python_does(tmp_path, name):
    need_toolchain("c")
    (source := tmp_path / "first.c").write_text(re.search(r"(?s)```c\n(.*?)```", PAGE)[1])
    game = find_game(name)
    assert moves_of(played(str(source), game)) == moves_of(played(First, game))


def test_a_program_that_names_games_is_held_to_them(tmp_path):
    bot = piped(
        tmp_path, ready="os.write(1, b'games flawed(seats=3,flaw=x),Openspiel:*\\nready\\n')"
    )
    assert moves_of(played(bot, find_game(NOUGHTS)))
    with pytest.raises(Refused, match=r"only flawed, openspiel:\*"):
        played(bot, find_game("liars-dice"))


def test_a_log_is_told_from_a_move(tmp_path):
    bot = piped(tmp_path, go=f"os.write(1, b'play on\\n'); {SAY}")
    fault = faults_of(played(bot, find_game(NOUGHTS)))[0]
    assert "'play on', which is not a legal move: only answers go" in fault.reason


def test_a_program_is_put_online_as_a_bot(tmp_path):
    hear = f"print(line, end='', file=open({str(log := tmp_path / 'log')!r}, 'a'))"
    bot = piped(tmp_path, hear=hear, ready="os.write(1, b'games flawed\\nready\\n')")
    with as_bot(command_for(bot), 1) as bot_class:
        assert moves_of(played(bot_class, find_game("flawed(seats=3)")))
    assert "view taken [7.0, 7.0, 6.0]\nview looks 0\nscores 3.5 3.5 3.0\n" in log.read_text()


def test_any_view_and_move_reach_a_bot_in_python_and_come_back():
    seen = []

    class Spy(First):
        def move(self, view):
            seen.append(view)
            return view.legal[len(seen) - 1]

        def finish(self, outcome):
            seen.append(outcome)

    terms = Terms("m", find_game("flawed"), (Player("a"), Player("b")), 1)
    (timed := TimedGame(terms, Dealing.from_seed(1, 2), 1)).deal()
    timed.answer("take 1", 0)
    legal = ("pass", "move pass", "error  1,2 é")
    turn = Turn.next_in(timed)
    turn.view, turn.legal = " a\n\ngo\rend\u2028b\n", ", ".join(legal)
    sent, answers, session = io.BytesIO(), io.BytesIO(), LineSession(lambda: None)
    session.begin(sent.write, lambda: None)
    session.hear(b"ready\n")
    session.offer(offer_of(terms, you=1))
    for _ in legal:
        session.ask(turn)
    timed.award([1], "enough")
    session.end(game_end(timed, 1))
    lines.play(Spy, io.StringIO(sent.getvalue().decode(), newline=None), answers)

    expected = replace(timed.game.view(1), text=" a\n\ngo\nend\nb\n", legal=legal)
    assert replace(seen[0], news=(), time_left=expected.time_left) == expected
    assert seen[-1].scores == (0.5, 0)
    for move, answer in zip(legal, answers.getvalue().splitlines(True)[2:], strict=True):
        session.ask(turn)
        session.hear(answer)
        assert session.answer == Answer(move)


@pytest.mark.long
@pytest.mark.parametrize("language", ["python", *STARTERS])
def test_each_starter_plays_its_game_and_repeats_with_a_seed(tmp_path, language):
    if language != "python":
        need_toolchain(language)
    game = find_game(WIDE)
    bot = str(write_starter("ada", tmp_path, language, game).bot)
    first, again = (moves_of(played(bot, game)) for _ in range(2))
    assert first == again != moves_of(played(First, game))
    with pytest.raises(Refused, match="only openspiel:mnk"):
        play(bot, First, game=NOUGHTS)
