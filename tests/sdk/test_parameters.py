"""`BOT?NAME=VALUE`. tests/programs/test_lines.py has those of a program."""

from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from arena.errors import InvalidInput
from arena.local import play
from arena.rules import GAMES, Phase
from arena.sdk import Bot, games_of, load_bot, version_of
from arena.sdk.loader import with_parameters
from arena.sdk.parameters import join_parameters, parameters_of, split_parameters
from sample_bots import Counter, Greedy


class Dials(Bot):
    depth, bold, weight, style, limit = 1, False, 1.0, "calm", None
    phase, file, table, _own = Phase.BID, Path("a.json"), (1, 2), 1

    def move(self, view):
        return view.legal[0]


@pytest.mark.parametrize(
    ("spec", "bot", "given"),
    [
        ("bot.py:Mine?a=1,b=x=y?z=2", "bot.py:Mine", {"a": "1", "b": "x=y?z=2"}),
        ("counter? a = 1 , b=,", "counter", {"a": "1", "b": ""}),
        ("counter?", "counter", {}),
        ("why?/what?.py?a=C:/x", "why?/what?.py", {"a": "C:/x"}),
        ("pipe:./bot 'x?y=1'?a=1", "pipe:./bot 'x?y=1'", {"a": "1"}),
        ("exec:node bot.js x?y=1", "exec:node bot.js x?y=1", {}),
        ("there?is=one.py", "there?is=one.py", {}),
    ],
)
def test_parameters_follow_a_question_mark(tmp_path, monkeypatch, spec, bot, given):
    monkeypatch.chdir(tmp_path)
    Path("there?is=one.py").touch()
    assert split_parameters(spec) == (bot, given)


def test_parameters_can_be_added_to_a_name_that_has_some():
    assert join_parameters("bot.py?a=1,b=2", {"b": 0.5, "c": True}) == "bot.py?a=1,b=0.5,c=True"


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("depth", "-3", -3),
        ("depth", "3.0", 3),
        ("bold", "True", True),
        ("bold", "0", False),
        ("weight", "2", 2.0),
        ("weight", ".5e-1", 0.05),
        ("style", "12", "12"),
        ("limit", "12", 12),
        ("limit", "0.5", 0.5),
        ("limit", "None", None),
        ("limit", "far", "far"),
        ("phase", "play", Phase.PLAY),
        ("file", "b.json", Path("b.json")),
    ],
)
def test_a_value_takes_the_type_of_the_present_one(name, text, value):
    found = getattr(with_parameters(Dials, {name: text}), name)
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    ("tail", "cause"),
    [
        ("dept=2", "it has bold, depth, file, limit, phase, style, weight; did you mean 'depth'"),
        ("move=2", "no parameter 'move'"),
        ("depth=0.5", "Dials.depth must be a whole number, since the class has 1 rather than 1.0"),
        ("weight=nan", "must be a number, not 'nan'"),
        ("weight=0,5", "cannot read '5': write BOT.NAME=VALUE"),
        ("bold=perhaps", "true or false"),
        ("phase=nap", "BID, .* or "),
        ("depth", "cannot read 'depth'"),
        ("style=a\ngo", "cannot read"),
        ("depth=1,depth=2", "twice"),
        ("depth=1,DEPTH=2", "twice"),
    ],
)
def test_a_faulty_parameter_gets_one_line_that_names_the_cause(tail, cause):
    with pytest.raises(InvalidInput, match=cause):
        load_bot(f"{__name__}:Dials?{tail}")


def test_the_objects_of_a_dataclass_get_them_too():
    @dataclass(frozen=True)
    class Frozen(Dials):
        depth: int = 1
        width: int = 1

    bot = with_parameters(with_parameters(Frozen, {"depth": 2}), {"width": 3})()
    assert (bot.depth, bot.width, Frozen().depth) == (2, 3, 1)


def test_each_set_of_values_is_a_version_and_changes_no_other_bot():
    names = ("", "?CAUTION=.5,HOPELESS=1", "?hopeless=1.0,caution=0.50", "?CAUTION=0.6")
    bots = [load_bot(f"counter{name}") for name in names]
    plain, one, same, other = map(version_of, bots)
    assert plain != one == same != other
    assert [bot.CAUTION for bot in bots] == [Counter.CAUTION, 0.5, 0.5, 0.6]
    assert games_of(load_bot("random?BID_CHANCE=1")) == ("*",)


@pytest.mark.long
@pytest.mark.parametrize("name", parameters_of(Counter))
def test_each_parameter_of_counter_changes_its_play(name):
    def moves(bot):
        for game in ("standard", "two-handed", "partnership"):
            rules = replace(GAMES[game], name="short", max_deals=4)
            for played in play(bot, Greedy, game=rules, games=2, seed=1).record.games:
                yield [deal.moves for deal in played.deals]

    changed = with_parameters(Counter, {name: -2})
    assert any(ours != usual for ours, usual in zip(moves(changed), moves(Counter), strict=True))
