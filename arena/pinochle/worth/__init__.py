"""What the cards of a game were worth, as a share of a win and in points.

Each piece of luck is what some cards were worth, less what others would have been that were just
as likely to come. The worth depends on nothing but those cards and what went before them, so the
mean is zero whatever the bots do, and however poor the estimate. That holds only for the plain sum
over every deal dealt: nothing here may be averaged, clipped or left out by how a game went.
"""

from random import Random

import numpy as np

from arena.games.rules import GameLuck
from arena.match import Record
from arena.pinochle.worth.deals import PackLuck, PlayOut, race_of
from arena.pinochle.worth.draws import luck_of_the_draws
from arena.rules import Ruleset, cards

USUAL_DEALS = 16
"""How many fresh deals show what the cards are worth as a rule."""


def luck_of_game(record: Record, number: int, play_out: PlayOut) -> GameLuck:
    """What the cards gave each entrant's side in that game (from 1)."""
    terms, deals = record.terms, record.games[number - 1].deals
    rules = terms.rules
    assert isinstance(rules, Ruleset)
    race, luck = race_of(rules, play_out), np.zeros((2, rules.sides))
    if rules.talon_size:
        luck += luck_of_the_draws(race, deals)
    elif deals:
        # Fresh for each game, or their own luck would tilt every game the same way.
        rng = Random(f"usual {record.dealing.secret} {terms.cards_of(number)}")
        packs = [rng.sample(rules.pack, len(rules.pack)) for _ in range(USUAL_DEALS)]
        dealt, scores = PackLuck(race, play_out, packs), (0,) * rules.sides
        for earlier, deal in enumerate(deals):
            luck += dealt.luck(cards(deal.pack), scores, earlier)
            scores = tuple(map(int, deal.scores))
    shares, points = luck[:, terms.sides(number)].tolist()
    return GameLuck(
        tuple(round(each, 5) for each in shares), tuple(round(each, 1) for each in points)
    )
