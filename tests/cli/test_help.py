import re
import shlex
from pathlib import Path

import pytest
import typer
from typer.core import TyperGroup

import arena.cli
from arena.cli.main import app
from arena.cli.tree import LISTINGS, commands_in

ROOT = typer.main.get_command(app)


def walk(command=ROOT, words=()):
    yield words, command
    if isinstance(command, TyperGroup):
        for name in command.list_commands(None):
            yield from walk(command.get_command(None, name), (*words, name))


COMMANDS = dict(walk())


@pytest.fixture
def run(offline):
    return offline.run


def parse(words):
    """The names of the command that these words call. It is not run."""
    command, called = ROOT, ()
    while isinstance(command, TyperGroup):
        name, *words = words
        command, called = command.get_command(None, name), (*called, name)
    command.make_context(called[-1], words)
    return called


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_every_command_has_help_with_an_example_that_parses(run, words):
    status, out, err = run(*words, "--help")
    assert (status, err) == (0, "")
    assert out.startswith(" ".join(["Usage: arena", *words]))
    assert not re.search(r"<\w+( range)?>|[{}]|\[default", out)
    assert all(each.help for each in COMMANDS[words].params)
    for example in re.search(r"^Examples?:\n((?:  .+\n)+)", out, re.MULTILINE)[1].splitlines():
        typed = shlex.split(re.split(r" [|<>] ", example)[0])
        assert parse(typed[typed.index("arena") + 1 :])[: len(words)] == words


def test_no_command_is_left_out_of_the_tree():
    modules = [
        f"{path.parent.name}.{path.stem}"
        for path in Path(arena.cli.__file__).parent.glob("*/*.py")
        if re.search("^app = ", path.read_text("utf-8"), re.MULTILINE)
    ]
    written = {(module, name) for module in modules for name in commands_in(module)}
    reached = {
        (module, words[-1])
        for words in COMMANDS
        if words
        for module in LISTINGS[words[0]].modules.split()
    }
    assert len(written) > 50
    assert written <= reached


def test_help_says_who_each_command_is_for(run):
    sections = dict(re.findall(r"^For (.+):\n((?:  .+\n)+)", run("-h")[1], re.MULTILINE))
    assert "  play " in sections["authors of bots"]
    assert "  season " in sections["organisers"]
    assert "  up " in sections["operators"]


def test_help_gives_choices_defaults_and_variables(run):
    assert "--seating team|house|mixed" in run("league", "create", "-h")[1]
    up = " ".join(run("up", "-h")[1].split())
    assert "Default: 50051." in up
    assert "Or set ARENA_TLS_KEY." in up


@pytest.mark.long
@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_an_unknown_option_is_wrong_usage(run, words):
    status, out, err = run(*words, "--nonsense")
    assert (status, out) == (2, "")
    assert "--nonsense" in err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "For organisers"),
        ("season", "create"),
        ("sesaon", "did you mean 'season'?"),
        ("bot rnu", "did you mean 'run'?"),
        ("play random", "played by 2 bots, not 1"),
        ("play random random random", "played by 2 bots, not 3"),
        ("play you you", "only one seat"),
        ("play random random --mirrored --games 3", "sets of 2"),
        ("play random random --move-time 0", "the time for a move"),
        ("check random --fault-limit 0", "the fault limit"),
        ("check random --jobs 1000", "the number of jobs"),
        ("compare random greedy --alpha 2", "alpha"),
        ("compare random greedy --by points --elo1 5", "go with --by wins"),
        ("compare random greedy --points0 9", "points0 must be below points1"),
        ("compare random greedy --record a --resume a", "a file each"),
        ("tune random random", "--vary"),
        ("tune random random --vary x=1", "NAME=LOW:HIGH"),
        ("tune random random --vary x=0:1,x=0:2", "varied twice"),
        ("tune random random --vary x=0:1 --games 19", "at least 20 games"),
        ("tournament random", "at least 2 bots"),
        ("tournament random random --games 3", "sets of 2"),
        ("rules meld ZZ --trump S", "ZZ"),
        ("rules meld AS --trump X", "X"),
        ("season create", "name"),
        ("export --season=", "no name was given"),
        ("assignment marks work -o -", "name a file"),
    ],
)
def test_wrong_usage_exits_with_2_and_names_the_cause(run, line, cause):
    status, out, err = run(*line.split())
    assert (status, out) == (2, "")
    assert cause in err
