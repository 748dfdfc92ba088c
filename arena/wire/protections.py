"""What a league's settings protect its bots from, as its command and its page say it."""

from arena.v1 import leagues_pb2
from arena.wire.terms import rules_from_wire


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
