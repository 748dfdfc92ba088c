"""Plays the policy that train.py saved beside this file."""

from pathlib import Path

import numpy as np

from arena.local.learn import PolicyBot


class Linear(PolicyBot):
    games = ("single-pack",)

    @classmethod
    def load(cls):
        cls.weights = np.load(Path(__file__).with_name("weights.npy"))

    def policy(self, observation, mask):
        mask[self.encoding.action("claim")] = 0  # It was not trained to claim.
        return np.where(mask, self.weights @ observation, -np.inf).argmax()
