"""Bots that read lines, on this machine."""

import io
import re
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from arena.errors import ArenaError
from arena.games import find_game
from arena.local import check, compare, play
from arena.match import Conditions, Dealing, Player, Terms, TimedGame, verify
from arena.programs.lines import LineSession
from arena.rules import GAMES
from arena.sdk import Bot, lines
from arena.wire.terms import offer_of
from arena.wire.turns import Answer, Turn, game_end
from tests.end_to_end.running_arena import ARENA
from tests.harness import Part
from tests.programs.bots import ROUGH, SAY, piped
from tests.programs.sources import need_toolchain
from tests.waiting import eventually, is_alive

PAGE = (Path(__file__).parents[2] / "docs/lines.md").read_text()
SHORT = replace(GAMES["single-pack"], name="short", max_deals=2)
QUICK = Conditions(move_ms=1000, bank_ms=0, fault_limit=2)


class First(Bot):
    games = ("*",)

    def move(self, view):
        return view.legal[0]


def played(bot, game=SHORT, **options):
    """In this process, since the opponent is a class."""
    record = play(bot, *[First] * (game.sides - 1), game=game, games=1, seed=1, **options).record
    verify(record)
    return record.games[0]


def faults_of(game):
    return [fault for deal in game.deals for fault in deal.faults]


@pytest.mark.parametrize("name", GAMES)
def test_a_bot_that_knows_three_words_plays_as_one_in_python_does(tmp_path, name):
    rules = replace(GAMES[name], name="short", max_deals=2)
    ours, theirs = (played(bot, rules) for bot in (piped(tmp_path), First))
    assert [deal.moves for deal in ours.deals] == [deal.moves for deal in theirs.deals]
    assert not faults_of(ours)


@pytest.mark.long
@pytest.mark.parametrize("kind", ROUGH)
def test_a_rough_program_gets_faults_that_say_what_it_did(tmp_path, kind):
    parts, expected, words = ROUGH[kind]
    before = set(psutil.Process().children())
    game = played(piped(tmp_path, **parts), conditions=QUICK)
    assert [fault.kind for fault in faults_of(game)] == [expected] * 2
    assert all(words in fault.reason for fault in faults_of(game))
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize(
    ("ready", "words"),
    [
        ("print('ready')", "within 1 s: a line counts only once .* is flushed"),
        ("os.write(1, b'loading\\nready\\n')", "wrote 'loading' in place of `ready`"),
        ("while True: os.write(1, b'y\\n' * 99)", "flooded"),
        ("sys.exit(2)", "exited with status 2"),
    ],
)
def test_a_program_that_never_gets_ready_is_told_why(tmp_path, ready, words):
    conditions = Conditions(absence_ms=1000 if "within 1 s" in words else 60_000)
    with pytest.raises(ArenaError, match=f"^lines.py did not start: the bot .*{words}"):
        played(piped(tmp_path, ready=ready), conditions=conditions)


def test_after_a_timeout_a_new_process_is_told_the_game_from_its_start(tmp_path):
    mark, log = tmp_path / "slept", tmp_path / "log"
    bot = piped(
        tmp_path,
        hear=f"word == 'event' and print(os.getpid(), rest, file=open({str(log)!r}, 'a'))",
        go=f"turns == 3 and not os.path.exists({str(mark)!r}) and "
        f"(os.mkdir({str(mark)!r}) or time.sleep(60)); {SAY}",
    )
    assert [fault.kind for fault in faults_of(played(bot, conditions=QUICK))] == ["timeout"]
    told = {}
    for line in log.read_text().splitlines():
        told.setdefault(line.split()[0], []).append(line.partition(" ")[2])
    first, second = told.values()
    assert second[: len(first)] == first


def test_start_up_is_off_the_clock_and_line_ends_and_case_do_not_matter(tmp_path):
    go = "os.write(1, b'\\r\\n ' + move.upper().encode() + b' \\r\\n')"
    bot = piped(
        tmp_path, start="time.sleep(1.1)", ready="os.write(1, b'\\xef\\xbb\\xbfready\\r\\n')", go=go
    )
    assert not faults_of(played(bot, conditions=QUICK))


@pytest.mark.long
def test_it_may_declare_its_games_and_version_and_is_checked_and_compared(tmp_path):
    bot = piped(tmp_path, ready="os.write(1, b'games single-pack\\nversion v7\\nready\\n')")
    checked = check(bot, jobs=1)
    assert ([trial.game for trial in checked.trials], checked.faults) == (["single-pack"], 0)
    assert play(bot, First, game=SHORT, games=1).terms.players[0].version == "v7"
    compared = compare(bot, "random", game=SHORT, max_games=4, jobs=1)
    assert (compared.games, sum(compared.faults.values())) == (4, 0)


