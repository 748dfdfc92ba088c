"""The sample bots, written as any entrant's would be: with the SDK and the rules alone.

Start with `random_bot`, then `greedy`, `counter` and `search`. The other modules are the parts that
they are made of, one for each concern, and are there to be borrowed.
"""

from sample_bots.counter import Counter
from sample_bots.greedy import Greedy
from sample_bots.player import Player
from sample_bots.random_bot import RandomBot
from sample_bots.search import Search

__all__ = ["Counter", "Greedy", "Player", "RandomBot", "Search"]
