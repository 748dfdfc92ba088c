import pytest

from arena.local.examiner import decisions_in
from arena.rules import GAMES
from tests.sandbox.bench import by_hand, moving

ONE_GAME = "games = ['single-pack']"


async def test_a_bot_that_never_bids_is_still_asked_each_decision_of_every_game(bench):
    verdict = await bench.trial(moving("print(view.rules.name, view.phase)"))
    assert (verdict.failure, verdict.games) == ("", ())
    asked = {tuple(line.split()) for line in verdict.output.splitlines()}
    held = {(name, kind) for name, rules in GAMES.items() for kind in decisions_in(rules)}
    # The exchange needs a dix, and a claim is one of the moves of other decisions.
    assert {pair for pair in held if pair[1] not in ("exchange", "claim")} - asked == set()


async def test_only_the_declared_games_are_played_and_output_is_not_repeated(bench):
    more = "games = ['two-handed', 'partnership']\ndef start(self): print(self.sitting.rules.name)"
    verdict = await bench.trial(moving("pass", more))
    assert verdict[:3] == ("", "partnership\ntwo-handed\n", ("partnership", "two-handed"))


@pytest.mark.long
@pytest.mark.parametrize(
    ("code", "cause", "printed"),
    [
        (moving("1 / 0"), "(error) in partnership, deal 1: ZeroDivisionError", "bot.py"),
        (moving("print('hm'); return 'bid 1'", ONE_GAME), "(illegal) in single-pack", "hm"),
        ("import torch", "did not start: the bot exited with status 1", "No module named 'torch'"),
        (
            by_hand(
                "Line.send = lambda self, **_: self.out.put(b'\\n\\x07\\x1a\\x05chess'); x = Line()"
            ),
            "chess",
            "",
        ),
    ],
    ids=["raises", "illegal", "lacks a package", "unknown game"],
)
async def test_any_fault_fails_a_trial_with_its_cause_and_the_output(bench, code, cause, printed):
    verdict = await bench.trial(code)
    assert cause in verdict.failure
    assert printed in verdict.output


@pytest.mark.long
async def test_a_slow_bot_passes_once_it_has_used_the_trials_time(bench):
    """Its deals would take longer than a test may."""
    verdict = await bench.trial(moving("time.sleep(1); print('moved')"), (1, 0))
    assert (verdict.failure, verdict.output[:5]) == ("", "moved")


@pytest.mark.long
async def test_other_games_are_tried_with_none_of_them_in_the_sandbox(bench, installed_games):
    more = """
    games = ['openspiel:*', 'liars-dice', 'unloadable']
    def start(self):
        from importlib.util import find_spec
        print(self.sitting.rules.name, find_spec('pyspiel') or find_spec('liars_dice'))
    """
    verdict = await bench.trial(moving("pass", more))
    assert (verdict.failure, verdict.games) == ("", ("liars-dice", "openspiel:*", "unloadable"))
    assert set(verdict.output.splitlines()) == {f"{game} None" for game in verdict.pace}
    assert len(verdict.pace) == 6
    assert ["not fully tried in unloadable" in each for each in verdict.warnings] == [True]


@pytest.mark.long
@pytest.mark.parametrize(
    ("game", "cause"),
    [("openspiel:hex", "(error) in openspiel:hex, move 1"), ("openspiel:hexx", "mean 'hex'")],
)
async def test_a_fault_in_another_game_or_a_wrong_name_fails_a_trial(bench, game, cause):
    assert cause in (await bench.trial(moving("1 / 0", f"games = [{game!r}]"))).failure


@pytest.mark.long
async def test_a_game_that_hangs_fails_no_trial(bench, installed_games, monkeypatch):
    monkeypatch.setattr("arena.games.isolation.HANG_SECONDS", 3)
    monkeypatch.setattr("flawed.Flawed.options", {"flaw": "hang", "seats": 2})
    verdict = await bench.trial(moving("pass", "games = ['flawed']"))
    assert verdict.failure == ""
    assert verdict.warnings == ("it was not fully tried in flawed: flawed hung for 3 s",)