def test_it_is_told_its_parameters_before_it_loads_and_they_make_another_version(tmp_path):
    log = tmp_path / "log"
    bot = piped(tmp_path, hear=f"print(line, end='', file=open({str(log)!r}, 'a'))")
    players = play(f"{bot}?depth=3, style=à la carte", bot, game=SHORT, games=1).terms.players
    assert log.read_text().startswith("parameter depth 3\nparameter style à la carte\nisready\n")
    assert log.read_text().count("parameter depth") < log.read_text().count("isready")
    assert players[0].version.startswith(f"{players[1].version}+")


def test_the_manuals_bot_plays(tmp_path):
    need_toolchain("c")
    (source := tmp_path / "first.c").write_text(re.search(r"(?s)```c\n(.*?)```", PAGE)[1])
    assert not faults_of(played(str(source), GAMES["standard"]))


def test_the_manual_lists_just_the_words_that_a_bot_reads(tmp_path):
    documented = set(re.findall(r"^\| `(\w+)", PAGE, re.MULTILINE))
    log = tmp_path / "log"
    hear = f"print(word, file=open({str(log)!r}, 'a'))"
    played(piped(tmp_path, hear=hear, go="os.write(1, b'bid 1\\n')"), GAMES["standard"])
    played(piped(tmp_path, hear=hear) + "?depth=2", find_game("openspiel:tic_tac_toe"))
    assert documented - set(log.read_text().split()) == {
        "games",
        "version",
        "ready",
        "move",
        "error",
    }
    assert set(log.read_text().split()) <= documented


@pytest.mark.parametrize("name", GAMES)
def test_a_python_bot_sees_over_lines_just_what_its_seat_may(name):
    rules, seen, sent = replace(GAMES[name], name="ünï code", max_deals=2), [], io.BytesIO()
    players = tuple(Player(f"go {number}") for number in range(rules.sides))
    terms = Terms("m", rules, players, 1)
    timed = TimedGame(terms, Dealing.from_seed(3, rules.sides), 1)
    session, expected = LineSession(lambda: None), []
    session.begin(sent.write, lambda: None)
    session.offer(offer_of(terms))
    while not timed.game.over:
        timed.deal()
        while (seat := timed.game.seat) is not None:
            if seat == 0:
                session.ask(Turn.next_in(timed))
                expected.append(timed.game.view(0))
            timed.answer(timed.game.legal[min(1, len(timed.game.legal) - 1)], 0)
    session.end(game_end(timed, 0, table=0))

    class Spy(First):
        def move(self, view):
            seen.append(view)
            return super().move(view)

        def finish(self, outcome):
            seen.append((self.sitting.rules, self.sitting.players, outcome.scores))

    lines.play(Spy, io.StringIO(sent.getvalue().decode()), io.BytesIO())
    assert seen.pop() == (rules, tuple(each.name for each in players), timed.game.scores)
    assert [(view.hand, view.legal, view.events) for view in seen] == [
        (view.hand, view.legal, view.events) for view in expected
    ]


def test_an_answer_may_come_a_byte_at_a_time():
    session = LineSession(lambda: None)
    session.hear(b"ready\n")
    session.ask(Turn(1, 0, "", "", "pass", 1, 0))
    for byte in b"play AS\n":
        assert session.answer is None
        session.hear(bytes([byte]))
    assert session.answer == Answer("play AS")


@pytest.mark.long
def test_bot_run_puts_it_online_with_a_process_for_each_seat(service, tmp_path):
    log = tmp_path / "seats"
    bot = piped(
        tmp_path,
        start="time.sleep(0.2)",
        hear=f"word in ('seat', 'end') and print(os.getpid(), word, file=open({str(log)!r}, 'a'))",
    )
    client = service.client
    client.create_league("short", replace(GAMES["partnership"], name="short", max_deals=1))
    env = service.env(client.register("ada").token)
    running = Part([*ARENA, "bot", "run", bot], tmp_path / "bot.log", env)
    try:
        service.start_bot("rival")
        client.join_league("short", ["ada", "rival"])
        client.create_season("first", ["ada", "rival"], league="short", games=2)
        rows = service.finished("first").standings
        left = psutil.Process(running.process.pid).children()
        running.process.terminate()
        assert running.process.wait(60) == 0, running.log_file.read_text()
    finally:
        running.kill()
    assert [(row.won + row.drawn + row.lost, row.faults) for row in rows] == [(2, 0), (2, 0)]
    heard = [line.split() for line in log.read_text().splitlines()]
    assert len({pid for pid, _ in heard}) == len(heard) / 2 >= 4
    eventually(lambda: not any(map(is_alive, left)), "its spare processes to end")
