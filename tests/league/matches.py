"""Results to count and to rate."""

from hypothesis import strategies as st

from arena.league import Entrant, GameResult, Result

BOTS = "abcde"


def game(*places, scores=None, rated=True):
    return GameResult(places, scores or (0,) * len(places), deals=5 if rated else 0, rated=rated)


def walkover(*places):
    return game(*places, rated=False)


def match(bots, *games, faults=None, began=0.0, set_aside=""):
    """`bots` is such as "a b", or "a@2 b" to give a version other than "1"."""
    sides = (word.partition("@") for word in bots.split())
    entrants = tuple(Entrant(bot, version or "1") for bot, _, version in sides)
    faults = faults or (0,) * len(entrants)
    return Result("m", "main", "s", entrants, games, faults, began, began + 1, "d", set_aside)


@st.composite
def played_matches(draw, sides):
    def each(values):
        return st.tuples(*[values] * sides)

    games = [
        game(*(1 + sum(other > own for other in scores) for own in scores), scores=scores)
        for scores in draw(st.lists(each(st.sampled_from([-250, 0, 1500])), min_size=1, max_size=3))
    ]
    bots = draw(st.permutations(BOTS))[:sides]
    return match(" ".join(bots), *games, faults=draw(each(st.integers(0, 2))))


seasons = st.sampled_from([2, 3]).flatmap(lambda sides: st.lists(played_matches(sides), max_size=8))
