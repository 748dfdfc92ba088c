from dataclasses import replace

import pytest

from arena.local import check
from arena.match import Conditions
from arena.rules import GAMES, Move
from tests.local import bots


@pytest.mark.long
def test_a_bot_that_always_passes_meets_every_decision():
    checked = check(bots.Passive)
    assert ([trial.game for trial in checked.trials], checked.faults) == (list(GAMES), 0)
    tried = [each for trial in checked.trials for each in trial.decisions.items()]
    assert all(decisions.choices >= 5 for _, decisions in tried)
    kinds = {"bid", "trump", "give", "concede", "meld", "exchange", "claim", "play"}
    assert {kind for kind, _ in tried} == kinds


@pytest.mark.parametrize(
    ("kind", "rules", "trips"),
    [
        ("trump", replace(GAMES["partnership"], all_pass="redeal"), lambda v: v.phase == "trump"),
        ("give", "standard", lambda v: v.phase == "give"),
        ("concede", "standard", lambda v: Move.CONCEDE in v.legal),
        ("exchange", "three-handed", lambda v: Move.EXCHANGE in v.legal),
        ("meld", "two-handed", lambda v: any(move.meld for move in v.legal)),
        ("claim", "two-handed", lambda v: v.running_scores[v.side] >= v.target),
    ],
)
def test_a_bug_in_one_kind_of_decision_is_found(kind, rules, trips):
    class Flawed(bots.Passive):
        def move(self, view):
            assert not trips(view)
            return view.legal[0]

    (trial,) = check(Flawed, game=rules).trials
    assert trial.decisions[kind].faults >= 1
    assert trial.decisions["play"].faults == 0
    assert "assert not trips(view)" in trial.problems[0].failure.traceback
    assert trial.problems[0].position.startswith("hand: ")


def test_a_failure_in_finish_fails_the_check():
    (trial,) = check(bots.SoreLoser, game="four-handed").trials
    assert {problem.decision for problem in trial.problems} == {"finish"}


def test_time_is_reported_against_the_clock(monkeypatch):
    monkeypatch.setattr("arena.local.examiner._THINKING_SECONDS", 0.01)
    checked = check(bots.Dawdles, game="single-pack", conditions=Conditions(move_ms=10))
    (trial,) = checked.trials
    assert (checked.faults, trial.bank_used > 0) == (0, True)
    assert all(decisions.choices for decisions in trial.decisions.values())
