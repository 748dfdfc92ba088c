"""A game's rules in sentences, written from its data."""

from collections.abc import Iterator
from dataclasses import asdict

from arena.rules.ruleset import Ruleset

_HEADING = {
    "never": "Nobody has to beat a card.",
    "trump-lead": "On a trump lead, beat the best trump if you can.",
    "always": "Among the cards so allowed, play one that takes the lead if you can.",
}


def describe(rules: Ruleset) -> dict[str, str]:
    """A paragraph under each of a few titles, in the order of play."""
    sections = {
        "Deal": _deal(rules),
        "Trump": _auction(rules) if rules.has_auction else _turned_card(rules),
        "Melds": _announced_melds(rules) if rules.talon_size else _shown_melds(rules),
        "Tricks": _tricks(rules),
        "Scoring": _scoring(rules),
        "Winning": _winning(rules),
    }
    return {title: " ".join(sentences) for title, sentences in sections.items()}


def players(rules: Ruleset) -> str:
    return f"{rules.seats} alone" if rules.sides == rules.seats else f"{rules.sides} pairs"


def meld_values(rules: Ruleset) -> dict[str, tuple[int, ...]]:
    """What each meld that is played scores for one copy, two, and so on up to the pack's."""
    table = {}
    for name, value in asdict(rules.meld_values).items():
        values = (value,) if isinstance(value, int) else value
        if len(values) < rules.copies:
            values = tuple(values[0] * copies for copies in range(1, rules.copies + 1))
        if any(values):
            table[name.replace("_", " ")] = values
    return table


def _deal(rules: Ruleset) -> Iterator[str]:
    ranks = " ".join(dict.fromkeys(card.rank.letter for card in rules.pack))
    alone = rules.sides == rules.seats
    yield f"There are {rules.seats} players{'' if alone else ', in pairs that sit opposite'}."
    yield f"The pack has {len(rules.pack)} cards: {rules.copies} of each of {ranks} in every suit."
    yield f"Each player is dealt {rules.hand_size} ({', '.join(map(str, rules.packets))})."


def _auction(rules: Ruleset) -> Iterator[str]:
    steps = f"in steps of {rules.bid_step}"
    if rules.high_bid:
        steps += f" up to {rules.high_bid} and of {rules.high_bid_step} above it"
    yield f"Bidding starts at the dealer's left, from {rules.min_bid} to {rules.max_bid}, {steps}."
    yield "A pass is final."
    if rules.all_pass == "stick":
        yield f"If the others all pass, the dealer takes it at {rules.min_bid}."
    else:
        yield "If all pass, the deal scores nothing."
    if rules.needs_marriage:
        yield "The bidder names as trump a suit in which they hold a marriage."
        yield "With none they forfeit, and nobody scores meld."
    else:
        yield "The bidder names any suit as trump."
    if rules.pass_cards:
        cards = "a card" if rules.pass_cards == 1 else f"{rules.pass_cards} cards"
        yield f"The partner then passes {cards} face down, and the bidder passes as many back."


def _turned_card(rules: Ruleset) -> Iterator[str]:
    if rules.talon_size:
        yield f"The next card is turned for trump, the last of a talon of {rules.talon_size}."
    else:
        yield "The dealer's last card is turned for trump."
    yield f"If it is the dix, the dealer scores {rules.meld_values.dix}."
    if not rules.talon_size:
        yield "If not, the others may in turn exchange a dix for it, until one does."
        yield "A dix scores once, for the player to whom it was dealt."


def _announced_melds(rules: Ruleset) -> Iterator[str]:
    yield "While the talon lasts, a trick's winner may announce one meld, and then both draw."
    yield "A meld needs a card that has not been melded."
    yield "A melded card may serve again in another class, or in a higher meld of its own."
    yield "Whoever announces the dix may exchange it for the turned card in the same move."
    if rules.free_dix:
        yield "A meld may still be announced after a dix."


def _shown_melds(rules: Ruleset) -> Iterator[str]:
    when = "after its player's first card" if rules.late_melds else "before the first lead"
    yield f"The referee shows each hand's best meld {when}."
    if rules.late_melds and not rules.first_card_melds:
        yield "That card is no part of the meld, unless it is a dix."
    extra = rules.meld_values.royal_marriage
    if rules.run_extras == "cards":
        yield f"A spare king and queen of trump each add {extra} to a run."
    else:
        yield f"Only a spare royal marriage adds to a run: {extra}."
    if rules.min_meld:
        yield f"A side's meld counts only if it is at least {rules.min_meld}."
    if rules.has_auction:
        short = f"is more than {rules.deal_points} short of the bid"
        too_small = ", or does not count" if rules.min_meld else ""
        yield f"Bidders forfeit if their meld {short}{too_small}."
    if rules.may_concede:
        yield "The bidder may also concede before the first lead, which scores as a forfeit."


def _tricks(rules: Ruleset) -> Iterator[str]:
    yield f"The {'bidder' if rules.has_auction else 'player left of the dealer'} leads."
    if rules.talon_size:
        yield "While the talon lasts, play any card. After that, follow suit, or else play a trump."
    else:
        yield "Follow suit; if you cannot, play a trump; if you cannot, play any card."
    yield _HEADING[rules.heading]
    yield "Of two identical cards, the first played wins."


def _scoring(rules: Ruleset) -> Iterator[str]:
    yield f"The tricks of a deal hold {rules.deal_points} points."
    if rules.meld_needs_trick:
        yield "A side that takes no trick in a played deal loses its meld."
    if rules.min_trick_points:
        yield f"A side that takes under {rules.min_trick_points} in a played deal scores nothing."
    if rules.has_auction:
        yield "Bidders score their meld and tricks if those reach the bid, or else lose the bid."
        yield "Defenders score theirs, and keep their meld on a forfeit."
    else:
        yield "Each side scores its melds and the cards that it takes."


def _winning(rules: Ruleset) -> Iterator[str]:
    yield f"The side that has {rules.target} at the end of a deal wins."
    if rules.has_auction:
        yield "If both have it, that deal's bidders win."
    else:
        yield f"If more than one has it, the target rises by {rules.target_step} at a time."
    if rules.may_claim:
        yield "A player may claim the game on their turn: they win if they have it, or else lose."
    yield f"A game that nobody has won by deal {rules.max_deals} is placed by score."
