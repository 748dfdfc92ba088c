import random

import pytest

from arena.errors import InvalidInput, NotFound, Refused
from arena.local import BotStopped, play
from arena.local.named_bots import name_bots
from arena.match import Conditions, FaultKind, seal, unseal, verify
from arena.rules import GAMES, EventKind
from sample_bots import Counter, Greedy
from tests.local import bots
from tests.local.bots import spec


def moves(played):
    return [[deal.moves for deal in game.deals] for game in played.record.games]


def faults(played):
    return [fault for game in played.record.games for deal in game.deals for fault in deal.faults]


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("mirrored", [False, True])
def test_the_record_is_one_match_that_replays(game, mirrored):
    sides = GAMES[game].sides
    played = play(*[Greedy] * sides, game=game, games=sides, seed=1, mirrored=mirrored)
    record, _ = unseal(seal(played.record).data)
    assert verify(record) > 0
    assert len({game.deals[0].pack for game in record.games}) == (1 if mirrored else sides)
    assert [line.won + line.drawn + line.lost for line in played.standings] == [sides] * sides


@pytest.mark.long
def test_a_seed_gives_the_same_games_however_they_are_spread(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    match = (spec("Superstitious"), spec("Signs"))
    options = {"game": "single-pack", "conditions": Conditions(bank_ms=60_000)}
    spread = play(*match, games=16, seed=5, jobs=2, **options)
    assert len(list(tmp_path.glob("*.pid"))) == 2
    assert moves(spread) == moves(play(*match, games=16, seed=5, jobs=1, **options))
    assert moves(spread)[0] != moves(play(*match, games=1, seed=6, **options))[0]


def test_playing_in_this_process_leaves_its_generator_as_it_was():
    before = random.getstate()
    play(bots.Superstitious, Greedy, games=1)
    assert random.getstate() == before


def test_a_record_cut_short_drops_an_unfinished_mirrored_set():
    records = []
    play(
        Greedy,
        Greedy,
        games=4,
        mirrored=True,
        progress=lambda p: p.games == 3 and records.append(p.record),
    )
    assert len(records[0].games) == 2
    assert verify(records[0])


@pytest.mark.parametrize(
    ("named", "names"),
    [
        (["counter", "counter", "counter"], ["counter", "counter#2", "counter#3"]),
        (["new/bot.py", "old\\bot.py"], ["new/bot", "old/bot"]),
        (["new/src/bot.py", "old/src/bot.py", "x.py"], ["new/src/bot", "old/src/bot", "x"]),
        (["new/bot.py:Mine", "old/bot.py:Mine"], ["new/bot:Mine", "old/bot:Mine"]),
        (["bot.py", "./bot.py"], ["bot", "bot#2"]),
        (["a/bot.py", "a/bot.py?x=1,y=a.b"], ["bot", "bot?x=1 y=a.b"]),
        (["pipe:./bot?x=1,y=1", "pipe:./bot?x=1,y=2"], ["bot?y=1 x=1", "bot?y=2 x=1"]),
        ([f"b.py?{'x' * 50}=1,y={y}" for y in "12"], [f"b?y={y} {'x' * 31}…" for y in "12"]),
        (["a/b/mine.py", "pack.age:Bold"], ["mine", "Bold"]),
        (["exec:node --fast bots/bot.js", "exec:./bot 1.5"], ["bot.js", "bot"]),
        (["a,\x1b.py", ""], ["a__", "bot"]),
    ],
)
def test_each_bot_has_a_short_name_of_its_own(named, names):
    assert [entry.name for entry in name_bots(named)] == names


@pytest.mark.parametrize(
    ("bot", "kind", "told"),
    [
        (bots.Raises, FaultKind.ERROR, "return 1 // 0"),
        (bots.Cheats, FaultKind.ILLEGAL, "illegal move: seat"),
        (bots.ReturnsNothing, FaultKind.ERROR, "returned None, not a Move"),
    ],
)
def test_faults_forfeit_games_and_are_told_once(bot, kind, told, capsys):
    played = play(bot, Greedy, games=2, seed=1)
    assert [fault.kind for fault in faults(played)] == [kind] * 6
    assert (played.standings[1].bot, played.standings[1].lost) == (bot.__name__, 2)
    assert played.faults == {bot.__name__: 6, "Greedy": 0}
    assert capsys.readouterr().err.count(told) == 1
    assert verify(played.record)


def test_a_failure_in_finish_is_told_but_costs_nothing(capsys):
    assert not faults(play(bots.SoreLoser, Greedy, games=1))
    assert "error in finish() in game 1: RuntimeError: no handshake" in capsys.readouterr().err


def test_a_late_answer_is_a_timeout_and_play_goes_on():
    conditions = Conditions(move_ms=20, bank_ms=0)
    played = play(bots.Dawdles, Greedy, game="single-pack", games=2, conditions=conditions)
    assert {fault.kind for fault in faults(played)} == {FaultKind.TIMEOUT}
    assert played.faults["Dawdles"] >= 2


def test_time_in_which_the_process_was_frozen_is_not_charged():
    conditions = Conditions(move_ms=600, bank_ms=0)
    assert not faults(
        play(spec("Frozen"), "greedy", game="single-pack", games=1, conditions=conditions)
    )


@pytest.mark.long
@pytest.mark.parametrize(
    ("bot", "cause"),
    [
        ("Spins", r"does not return from move\(\) in game 1.*bots.py, line \d+, in move"),
        ("Sleeps", r"had 0.1 s.* stuck at .*bots.py, line \d+, in move"),
        ("KeepsTheLock", r"stuck at .*bots.py, line \d+, in move"),
        ("NeverLoads", r"does not return from its import or load\(\).*in load"),
        ("Exits", r"did not return from move\(\).*exited with status 7"),
        ("Crashes", r"was killed by SIGSEGV, at .*bots.py, line \d+, in move"),
    ],
)
def test_a_bot_that_never_returns_is_named_with_its_place(bot, cause, monkeypatch):
    monkeypatch.setattr("arena.local.processes.bot_process.GRACE_SECONDS", 0.5)
    # The allowance is also the time to load in, which a busy machine must not use up.
    brisk = Conditions(move_ms=100, bank_ms=0, absence_ms=3000 if bot == "NeverLoads" else 60_000)
    with pytest.raises(BotStopped, match=f"^{bot} .*{cause}"):
        play("greedy", spec(bot), games=1, conditions=brisk)


def test_what_a_bot_printed_before_it_died_is_shown(capsys):
    with pytest.raises(BotStopped):
        play("greedy", spec("Exits"), games=1)
    assert "last words" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("named", "options", "error", "message"),
    [
        (["greedy"], {}, InvalidInput, "played by 2 bots, not 1"),
        (["greedy"] * 2, {"games": 3, "mirrored": True}, InvalidInput, "sets of 2"),
        (["greedy"] * 2, {"jobs": 0}, InvalidInput, "number of jobs"),
        (["greedy", "missing.py"], {}, NotFound, "no file 'missing.py'"),
        ([Greedy, bots.Specialist], {}, Refused, "does not play partnership, only single-pack"),
        (["you", "you"], {}, InvalidInput, "only one seat"),
    ],
)
def test_a_match_that_cannot_be_played_is_refused(named, options, error, message):
    with pytest.raises(error, match=message):
        play(*named, **options)


@pytest.mark.parametrize("game", ["partnership", "standard", "two-handed"])
def test_no_move_pays_for_the_slow_equality_of_event_kinds(game, monkeypatch):
    compared = []
    for name in "__eq__", "__ne__":
        monkeypatch.setattr(EventKind, name, lambda *both: compared.append(both) or NotImplemented)
    play(Counter, Greedy, game=game, games=1, seed=1)
    assert not compared
