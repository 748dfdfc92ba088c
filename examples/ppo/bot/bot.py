"""Plays the network that ../train.py saved beside this file, with numpy alone."""

from pathlib import Path

import numpy as np

from arena.local.learn import PolicyBot


class Network(PolicyBot):
    games = ("partnership",)
    compact = True

    @classmethod
    def load(cls):
        with np.load(Path(__file__).with_name("weights.npz")) as saved:
            arrays = list(saved.values())
        cls.layers = list(zip(arrays[::2], arrays[1::2], strict=True))

    def policy(self, observation, mask):
        *hidden, (last_weights, last_biases) = self.layers
        for weights, biases in hidden:
            observation = np.tanh(weights @ observation + biases)
        return np.where(mask, last_weights @ observation + last_biases, -np.inf).argmax()
