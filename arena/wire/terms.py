"""Rulesets and conditions, whose messages have the same fields as our values."""

from functools import lru_cache

import msgspec

from arena.errors import InvalidInput
from arena.match import Conditions, Terms
from arena.rules import Ruleset
from arena.v1 import game_pb2, play_pb2, rules_pb2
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


def offer_of(terms: Terms, *, you: int = 0, attempt: int = 1) -> play_pb2.Offer:
    return play_pb2.Offer(
        match=terms.match,
        league=terms.league,
        season=terms.season,
        rules=rules_to_wire(terms.rules),
        conditions=conditions_to_wire(terms.conditions),
        games=terms.games,
        players=[player.name for player in terms.players],
        you=you,
        attempt=attempt,
    )
