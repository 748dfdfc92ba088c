"""Train a policy for `partnership` with sb3-contrib's MaskablePPO, and save it for bot/bot.py."""

import argparse
from pathlib import Path

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

from arena.local.learn import gym_env

WEIGHTS = Path(__file__).parent / "bot" / "weights.npz"


def table():
    """The policy has both seats of its side, as it will in the arena."""
    return gym_env(opponent="random", partner="you", episode="deal", reward="points", compact=True)


def train(steps, seed):
    tables = make_vec_env(table, n_envs=16, seed=seed)
    model = MaskablePPO(
        "MlpPolicy", tables, n_steps=256, batch_size=512, n_epochs=4, seed=seed, verbose=1
    )
    model.learn(steps, log_interval=10)
    tables.close()
    return model.policy


def save(policy):
    """Only the actor's layers, as plain arrays, so that the bot needs no torch."""
    layers = [*policy.mlp_extractor.policy_net, policy.action_net]
    arrays = [each.detach().cpu().numpy() for layer in layers for each in layer.parameters()]
    np.savez(WEIGHTS, *arrays)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=300_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    torch.set_num_threads(1)  # The network is too small to gain from more.
    save(train(arguments.steps, arguments.seed))
    print(f"Saved {WEIGHTS}")
