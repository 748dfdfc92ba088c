"""Moves a second in whole random games, in one process, against OpenSpiel's spades."""

import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from random import Random
from statistics import mean
from typing import Any

from arena.rules import GAMES, Game, Move
from sample_bots.random_bot import BID_CHANCE

_ROUNDS = 10
_SPADES_PACK = 52


def run(seconds: float = 20) -> dict[str, object]:
    """`partnership`, bid as by the `random` bot: were all bids as likely, no deal would be played.

    On both sides a pack is shuffled and dealt on the clock, and only the players' moves count.
    `ratio_to_its_usual_loop` has spades driven by the loop that suits any of OpenSpiel's games,
    which picks each of the 52 steps of dealing from the legal actions. Those still do not count.
    """
    try:
        spades = import_module("pyspiel").load_game("spades")
    except ImportError:
        raise SystemExit("this benchmark needs OpenSpiel: pip install -e '.[benchmarks]'") from None
    rng = Random(1)
    plays = partial(_pinochle, rng), partial(_spades, spades, rng), partial(_usual, spades, rng)
    share = seconds / _ROUNDS / len(plays)
    # By turns, since a shared machine's speed drifts.
    rounds = [[_moves_a_second(play, share) for play in plays] for _ in range(_ROUNDS)]
    ours, baseline, usual = map(mean, zip(*rounds, strict=True))
    return {
        "ours": round(ours),
        "baseline": round(baseline),
        "ratio": round(ours / baseline, 2),
        "ratio_to_its_usual_loop": round(ours / usual, 2),
    }


def _moves_a_second(play: Callable[[], int], seconds: float) -> float:
    moves, start = 0, time.process_time()
    while (elapsed := time.process_time() - start) < seconds:
        moves += play()
    return moves / elapsed


def _pinochle(rng: Random) -> int:
    game, moves, random = Game(GAMES["partnership"]), 0, rng.random
    pack = list(game.rules.pack)
    while not game.over:
        rng.shuffle(pack)
        game.deal(pack)
        while legal := game.legal:
            if legal[0] is Move.PASS:
                game.apply(legal[min(random() < BID_CHANCE, len(legal) - 1)])
            else:
                game.apply(legal[int(random() * len(legal))])
            moves += 1
    return moves


def _spades(spades: Any, rng: Random) -> int:
    """A shuffled pack is dealt card by card, which spares it listing the cards that are left."""
    state, moves, random = spades.new_initial_state(), 0, rng.random
    pack = state.legal_actions()
    rng.shuffle(pack)
    for card in pack:
        state.apply_action(card)
    while legal := state.legal_actions():
        state.apply_action(legal[int(random() * len(legal))])
        moves += 1
    return moves


def _usual(spades: Any, rng: Random) -> int:
    state, steps, random = spades.new_initial_state(), 0, rng.random
    while legal := state.legal_actions():
        state.apply_action(legal[int(random() * len(legal))])
        steps += 1
    return steps - _SPADES_PACK
