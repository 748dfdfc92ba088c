"""Named bots share a process, and nothing of their own."""

import gc
import json
import pickle
import sys
import weakref
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pytest

from arena.errors import InvalidInput
from arena.local import play
from arena.local.match_setup import DEFAULT_CONDITIONS, terms_for
from arena.local.named_bots import name_bots
from arena.local.seats.game import LocalGame
from arena.local.seats.loading import load_bots
from arena.local.watchdog import CurrentCall
from arena.match import Dealing
from arena.rules import GAMES
from arena.sdk import Bot, load_bot, prepare
from arena.sdk.workdir import restoring_cwd
from sample_bots import Counter, bidding
from tests.local.commands import arena

SHORT = replace(GAMES["partnership"], name="short", max_deals=2)
RECKLESS = """\
from sample_bots import Counter, bidding
bidding.CAUTION = -1.0
class Reckless(Counter): pass
"""
BOT = """\
import importlib, os, pickle, sys
from arena.sdk import Bot
{top}
class Mine(Bot):
    age = {age!r}
    def move(self, view):
        {move}
        return view.legal[0]
"""


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


def save(name, text):
    Path(name).parent.mkdir(exist_ok=True, parents=True)
    Path(name).write_text(text)
    return name


def versions(top="", move="", neighbour="part.py"):
    for age in ("new", "old"):
        save(f"{age}/{neighbour}", f"AGE = {age!r}\nclass Thing: pass")
        save(f"{age}/age.txt", age)
    return [
        save(f"{age}/bot.py", BOT.format(top=top, move=move, age=age)) for age in ("new", "old")
    ]


def moves(*bots):
    """Of a game in this process, which must have no faults."""
    with load_bots(name_bots(bots), DEFAULT_CONDITIONS, CurrentCall(), None) as loaded:
        terms = terms_for(loaded.infos, SHORT, 1, DEFAULT_CONDITIONS)
        dealing = Dealing.from_seed(1, 2)
        [game] = loaded.map(lambda bots, n: LocalGame(terms, dealing, n, bots).play(), [1])
    assert not game.failures
    return [deal.moves for deal in game.record.deals]


@pytest.mark.long
@pytest.mark.parametrize("opponent", ["counter", "sample_bots:Counter", "plain.py", Counter])
def test_changing_a_samples_constant_changes_no_other_bot(opponent):
    save("plain.py", "from sample_bots import Counter\nclass Plain(Counter): pass")
    reckless = save("reckless.py", RECKLESS)
    for order in (1, -1):
        meant = moves(*["counter?CAUTION=-1", "counter"][::order])
        assert moves(*[reckless, opponent][::order]) == meant != moves(reckless, reckless)
    assert bidding.CAUTION == Counter.CAUTION > 0


def test_what_the_caller_has_changed_reaches_no_named_bot(monkeypatch):
    meant = moves("counter?CAUTION=-1", "counter")
    monkeypatch.setattr(bidding, "CAUTION", -1.0)
    assert moves(Counter, "counter") == meant


@pytest.mark.parametrize(
    ("top", "move", "neighbour"),
    [
        ("import part", "assert part.AGE == self.age", "part.py"),
        ("", "import part; assert part.AGE == self.age", "part.py"),
        ("", "assert importlib.import_module('a.part').AGE == self.age", "a/part.py"),
        ("sys.path.append('lib')", "import part; assert part.AGE == self.age", "lib/part.py"),
        (
            "import part",
            "assert type(pickle.loads(pickle.dumps(part.Thing()))) is part.Thing",
            "part.py",
        ),
        ("", "import bot; assert bot.Mine is Mine", "part.py"),
    ],
)
def test_two_versions_each_have_their_own_modules_and_files_at_every_move(top, move, neighbour):
    bots = versions(top, f"{move}; assert open('age.txt').read() == self.age", neighbour)
    path, here = list(sys.path), Path.cwd()
    moves(*bots)
    assert (sys.path, Path.cwd()) == (path, here)
    assert not {"part", "bot", "a"} & sys.modules.keys()


def test_neither_gets_a_namesake_that_the_caller_has_imported(monkeypatch):
    bots = versions("import part", "assert part.AGE == self.age; part.touched = True")
    monkeypatch.syspath_prepend("new")
    part = import_module("part")
    moves(*bots)
    assert sys.modules["part"] is part
    assert not hasattr(part, "touched")


@pytest.mark.parametrize("name", ["one.py", "one:Mine"])
def test_a_bot_that_is_named_twice_is_two_bots(monkeypatch, name):
    save("elsewhere/notes.py", "sides = set()")
    monkeypatch.syspath_prepend("elsewhere")
    move = "notes.sides.add(view.side); assert len(notes.sides) == 1"
    save("one.py", BOT.format(top="import notes", move=move, age=""))
    moves(name, name)


def test_parameters_are_set_on_the_class_that_its_code_names():
    save("one.py", BOT.format(top="", move="assert Mine.age == str(view.side)", age=""))
    moves("one.py?age=0", "one.py?age=1")
    with restoring_cwd(bot := load_bot("one.py?age=2")):
        assert pickle.loads(pickle.dumps(bot())).age == "2"


def test_a_class_is_not_left_in_its_opponents_folder():
    here = Path.cwd()

    class Homely(Bot):
        def move(self, view):
            assert Path.cwd() == here
            assert "part" not in sys.modules
            return view.legal[0]

    [new, _] = versions("import part", "open('age.txt').close()")
    assert not any(play(Homely, new, game=SHORT, games=2).faults.values())


def test_libraries_are_loaded_only_once():
    save("one.py", BOT.format(top="import msgspec, pytest", move="", age=""))
    with restoring_cwd(load_bot("one.py", apart=True)):
        assert sys.modules["one"].pytest is pytest
        assert sys.modules["one"].Bot is Bot


def test_a_bot_that_is_no_longer_used_is_freed():
    prepare(bot := load_bot(save("reckless.py", RECKLESS), apart=True))
    bot = weakref.ref(bot)
    prepare(load_bot("reckless.py", apart=True))  # `__main__` knows the last, for its pickles.
    gc.collect()
    assert bot() is None


def test_a_bot_that_fails_to_load_leaves_nothing_behind():
    [new, _] = versions("import part, sample_bots; 1 / 0")
    with pytest.raises(InvalidInput, match="ZeroDivisionError"):
        load_bot(new, apart=True)
    assert "part" not in sys.modules
    assert sys.modules["sample_bots"].Counter is Counter


@pytest.mark.long
def test_the_folder_of_the_command_lends_its_modules_to_no_other_version():
    versions("import part", "assert part.AGE == open('age.txt').read() == self.age")
    done = arena("play", "bot.py", "../old/bot.py", "--games", 1, "--json", cwd="new")
    rows = json.loads(done.stdout)["standings"]
    assert {row["bot"]: row["faults"] for row in rows} == {"bot": 0, "old/bot": 0}
