"""Random full games that agree with all that one seat has seen, for bots that search.

A pack is found that fits the view, and the view's moves are then made from it. So an imagined game
is a real one: the rules have judged every move in it.
"""

from arena.rules.imagination.replay import imagine, imagine_many

__all__ = ["imagine", "imagine_many"]
