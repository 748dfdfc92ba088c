"""Steps a second in the PettingZoo environment, against OpenSpiel's `rl_environment` on euchre."""

from functools import partial
from importlib import import_module
from random import Random
from statistics import mean
from typing import Any

from arena.local.learn import env
from benchmarks.rules import moves_a_second

_ROUNDS = 50


def run(seconds: float = 20) -> dict[str, object]:
    """Random deals, by each library's usual loop. A step is an observation and a move.

    `ours` is `partnership` with every action, where a seat passes or makes the lowest bid, so that
    the cards are played as they are in euchre. `other_ratios` choose evenly among all in the mask.
    Dealing and the last observations of an episode are on the clock, and count as no steps.
    """
    try:
        euchre = import_module("open_spiel.python.rl_environment").Environment("euchre")
    except ImportError:
        raise SystemExit("this benchmark needs OpenSpiel: pip install open-spiel") from None
    euchre.seed(1)
    rng = Random(1)
    others = {
        "compact": _table("partnership", compact=True),
        "any_bid": _table("partnership"),
        "two_handed_compact": _table("two-handed", compact=True),
    }
    table = _table("partnership")
    plays = (
        partial(_pinochle, table, rng, passing=table.encoding.action("pass")),
        partial(_euchre, euchre, rng),
        *(partial(_pinochle, each, rng) for each in others.values()),
    )
    share = seconds / _ROUNDS / len(plays)
    # By turns, since a shared machine's speed drifts.
    rounds = [[moves_a_second(play, share) for play in plays] for _ in range(_ROUNDS)]
    ours, baseline, *rates = map(mean, zip(*rounds, strict=True))
    return {
        "ours": round(ours),
        "baseline": round(baseline),
        "ratio": round(ours / baseline, 2),
        "other_ratios": {
            name: round(rate / baseline, 2) for name, rate in zip(others, rates, strict=True)
        },
    }


def _table(game: str, compact: bool = False) -> Any:
    table = env(game, episode="deal", compact=compact)
    table.reset(seed=1)
    return table


def _pinochle(table: Any, rng: Random, passing: int | None = None) -> int:
    """Given the action that passes, it makes no bid but the lowest."""
    table.reset()
    steps = 0
    for _ in table.agent_iter():
        seen, _, terminated, _, _ = table.last()
        if terminated:
            table.step(None)
            continue
        legal = seen["action_mask"].nonzero()[0].tolist()
        table.step(rng.choice(legal[:2] if legal[0] == passing else legal))
        steps += 1
    return steps


def _euchre(euchre: Any, rng: Random) -> int:
    now, steps = euchre.reset(), 0
    while not now.last():
        legal = now.observations["legal_actions"][now.observations["current_player"]]
        now = euchre.step([rng.choice(legal)])
        steps += 1
    return steps
