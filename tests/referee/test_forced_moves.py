"""A bot that asks not to be sent turns with one legal move."""

from itertools import count

import pytest
from msgspec.structs import replace

from arena.rules import visible
from arena.wire.events import events_from_wire
from arena.wire.play import turns_in
from tests.referee.still_tables import StillTables


def turns_of(guest):
    return [turn for frame in guest.frames for turn in turns_in(frame)]


async def played(game, *, skip_forced):
    """One deal, the same each time, in which `left` may skip and `dealer` never does."""
    still = StillTables()
    still.live.ids = count(1)
    guests = still.connect("left", skip_forced=skip_forced), still.connect("dealer")
    deal = still.deal(game)
    await still.settle()
    for guest in guests:
        guest.ready()
    while not deal.task.done():
        await still.settle()
        for guest in guests:
            if guest.got("turns"):
                guest.answer()
    deal.timed.award((), "")
    deal.table.players.announce(deal.timed)
    await still.settle()
    await still.close()
    assert deal.error is None
    return *guests, deal.timed, still.live.counts


@pytest.mark.parametrize("game", ["partnership", "double-deck", "two-handed"])
async def test_it_changes_neither_the_record_nor_anything_that_another_bot_is_sent(game):
    asked, rival, timed, counts = await played(game, skip_forced=False)
    skipping, same_rival, same_timed, same_counts = await played(game, skip_forced=True)
    assert (same_timed.record(), same_counts) == (timed.record(), counts)
    for field in ("turns", "game_ends"):
        assert same_rival.got(field) == rival.got(field)

    choices = [turn for turn in turns_of(asked) if not turn.is_forced]
    # In `two-handed` a player may always claim.
    assert (len(choices) < len(turns_of(asked))) == (game != "two-handed")
    assert [replace(turn, events="") for turn in turns_of(skipping)] == [
        replace(turn, events="") for turn in choices
    ]
    for end in skipping.got("game_ends"):
        news = [turn.events for turn in turns_of(skipping) if turn.seat == end.seat]
        told = [event for text in (*news, end.events) for event in events_from_wire(text)]
        assert told == visible(timed.game.events, end.seat)
