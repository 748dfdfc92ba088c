"""Bots that each go wrong in one way."""

import time

from sample_bots import Greedy

slept_in = set()


class Cheat(Greedy):
    """Once a game, at one seat, it bids in the middle of the tricks."""

    cheated = False

    def move(self, view):
        if view.seat < 2 and view.playable and not self.cheated:
            self.cheated = True
            return "bid 500"
        return super().move(view)


class Sleeper(Greedy):
    """It sleeps through its first move of a match."""

    def move(self, view):
        if self.sitting.match not in slept_in:
            slept_in.add(self.sitting.match)
            time.sleep(view.time_left + 0.3)
        return super().move(view)
