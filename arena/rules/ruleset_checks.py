"""Which rulesets can be played, and why the others cannot."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

from arena.errors import InvalidInput, did_you_mean, quoted
from arena.names import check_name

if TYPE_CHECKING:
    from arena.rules.ruleset import Ruleset

# Between them these keep every score of the longest game within 32 bits.
_MOST_FOR_A_CARD = 1_000
_MOST_FOR_A_MELD = 10_000
_MOST_POINTS = 1_000_000
_RANGES = {
    "seats": (2, 4),
    "sides": (2, 4),
    "copies": (1, 4),
    "packets": (1, 40),
    "target": (1, _MOST_POINTS),
    "max_deals": (1, 1_000),
    "card_values": (0, _MOST_FOR_A_CARD),
    "meld_values": (0, _MOST_FOR_A_MELD),
}
_MOST_CARDS = 80
_MOST_BIDS = 1_000

_AUCTION_OPTIONS = (
    *("min_bid", "max_bid", "bid_step", "high_bid", "high_bid_step", "all_pass"),
    *("needs_marriage", "pass_cards", "may_concede", "min_meld", "min_trick_points"),
)


def check_ruleset(rules: Ruleset) -> None:
    """Raise `InvalidInput` with the first reason why these rules cannot be played, if any."""
    # Each check may rely on those before it.
    for check in (_values, _names, _table, _idle_options, _melds, _auction, _ending):
        for reason in check(rules):
            raise InvalidInput(reason)


def idle_options(rules: Ruleset) -> dict[str, str]:
    """The options that mean nothing in this game, each with the reason."""
    idle: dict[str, str] = {}

    def because(reason: str, *options: str) -> None:
        for option in options:
            idle.setdefault(option, f"{option} means nothing in {rules.base}, {reason}")

    if rules.has_auction:
        because("which has an auction", "target_step", "late_melds", "first_card_melds")
    else:
        because("which has no auction", *_AUCTION_OPTIONS)
    if rules.talon_size:
        because(
            "where melds are announced one by one",
            *("run_extras", "meld_needs_trick", "late_melds", "first_card_melds"),
        )
    else:
        because("which has no talon", "free_dix", "may_claim")
    if rules.sides == rules.seats:
        because("which has no partners", "pass_cards")
    if not rules.late_melds:
        because("unless late_melds is true", "first_card_melds")
    return idle


def _values(rules: Ruleset) -> Iterator[str]:
    for field in fields(rules):
        least, most = _RANGES.get(field.name, (0, _MOST_POINTS))
        yield from _value(field.name, getattr(rules, field.name), field.type, least, most)


def _value(name: str, value: Any, kind: Any, least: int, most: int) -> Iterator[str]:
    if kind is int:
        if type(value) is not int or not least <= value <= most:
            yield f"{name} must be a whole number from {least} to {most:,}, not {_shown(value)}"
    elif kind is bool:
        if type(value) is not bool:
            yield f"{name} must be true or false, not {_shown(value)}"
    elif kind is str:
        if type(value) is not str:
            yield f"{name} must be text, not {_shown(value)}"
    elif get_origin(kind) is Literal:
        if value not in (choices := get_args(kind)):
            hint = did_you_mean(value[:60].lower(), choices) if isinstance(value, str) else ""
            yield f"{name} must be {' or '.join(map(repr, choices))}, not {_shown(value)}{hint}"
    elif is_dataclass(kind):
        if type(value) is not kind:
            yield f"{name} must be a table of values, not {_shown(value)}"
        for field in fields(kind):
            part = getattr(value, field.name)
            yield from _value(f"{name}.{field.name}", part, field.type, least, most)
    else:
        if type(value) is not tuple or not value:
            yield f"{name} must be one or more whole numbers, not {_shown(value)}"
        for each in value:
            yield from _value(name, each, int, least, most)


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return f"the text {quoted(value)}"
    if isinstance(value, int | float):
        return str(value) if abs(value) < 1e18 else "a huge number"
    if isinstance(value, list | tuple):
        return "a list" if value else "an empty list"
    return "a table" if isinstance(value, dict) else f"a {type(value).__name__}"


def _names(rules: Ruleset) -> Iterator[str]:
    for name in (rules.name, rules.base):
        if check_name(name, "game's name") != name:
            yield f"a game's name cannot begin or end with a space, as {quoted(name)} does"


def _table(rules: Ruleset) -> Iterator[str]:
    if rules.sides != rules.seats and rules.sides * 2 != rules.seats:
        yield f"{rules.seats} seats cannot make {rules.sides} sides: play alone or in pairs"
    if len(rules.pack) > _MOST_CARDS:
        yield f"a pack has at most {_MOST_CARDS} cards, not {len(rules.pack)}"
    if rules.talon_size < 0:
        yield f"{len(rules.pack)} cards do not make {rules.seats} hands of {rules.hand_size}"
    if rules.talon_size and (rules.has_auction or rules.seats != 2):
        yield "all the cards must be dealt, unless two play with a turned card"
    if rules.hand_size < 2:
        yield "a hand has at least two cards"
    if rules.pass_cards > rules.hand_size:
        yield f"pass_cards is {rules.pass_cards}, but a hand has only {rules.hand_size} cards"
    if not rules.deal_points:
        yield "card_values are all 0, so there is nothing to play for"


def _idle_options(rules: Ruleset) -> Iterator[str]:
    defaults = {field.name: field.default for field in fields(rules)}
    for option, reason in idle_options(rules).items():
        if getattr(rules, option) != defaults[option]:
            yield reason


def _melds(rules: Ruleset) -> Iterator[str]:
    """A hand is scored by its biggest melds, so those must also be its best."""
    melds = rules.meld_values
    for field in fields(melds):
        values = getattr(melds, field.name)
        if isinstance(values, int):
            continue
        if len(values) not in (1, rules.copies):
            allowed = (
                "one" if rules.copies == 1 else f"one, or one for each of {rules.copies} copies"
            )
            yield f"meld_values.{field.name} has {len(values)} values, but needs {allowed}"
        for copies, value in enumerate(values, 1):
            for some in range(1, copies):
                if value < (apart := values[some - 1] + values[copies - some - 1]):
                    yield (
                        f"meld_values.{field.name} gives {value} for {copies} copies, "
                        f"which is less than the {apart} that they make apart"
                    )
    if melds.run[0] < melds.royal_marriage:
        yield (
            f"a run ({melds.run[0]}) cannot be worth less than "
            f"the royal marriage in it ({melds.royal_marriage})"
        )


def _auction(rules: Ruleset) -> Iterator[str]:
    if not rules.has_auction:
        return
    if rules.sides != 2:
        yield f"an auction is between two sides, not {rules.sides}"
    if not rules.min_bid or not rules.bid_step:
        yield "min_bid and bid_step must be above 0"
    if bool(rules.high_bid) != bool(rules.high_bid_step):
        yield "high_bid and high_bid_step go together: set both above 0, or both to 0"
    if rules.min_bid > rules.max_bid:
        yield f"min_bid ({rules.min_bid}) is above max_bid ({rules.max_bid})"
    for option in ("min_bid", "max_bid", "high_bid"):
        points = getattr(rules, option)
        if points % (step := rules.bid_step_at(points)):
            yield f"{option} ({points}) must be a multiple of {step}, the step of bids of that size"
    change = min(max(rules.high_bid or rules.max_bid, rules.min_bid), rules.max_bid)
    low = (change - rules.min_bid) // rules.bid_step
    high = (rules.max_bid - change) // rules.bid_step_at(rules.max_bid)
    if low + high > _MOST_BIDS:
        yield (
            f"max_bid is {low + high:,} steps above min_bid, and may be at most {_MOST_BIDS:,}: "
            "lower it, or raise bid_step"
        )
    if rules.min_trick_points > rules.deal_points:
        yield (
            f"min_trick_points is {rules.min_trick_points}, "
            f"but the tricks of a deal hold only {rules.deal_points}"
        )


def _ending(rules: Ruleset) -> Iterator[str]:
    if not rules.has_auction and not rules.target_step:
        yield "target_step must be above 0"
