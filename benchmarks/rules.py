"""Moves a second in whole random games, in one process, against OpenSpiel's spades."""

import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from random import Random
from typing import Any

from arena.rules import GAMES, Game, Move
from sample_bots.random_bot import BID_CHANCE

_ROUNDS = 10


def run(seconds: float = 20) -> dict[str, object]:
    """`partnership`, bid as by the `random` bot: were all bids as likely, no deal would be played.

    On both sides dealing is timed, but only the players' moves are counted. Spades deals by 52
    steps of chance; `ratio_counting_its_deals` counts those as moves too, and nothing more of ours.
    """
    try:
        spades = import_module("pyspiel").load_game("spades")
    except ImportError:
        raise SystemExit("this benchmark needs OpenSpiel: pip install -e '.[benchmarks]'") from None
    rng, share = Random(1), seconds / _ROUNDS / 2
    ours = baseline = 0.0
    for _ in range(_ROUNDS):  # By turns, since a shared machine's speed drifts.
        ours += _moves_a_second(partial(_pinochle, rng), share) / _ROUNDS
        baseline += _moves_a_second(partial(_spades, spades, rng), share) / _ROUNDS
    steps_a_move = 1 + spades.max_chance_nodes_in_history() / spades.max_game_length()
    return {
        "ours": round(ours),
        "baseline": round(baseline),
        "ratio": round(ours / baseline, 2),
        "ratio_counting_its_deals": round(ours / baseline / steps_a_move, 2),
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
