"""The built-in games."""

from collections.abc import Mapping
from dataclasses import replace
from types import MappingProxyType

from arena.errors import InvalidInput, did_you_mean, quoted
from arena.names import fold
from arena.rules.ruleset import CardValues, MeldValues, Ruleset

_MELDS = MeldValues(
    run=(150, 1500),
    royal_marriage=40,
    marriage=20,
    aces_around=(100, 1000),
    kings_around=(80, 800),
    queens_around=(60, 600),
    jacks_around=(40, 400),
    pinochle=(40, 300),
    dix=10,
)

_PARTNERSHIP = Ruleset(
    name="partnership",
    base="partnership",
    seats=4,
    sides=2,
    lowest_rank="9",
    copies=2,
    packets=(4, 4, 4),
    trump_from="auction",
    target=1500,
    heading="never",
    card_values=CardValues(ace=10, ten=10, king=10, last_trick=10),
    meld_values=_MELDS,
    run_extras="cards",
    min_bid=250,
    max_bid=4000,
    bid_step=10,
)

_STANDARD = replace(
    _PARTNERSHIP,
    name="standard",
    base="standard",
    heading="always",
    meld_needs_trick=True,
    pass_cards=4,
    run_extras="marriage",
    may_concede=True,
)

_DOUBLE_DECK = replace(
    _PARTNERSHIP,
    name="double-deck",
    base="double-deck",
    lowest_rank="J",
    copies=4,
    packets=(4, 4, 4, 4, 4),
    target=500,
    heading="always",
    card_values=CardValues(ace=1, ten=1, king=1, last_trick=2),
    meld_values=MeldValues(
        run=(15, 150, 225, 300),
        royal_marriage=4,
        marriage=2,
        aces_around=(10, 100, 150, 200),
        kings_around=(8, 80, 120, 160),
        queens_around=(6, 60, 90, 120),
        jacks_around=(4, 40, 60, 80),
        pinochle=(4, 30, 60, 90),
        dix=0,
    ),
    run_extras="marriage",
    min_bid=50,
    max_bid=1000,
    bid_step=1,
    high_bid=60,
    high_bid_step=5,
    needs_marriage=True,
    min_meld=20,
    min_trick_points=20,
)

_TWO_HANDED = Ruleset(
    name="two-handed",
    base="two-handed",
    seats=2,
    sides=2,
    lowest_rank="9",
    copies=2,
    packets=(4, 4, 4),
    trump_from="turned-card",
    target=1000,
    target_step=250,
    heading="never",
    card_values=CardValues(ace=11, ten=10, king=4, queen=3, jack=2, last_trick=10),
    meld_values=replace(_MELDS, run=(150,)),
    may_claim=True,
)

_SINGLE_PACK = replace(
    _TWO_HANDED,
    name="single-pack",
    base="single-pack",
    lowest_rank="7",
    copies=1,
    packets=(3, 2, 3),
    target=500,
    meld_values=replace(
        _TWO_HANDED.meld_values,
        aces_around=(100,),
        kings_around=(80,),
        queens_around=(60,),
        jacks_around=(40,),
        pinochle=(40,),
    ),
)

_THREE_HANDED = replace(
    _TWO_HANDED,
    name="three-handed",
    base="three-handed",
    seats=3,
    sides=3,
    packets=(4, 4, 4, 4),
    heading="always",
    meld_needs_trick=True,
    may_claim=False,
)

_FOUR_HANDED = replace(
    _THREE_HANDED,
    name="four-handed",
    base="four-handed",
    seats=4,
    sides=2,
    packets=(4, 4, 4),
    late_melds=True,
)

GAMES: Mapping[str, Ruleset] = MappingProxyType(
    {
        rules.name: rules
        for rules in (
            _PARTNERSHIP,
            _STANDARD,
            _DOUBLE_DECK,
            _TWO_HANDED,
            _SINGLE_PACK,
            _THREE_HANDED,
            _FOUR_HANDED,
        )
    }
)
"""The built-in games by name. The first is the default."""


def game_named(name: str) -> Ruleset:
    """A built-in game, by its name in any case."""
    if rules := GAMES.get(fold(name)):
        return rules
    hint = did_you_mean(fold(name[:60]), GAMES) or f"; the games are {', '.join(GAMES)}"
    raise InvalidInput(f"there is no game named {quoted(name)}{hint}")
