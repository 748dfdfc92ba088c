"""A match's rules and settings as messages, and what a league's protect its bots from."""

import json
from collections.abc import Iterable
from functools import lru_cache

import msgspec

from arena.errors import InvalidInput
from arena.games.rules import Rules, Spec
from arena.match import Conditions, Terms
from arena.rules import Ruleset
from arena.v1 import game_pb2, leagues_pb2, play_pb2, rules_pb2
from arena.wire.plain import plain


@lru_cache(maxsize=64)
def rules_to_wire(rules: Rules) -> rules_pb2.Ruleset:
    fields = msgspec.to_builtins(rules)
    if not isinstance(rules, Spec):
        return rules_pb2.Ruleset(**fields)
    common = {name: fields.pop(name) for name in ("name", "base", "seats", "sides")}
    return rules_pb2.Ruleset(**common, other=fields | {"options": json.dumps(fields["options"])})


def rules_from_wire(message: rules_pb2.Ruleset) -> Rules:
    return _read_rules(message.SerializeToString())


@lru_cache(maxsize=64)
def _read_rules(data: bytes) -> Rules:
    fields = plain(rules_pb2.Ruleset.FromString(data))
    try:
        if other := fields.pop("other", None):
            return msgspec.convert(fields | other | {"options": json.loads(other["options"])}, Spec)
        return msgspec.convert(fields, Ruleset)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"these rules cannot be played: {error}") from None


def conditions_to_wire(conditions: Conditions) -> game_pb2.Conditions:
    return game_pb2.Conditions(**msgspec.structs.asdict(conditions))


def conditions_from_wire(message: game_pb2.Conditions) -> Conditions:
    return Conditions(**plain(message))


def offer_for(
    match: str, rules: Rules, conditions: Conditions, players: Iterable[str], you: int
) -> play_pb2.Offer:
    """With no more than a seat needs to know."""
    game, clock = rules_to_wire(rules), conditions_to_wire(conditions)
    return play_pb2.Offer(match=match, rules=game, conditions=clock, players=players, you=you)


def offer_of(terms: Terms, *, you: int = 0, attempt: int = 1) -> play_pb2.Offer:
    names = (player.name for player in terms.players)
    offer = offer_for(terms.match, terms.rules, terms.conditions, names, you)
    offer.league, offer.season = terms.league, terms.season
    offer.games, offer.attempt = terms.games, attempt
    return offer


def protections(league: leagues_pb2.League) -> list[tuple[bool, str]]:
    """Each one, after whether it holds."""
    rules, sandboxed = rules_from_wire(league.rules), league.admit == leagues_pb2.ADMIT_UPLOADS
    apart = sandboxed or league.seating != leagues_pb2.SEATING_TEAM
    for_pairs = [(apart, "No bot can see its partner's cards by holding both seats.")]
    if isinstance(rules, Spec):
        hiding, mirroring = "what is", "gets the same chances as its opponents"
    else:
        hiding, mirroring = "a card that is", "is dealt the cards that its opponents were"
    return [
        *([(True, f"No seat is sent {hiding} hidden from it.")] if rules.hidden else []),
        *(for_pairs if rules.seats > rules.sides and rules.hidden else []),
        (sandboxed, "No bot has outside help, or remembers an earlier game."),
        *([(league.mirrored, f"Each bot {mirroring}.")] if rules.has_chance else []),
    ]
