"""House rules for hypothesis to generate."""

from dataclasses import asdict, replace

from hypothesis import strategies as st

from arena.rules import GAMES, CardValues, MeldValues
from arena.rules.ruleset import idle_options


@st.composite
def house_rules(draw):
    base = draw(st.sampled_from(list(GAMES.values())))
    card_values = CardValues(
        **{name: draw(st.integers(name == "ace", 12)) for name in asdict(base.card_values)}
    )
    melds = {}
    for name, old in asdict(base.meld_values).items():
        single = draw(st.sampled_from([50, 150] if name == "run" else [10, 0, 50]))
        multiples = range(1, draw(st.sampled_from([base.copies, 1])) + 1)
        melds[name] = single if isinstance(old, int) else tuple(single * n * n for n in multiples)
    options = {
        "target": st.sampled_from([1000, 200, 1]),
        "max_deals": st.integers(1, 2),
        "heading": st.sampled_from(["never", "trump-lead", "always"]),
        "run_extras": st.sampled_from(["cards", "marriage"]),
        "min_bid": st.sampled_from([10, 50, 250]),
        "max_bid": st.sampled_from([250, 260, 1000]),
        "all_pass": st.sampled_from(["stick", "redeal"]),
        "pass_cards": st.integers(0, base.hand_size),
        "min_meld": st.sampled_from([0, 20]),
        "min_trick_points": st.integers(0, 4),
        "target_step": st.sampled_from([250, 1]),
        **dict.fromkeys(
            ["meld_needs_trick", "needs_marriage", "may_concede", "free_dix", "may_claim"],
            st.booleans(),
        ),
        "late_melds": st.booleans(),
        "first_card_melds": st.booleans(),
    }
    rules = replace(base, name="house", min_trick_points=0)
    rules = replace(rules, card_values=card_values, meld_values=MeldValues(**melds))
    for option, values in options.items():
        if option not in idle_options(rules):
            rules = replace(rules, **{option: draw(values)})
    return rules
