"""Bots that each go wrong in one way."""

import logging
import time

from sample_bots import Greedy

slept_in, said = set(), []
logging.getLogger("arena.sdk").addFilter(lambda line: said.append(line.getMessage()) or True)


class Cheat(Greedy):
    """Once a game, at one seat, it bids in the middle of the tricks."""

    cheated = False

    def move(self, view):
        if view.seat < 2 and view.playable and not self.cheated:
            self.cheated = True
            return "bid 500"
        return super().move(view)


class Sleeper(Greedy):
    """It sleeps through its first move of a match.

    No length of sleep would be sure to, since the referee gives back the time of its own stalls.
    """

    def move(self, view):
        if self.sitting.match not in slept_in:
            slept_in.add(self.sitting.match)
            while not any(self.sitting.match in line and "fault" in line for line in said):
                time.sleep(0.02)
        return super().move(view)
