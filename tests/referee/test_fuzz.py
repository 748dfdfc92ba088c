"""Whatever frames come, nothing is raised, and only the bot that is asked can be at fault."""

import asyncio
from contextlib import suppress

from google.protobuf.message import DecodeError
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.v1 import play_pb2
from tests.referee.still_tables import StillTables

WORDS = ["pass", "bid", "play", "give", "meld", "trump", "marriage", "AS", "9h", "♠", "250", "-1"]
moves = (
    st.none() | st.text(max_size=80) | st.lists(st.sampled_from(WORDS), max_size=3).map(" ".join)
)
ids = st.sampled_from(["turn", "turn", "turn", "table"]) | st.integers(0, 2**64 - 1)
steps = st.tuples(
    st.sampled_from(["left", "dealer", "stranger"]),
    st.lists(st.tuples(ids, moves, st.just("") | st.text(max_size=300)), max_size=3),
    st.lists(st.tuples(ids, st.binary(max_size=80)), max_size=2),
    st.just(b"") | st.binary(max_size=12),
)


async def play(game, script):
    still = StillTables()
    left, dealer, deal = await still.start(game=game, fault_limit=5)
    guests = {"left": left, "dealer": dealer, "stranger": still.connect("stranger")}
    for sender, answers, readies, noise in script:
        timed, turn = deal.timed, next(iter(still.live.turns), 0)
        known = {"turn": turn, "table": deal.table.id}
        asked = deal.table.keys[timed.lineup[timed.seat]] if turn else None
        frame = play_pb2.PlayRequest()
        for id, move, error in answers:
            legal = timed.game.legal[-1] if turn else ""
            frame.answers.add(turn=known.get(id, id), move=move or legal, error=error)
        for id, nonce in readies:
            frame.readies.add(table=known.get(id, id), nonce=nonce)
        with suppress(DecodeError):
            frame.MergeFromString(noise)
        events, faults = len(timed.game.events), sum(timed.faults)

        used = still.live.receive(guests[sender].link, frame)
        await still.settle()

        assert used == (sender == asked and any(each.turn == turn for each in frame.answers))
        assert sum(timed.faults) - faults <= used
        assert used or len(timed.game.events) == events
        assert len(still.live.turns) == (timed.game.seat is not None)
        assert deal.error is None
    assert not guests["stranger"].got("turns")
    await still.close()


@settings(max_examples=30)
@given(st.sampled_from(["standard", "two-handed"]), st.lists(steps, min_size=5, max_size=25))
def test_no_frame_breaks_a_table_or_moves_for_another_bot(game, script):
    asyncio.run(play(game, script))
