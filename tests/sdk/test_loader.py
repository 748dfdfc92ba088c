import multiprocessing
import pickle
import random
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest

from arena.errors import ArenaError
from arena.programs.commands import BotCommand
from arena.sdk import Bot, games_of, load_bot, prepare, version_of
from arena.sdk.imports import Imports

HEAD = "from arena.sdk import Bot\n"


def bot(name="Mine", body="pass"):
    return f"class {name}(Bot):\n    {body}\n    def move(self, view): return view.legal[0]\n"


@pytest.fixture(autouse=True)
def _imports_are_undone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(Imports.present, "origins", {})
    yield
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


def save(name, text, encoding="utf-8", newline="\n"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding, newline=newline)
    return name


def test_a_sample_is_found_by_its_name():
    assert load_bot("greedy").__name__ == "Greedy"


def test_imported_bots_aliases_and_unfinished_bases_do_not_count():
    text = f"{HEAD}from sample_bots.greedy import Greedy\nclass Base(Bot): ...\n{bot()}Also = Mine"
    assert load_bot(save("mine.py", text)).__name__ == "Mine"


@pytest.mark.parametrize("spec", ["pair.py:B", "./pair.py:B", "pair:B"])
def test_a_class_can_be_chosen_by_name(spec):
    save("pair.py", HEAD + bot("A") + bot("B"))
    assert load_bot(spec).__name__ == "B"


@pytest.mark.parametrize("name", ["my bot-2.v1.py", "bots/ビット.PY", "a~b/mine.py"])
def test_a_file_may_be_called_anything(name):
    assert load_bot(save(name, HEAD + bot())).__name__ == "Mine"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_file_saved_on_windows_is_the_same_bot_in_the_same_version(encoding):
    text = HEAD + bot(body="motto = 'déjà vu'")
    clean, saved = (
        load_bot(save("a.py", text)),
        load_bot(save("b.py", f"{text} \n", encoding, "\r\n")),
    )
    assert saved.motto == "déjà vu"
    assert version_of(saved) == version_of(clean) != version_of(load_bot(save("c.py", text + "#")))


def test_a_bots_own_label_and_games_are_used():
    mine = load_bot(save("a.py", HEAD + bot(body="version = 2; games = 'two-handed'")))
    assert (version_of(mine), games_of(mine)) == ("2", ("two-handed",))


def test_a_file_does_not_stand_in_for_the_standard_library(monkeypatch):
    monkeypatch.delitem(sys.modules, "colorsys", raising=False)
    save("colorsys.py", "raise ImportError")
    text = f"import random, colorsys\n{HEAD}{bot(body='dice = random.Random')}"
    assert load_bot(save("random.py", text)).dice is random.Random


def test_two_versions_of_a_bot_each_have_their_own_neighbours():
    for folder in ("old", "new"):
        save(f"{folder}/tuning.py", f"AGE = {folder!r}")
        save(f"{folder}/mine.py", f"import tuning\n{HEAD}{bot(body='age = tuning.AGE')}")
    old, new = load_bot("old/mine.py"), load_bot("new/mine.py")
    assert (old.age, new.age) == ("old", "new")
    assert load_bot("old/mine.py") is old
    assert [pickle.loads(pickle.dumps(each)) for each in (old, new)] == [old, new]


def test_a_dataclass_bot_can_be_sent_to_a_spawned_process():
    text = "from __future__ import annotations\nfrom dataclasses import dataclass\n"
    mine = load_bot(save("mine.py", f"{text}{HEAD}@dataclass\n{bot(body='depth: int = 1')}"))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(repr, mine(depth=3)).result() == "Mine(depth=3)"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "mine.py holds no bot"),
        (HEAD + bot("A") + bot("B"), r"several bots \(A, B\).* mine.py:B"),
        (HEAD + "def broken(:\n", r"does not import: SyntaxError.*mine.py, line 2\)"),
        (HEAD + "\nimport torhc\n", r"No module named 'torhc' \(.*mine.py, line 3\)"),
        ("import json\njson.loads('{')", r"JSONDecodeError.*mine.py, line 2\)"),
        ("raise SystemExit('bye\\n\\x1b[2J')", r"SystemExit: bye .\[2J"),
        ("\0\1\2\3\4\5\6\7", "is not plain text"),
        (HEAD + "class Mine(Bot):\n    def mvoe(self): ...", "does not define the method move"),
        (HEAD + "class Mine(Bot):\n    async def move(self, view): ...", "not `async`"),
        (HEAD + bot(body="def __init__(self, depth): ..."), "no arguments.*'depth'"),
        (HEAD + bot(body="games = ['two-hand']"), "did you mean 'two-handed'"),
        (HEAD + bot(body="games = 2"), "games must be a list"),
        (HEAD + bot(body="version = 'a,b'"), "a version cannot hold a comma"),
    ],
)
def test_a_faulty_file_gets_one_line_that_names_the_cause(text, cause):
    with pytest.raises(ArenaError, match=cause) as refusal:
        load_bot(save("mine.py", text))
    assert str(refusal.value).isprintable()


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("mnie.py", "no file 'mnie.py'; did you mean 'mine.py'"),
        ("mine", "did you mean 'mine.py'"),
        ("gredy", "did you mean 'greedy'"),
        ("mine.py:Mien", "no class Mien; did you mean 'Mine'"),
        ("json:JSONDecoder", "JSONDecoder is not a subclass"),
        ("absent:Mine", "No module named 'absent'$"),
        (r"C:\bots\absent.py", "no file 'C:"),
        ("notes.ipynb", "is a notebook: export it with `jupyter nbconvert"),
        ("", "no bot ''"),
        ("x" * 5000 + ".py", "xxx…"),
    ],
)
def test_a_faulty_name_gets_one_line_that_names_the_cause(spec, cause):
    save("mine.py", HEAD + bot())
    save("notes.ipynb", "{}")
    with pytest.raises(ArenaError, match=cause):
        load_bot(spec)


def test_weights_are_loaded_once_and_a_failure_names_its_line():
    class Heavy(Bot):
        loads = 0

        @classmethod
        def load(cls):
            cls.loads += 1
            if cls.loads == 1:
                Path("weights.bin").read_bytes()

        def move(self, view): ...

    with pytest.raises(ArenaError, match=r"Heavy.load\(\) failed: .*weights.*test_loader.py, line"):
        prepare(Heavy)
    prepare(Heavy)
    prepare(Heavy)
    assert Heavy.loads == 2


def test_a_command_is_split_into_words_with_no_shell():
    program = BotCommand.named_by(f"exec:'{sys.executable}' 'my bot.py' $HOME #1;ls")
    assert program.arguments == (sys.executable, "my bot.py", "$HOME", "#1;ls")
    assert BotCommand.named_by("mine.py") is None


@pytest.mark.parametrize(
    ("spec", "cause"),
    [("exec: ", "needs a command"), ("exec:'a", "quotation"), ("exec:./absent", "no program")],
)
def test_a_faulty_command_gets_one_line_that_names_the_cause(spec, cause):
    with pytest.raises(ArenaError, match=cause):
        BotCommand.named_by(spec)


def test_importing_the_sdk_loads_no_grpc():
    code = "import sys, arena.sdk; print(sorted({'grpc', 'google', 'asyncio'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_an_executable_is_refused_with_the_way_to_name_it():
    with pytest.raises(ArenaError, match="is not in Python: name an executable as pipe:"):
        load_bot(shutil.which("true"))
