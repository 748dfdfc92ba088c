"""A sound bot, slow enough that a test can strike while it plays."""

import time

from sample_bots import Greedy


class Steady(Greedy):
    def move(self, view):
        time.sleep(0.002)
        return super().move(view)
