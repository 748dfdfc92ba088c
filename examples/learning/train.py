"""Train a linear policy for `single-pack` by self-play (REINFORCE), and save it for bot.py.

python examples/learning/train.py
arena play examples/learning/bot.py random --game single-pack
"""

import argparse
from pathlib import Path

import numpy as np

from arena.local.learn import env

WEIGHTS = Path(__file__).with_name("weights.npy")
LEARNING_RATE = 0.03


def self_play(table, weights, rng):
    """Play one episode, and return the gradient of each seat's reward, summed."""
    choices = {agent: [] for agent in table.agents}
    gradient = np.zeros_like(weights)
    claim = table.encoding.action("claim")  # One deal, from no score, cannot teach when to claim.
    for agent in table.agent_iter():
        seen, reward, terminated, truncated, _ = table.last()
        if terminated or truncated:
            for observation, legal, slope in choices[agent]:
                gradient[legal] += reward * np.outer(slope, observation)
            table.step(None)
            continue
        observation, legal = seen["observation"], np.flatnonzero(seen["action_mask"])
        legal = legal[legal != claim]
        merits = weights[legal] @ observation
        chances = np.exp(merits - merits.max())
        chances /= chances.sum()
        chosen = rng.choice(len(legal), p=chances)
        slope = -chances  # Of the logarithm of the chosen action's chance, by each merit.
        slope[chosen] += 1
        choices[agent].append((observation, legal, slope))
        table.step(legal[chosen])
    return gradient


def train(deals, seed):
    table = env("single-pack", episode="deal", reward="points")
    rng = np.random.default_rng(seed)
    weights = np.zeros((len(table.encoding.moves), table.encoding.size))
    squares = np.full_like(weights, 1e-2)
    table.reset(seed=seed)
    for _ in range(deals):
        gradient = self_play(table, weights, rng)
        squares += gradient**2  # AdaGrad, so that rare actions, such as melds, learn as fast.
        weights += LEARNING_RATE * gradient / np.sqrt(squares)
        table.reset()
    return weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--deals", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    np.save(WEIGHTS, train(arguments.deals, arguments.seed))
    print(f"Saved {WEIGHTS}")
