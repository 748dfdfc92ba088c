"""A match's rules and settings as messages, and what a league's protect its bots from."""

from collections.abc import Iterable
from functools import lru_cache

import msgspec

from arena.errors import InvalidInput
from arena.match import Conditions, Terms
from arena.rules import Ruleset
from arena.v1 import game_pb2, leagues_pb2, play_pb2, rules_pb2
from arena.wire.plain import plain


@lru_cache(maxsize=64)
def rules_to_wire(rules: Ruleset) -> rules_pb2.Ruleset:
    return rules_pb2.Ruleset(**msgspec.to_builtins(rules))


def rules_from_wire(message: rules_pb2.Ruleset) -> Ruleset:
    return _read_rules(message.SerializeToString())


@lru_cache(maxsize=64)
def _read_rules(data: bytes) -> Ruleset:
    try:
        return msgspec.convert(plain(rules_pb2.Ruleset.FromString(data)), Ruleset)
    except msgspec.ValidationError as error:
        raise InvalidInput(f"these rules cannot be played: {error}") from None


def conditions_to_wire(conditions: Conditions) -> game_pb2.Conditions:
    return game_pb2.Conditions(**msgspec.structs.asdict(conditions))


def conditions_from_wire(message: game_pb2.Conditions) -> Conditions:
    return Conditions(**plain(message))


def offer_for(
    match: str, rules: Ruleset, conditions: Conditions, players: Iterable[str], you: int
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
    return [
        (True, "No seat is sent a card that is hidden from it."),
        *(for_pairs if rules.seats > rules.sides else []),
        (sandboxed, "No bot has outside help, or remembers an earlier game."),
        (league.mirrored, "Each bot is dealt the cards that its opponents were."),
    ]
