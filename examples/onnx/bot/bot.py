"""Plays the ONNX policy that export.py saved beside this file."""

from pathlib import Path

import numpy as np
import onnxruntime

from arena.local.learn import PolicyBot


class Network(PolicyBot):
    games = ("single-pack",)

    @classmethod
    def load(cls):
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # A sandbox has one core, however many its host has.
        cls.session = onnxruntime.InferenceSession(Path(__file__).with_name("policy.onnx"), options)

    def policy(self, observation, mask):
        [merits] = self.session.run(["merits"], {"observation": observation})
        mask[self.encoding.action("claim")] = 0  # It was not trained to claim.
        return np.where(mask, merits, -np.inf).argmax()
