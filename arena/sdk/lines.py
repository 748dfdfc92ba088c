"""A `Bot` as a program that reads lines, which is how an upload plays. It loads no gRPC."""

import json
import sys
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from random import Random
from typing import BinaryIO, cast

import msgspec

from arena.games.rules import Rules, Spec
from arena.match import Conditions
from arena.memo import memo
from arena.rules import GAMES, Game, Ruleset
from arena.sdk.bot import Bot, Sitting
from arena.sdk.failures import Failure, Repeats
from arena.sdk.loader import games_of, prepare
from arena.sdk.seat import Hand, Seat
from arena.wire.events import (
    SEPARATOR,
    cards_from_wire,
    events_from_wire,
    events_to_wire,
    game_events_from_wire,
)
from arena.wire.legal import BIDS, legal_from_text

_REHEARSED_DEALS = 4
_events = memo(events_from_wire)


def play(bot_class: type[Bot], told: Iterable[str], answers: BinaryIO) -> None:
    """Play one seat of one game, until the lines end. Failures are printed to standard error."""
    heard: defaultdict[str, list[str]] = defaultdict(list)
    events: list[str] = []
    shown: Hand
    legal: tuple[str, ...]
    seat, hand, moves, repeats = None, "", "", Repeats()

    def report(failure: Failure | None) -> None:
        if failure and (text := repeats.describe(failure)):
            print(text, file=sys.stderr)

    for line in told:
        word, _, rest = line[:-1].partition(" ")
        if word == "event":
            events.append(rest)
        elif word == "hand":
            hand = rest
        elif word == "legal":
            moves = rest
        elif word == "bids":
            moves += BIDS + rest
        elif word == "go":
            seat = seat or Seat(bot_class, _sitting(heard))
            _follow(seat, events)
            left, _, charged = rest.partition(" ")
            if seat.in_pinochle:
                shown, legal = cards_from_wire(hand), legal_from_text(moves)
            else:
                shown, legal = _view(heard), tuple(moves.split(SEPARATOR))
            move = seat.answer(shown, legal, int(left) / 1000, int(charged) / 1000)
            if isinstance(move, Failure):
                report(move)
                answers.write(f"error {move.error}\n".encode())
            elif seat.in_pinochle or move not in legal:
                answers.write(f"move {move}\n".encode())
            else:  # With the word `move` before it, it might be another of the legal moves.
                answers.write(f"{move}\n".encode())
        elif word == "end" and seat:
            _follow(seat, events)
            report(_finish(seat, heard))
        elif word == "isready":
            prepare(bot_class)
            answers.write(f"games {' '.join(games_of(bot_class))}\nready\n".encode())
        elif word == "fault":
            print(f"fault: {rest.partition(' ')[2]}", file=sys.stderr)
        else:
            heard[word].append(rest)


def rehearse() -> None:
    """Read each game's rules and some made-up deals, so that they are known from then on."""
    chance = Random(0)
    for rules in GAMES.values():
        game = Game(cast(Ruleset, _rules(*options_of(rules))))
        while not game.over and game.deals < _REHEARSED_DEALS:
            game.deal(chance.sample(rules.pack, len(rules.pack)))
            while game.legal:
                game.apply(chance.choice(game.legal[:2]))
        for event in events_to_wire(game.events).split(SEPARATOR):
            _events(event)


@lru_cache(maxsize=64)
def options_of(rules: Rules) -> tuple[str, ...]:
    """What follows the word `rule` in each of a game's lines."""
    options = msgspec.to_builtins(rules).items()
    return tuple(f"{name} {json.dumps(value, separators=(',', ':'))}" for name, value in options)


@cache
def _rules(*lines: str) -> Rules:
    fields = {name: json.loads(value) for name, value in (line.split(" ", 1) for line in lines)}
    return msgspec.convert(fields, Spec if "kind" in fields else Ruleset)


def _sitting(heard: dict[str, list[str]]) -> Sitting:
    return Sitting(
        heard["match"][0],
        int(heard["game"][0]),
        int(heard["seat"][0]),
        _rules(*heard["rule"]),
        Conditions(*map(int, heard["clock"][0].split())),
        tuple(line.partition(" ")[2] for line in heard["player"]),
        int(heard["you"][0]),
    )


def _follow(seat: Seat, events: list[str]) -> None:
    read = _events if seat.in_pinochle else game_events_from_wire
    seat.follow([event for line in events for event in read(line)])
    events.clear()


def _view(heard: dict[str, list[str]]) -> str:
    return "\n".join(heard.pop("view", ()))


def _finish(seat: Seat, heard: dict[str, list[str]]) -> Failure | None:
    places, scores = (
        list(map(json.loads, heard[word][0].split())) for word in ("places", "scores")
    )
    return seat.finish(places, scores, "".join(heard["forfeit"]), _view(heard))
