"""For learning: views and moves as numbers, a PettingZoo environment, and a bot for a policy.

Only `env` needs PettingZoo. The rest needs numpy alone, so that a trained bot runs where it is
uploaded.
"""

from arena.local.learn.extra import needing_the_extra

with needing_the_extra():
    from arena.local.learn.encoding import Encoding, Mask
    from arena.local.learn.making import env
    from arena.local.learn.observing import Observation
    from arena.local.learn.policy import PolicyBot

__all__ = ["Encoding", "Mask", "Observation", "PolicyBot", "env"]
