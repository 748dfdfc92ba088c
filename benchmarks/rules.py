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

_ROUNDS = 50
_SPADES_PACK = 52


def run(seconds: float = 20) -> dict[str, object]:
    """`partnership`, bid as by the `random` bot: were all bids as likely, no deal would be played.

    A move is a player's decision: a bid, a pass, a trump named or a card played. On both sides
    dealing and scoring are on the clock and count as no moves.

    The baseline drives spades by the loop that suits any of OpenSpiel's games: a random legal
    action at each step, the 52 of dealing too. `ratio_to_shuffled_pack` is against a quicker loop,
    written for spades alone, which deals from a pack that Python has shuffled.
    """
    try:
        spades = import_module("pyspiel").load_game("spades")
    except ImportError:
        raise SystemExit("this benchmark needs OpenSpiel: pip install open-spiel") from None
    rng = Random(1)
    plays = (
        partial(_pinochle, rng),
        partial(_spades, spades, rng),
        partial(_spades_from_shuffled_pack, spades, rng),
    )
    share = seconds / _ROUNDS / len(plays)
    # By turns, since a shared machine's speed drifts.
    rounds = [[moves_a_second(play, share) for play in plays] for _ in range(_ROUNDS)]
    ours, baseline, from_shuffled_pack = map(mean, zip(*rounds, strict=True))
    return {
        "ours": round(ours),
        "baseline": round(baseline),
        "ratio": round(ours / baseline, 2),
        "ratio_to_shuffled_pack": round(ours / from_shuffled_pack, 2),
    }


def moves_a_second(play: Callable[[], int], seconds: float) -> float:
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
        while (legal := game.legal)[0] is Move.PASS:
            game.apply(legal[1] if random() < BID_CHANCE and len(legal) > 1 else Move.PASS)
            moves += 1
        while legal := game.legal:
            game.apply(legal[int(random() * len(legal))])
            moves += 1
    return moves


def _spades(spades: Any, rng: Random) -> int:
    return _play_out(spades.new_initial_state(), rng) - _SPADES_PACK


def _spades_from_shuffled_pack(spades: Any, rng: Random) -> int:
    state = spades.new_initial_state()
    pack = state.legal_actions()
    rng.shuffle(pack)
    for card in pack:
        state.apply_action(card)
    return _play_out(state, rng)


def _play_out(state: Any, rng: Random) -> int:
    steps, random = 0, rng.random
    while legal := state.legal_actions():
        state.apply_action(legal[int(random() * len(legal))])
        steps += 1
    return steps
