"""Finished matches as JSON Lines to learn from: one line a decision, and the way back to a view."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import msgspec

from arena.errors import InvalidInput
from arena.files.saving import FileKind
from arena.games import Event as GameEvent
from arena.games import GameView, Spec
from arena.match import Decision, Record, decisions
from arena.match.label import Label
from arena.rules import GAMES, Card, Event, EventKind, Move, Ruleset, Suit, View

__all__ = ["export_lines", "view_of"]

LABEL = Label("pinochle-arena decision", 2)
"""Every line has it, since lines get shuffled and files joined. Pinochle's are format 1."""
EXPORT = FileKind("an export", rb'\{"kind":"%s"' % LABEL.kind.encode())

_encode = msgspec.json.Encoder().encode


def export_lines(record: Record) -> Iterator[bytes]:
    """A line of UTF-8, with its end, for each turn of a verified record."""
    rules = record.terms.rules
    whole = None if rules == GAMES.get(rules.name) else msgspec.to_builtins(rules)
    has_deals = rules.has_deals
    for game in range(1, len(record.games) + 1):
        for decision in decisions(record, game):
            view = decision.view
            player = record.terms.players[record.games[game - 1].lineup[view.seat]]
            line = {
                "kind": LABEL.kind,
                "format": 1 if has_deals else LABEL.format,
                "match": record.terms.match,
                "game": game,
                **({"deal": view.deal_number} if has_deals else {}),
                "turn": decision.turn,
                "bot": player.name,
                "version": player.version,
                "rules": rules.name,
                "house_rules" if has_deals else "spec": whole,
                "view": plain_view(view),
                "move": decision.move or None,
                "fault": decision.fault and decision.fault.kind,
                "outcome": _outcome(record, game, decision),
            }
            yield _encode(line) + b"\n"


def plain_view(view: View | GameView) -> dict[str, Any]:
    """A view in JSON's types, without its rules and its clock."""
    position: dict[str, Any]
    if isinstance(view, GameView):
        position = {"text": view.text}
    else:
        position = {"phase": str(view.phase), "hand": list(map(str, view.hand))}
    return {
        "seat": view.seat,
        "side": view.rules.side_of(view.seat),
        **position,
        "legal": list(map(str, view.legal)),
        "events": list(map(plain_event, view.events)),
        "news": list(map(plain_event, view.news)),
    }


@lru_cache(8192)  # Each event stands in every later line of its deal.
def plain_event(event: Event | GameEvent) -> dict[str, Any]:
    """An event in JSON's types, without its empty fields. It is shared: do not change it."""
    fields = event._asdict()
    if isinstance(event, Event):
        fields |= {"kind": event.kind.name.lower(), "cards": tuple(map(str, event.cards))}
    return {name: value for name, value in fields.items() if value or name == "seat"}


def view_of(line: str | bytes | Mapping[str, Any]) -> View | Any:
    """The view in an exported line, which may have been parsed already. It has no time limit.

    In a game other than Pinochle it is a `GameView`.
    """
    try:
        fields = msgspec.json.decode(line) if isinstance(line, str | bytes) else line
        Label(fields["kind"], fields["format"]).check(LABEL, "a line of an export")
        if spec := fields.get("spec"):
            return _game_view(msgspec.convert(spec, Spec), fields["view"])
        view, house_rules = fields["view"], fields["house_rules"]
        return View(
            msgspec.convert(house_rules, Ruleset) if house_rules else GAMES[fields["rules"]],
            view["seat"],
            tuple(map(Card, view["hand"])),
            tuple(map(Move, view["legal"])),
            tuple(map(_event, view["events"])),
            tuple(map(_event, view["news"])),
        )
    except InvalidInput:
        raise
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InvalidInput(f"it is not a line of an export: {error!r:.200}") from None


def _game_view(spec: Spec, view: Mapping[str, Any]) -> GameView:
    events, news = (
        tuple(GameEvent(e["seat"], e["text"], tuple(e.get("seen_by") or ())) for e in view[name])
        for name in ("events", "news")
    )
    return GameView(spec, view["seat"], view["text"], tuple(view["legal"]), events, news)


def _event(fields: Mapping[str, Any]) -> Event:
    # A data frame gives back a field that was left out as None.
    return Event(
        EventKind[fields["kind"].upper()],
        fields["seat"],
        tuple(map(Card, fields.get("cards") or ())),
        fields.get("points") or 0,
        Suit(fields["suit"]) if fields.get("suit") else None,
        fields.get("meld") or "",
        fields.get("number") or 0,
        tuple(fields.get("scores") or ()),
        tuple(fields.get("seen_by") or ()),
    )


def _outcome(record: Record, number: int, decision: Decision) -> dict[str, Any]:
    game, view = record.games[number - 1], decision.view
    places, scores = record.by_side(number)
    outcome = {"scores": scores, "places": places, "forfeit": bool(game.forfeit)}
    if isinstance(view, GameView):
        return outcome
    after = game.deals[view.deal_number - 1].scores
    points = [now - before for now, before in zip(after, view.scores, strict=True)]
    return {"deal_points": points, **outcome}
