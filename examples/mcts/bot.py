"""OpenSpiel's own Monte Carlo tree search, as an entrant in games that hide nothing."""

import pyspiel

from arena.openspiel import moves_of, state_of
from arena.sdk import Bot, GameView

GAMES = ("breakthrough", "connect_four", "hex", "mancala", "othello", "tic_tac_toe")


class Mcts(Bot):
    games = tuple(f"openspiel:{name}" for name in GAMES)
    simulations = 1000

    def move(self, view: GameView) -> str:
        state, seed = state_of(view), self.rng.getrandbits(31)
        search = pyspiel.MCTSBot(
            state.get_game(),
            pyspiel.RandomRolloutEvaluator(n_rollouts=1, seed=seed),
            uct_c=2,
            max_simulations=self.simulations,
            max_memory_mb=100,
            solve=True,
            seed=seed,
            verbose=False,
        )
        best = search.step(state)
        return next(move for move, action in moves_of(state).items() if action == best)


class Hasty(Mcts):
    simulations = 30
