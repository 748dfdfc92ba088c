import re
from pathlib import Path

import pytest

from arena.errors import InvalidInput
from arena.v1 import play_pb2
from arena.wire.play import bots_frame, replies_in

ROOT = Path(__file__).parents[2]


def test_a_bots_frame_has_a_new_nonce_for_each_table_and_every_part_of_an_answer():
    frame = bots_frame([4, 5], [(1, "pass", "", 0.0), (2, "", "it failed", 0.5)], True, None)
    assert [ready.table for ready in frame.readies] == [4, 5]
    assert len({ready.nonce for ready in frame.readies}) == 2
    assert list(frame.answers) == [
        play_pb2.Answer(turn=1, move="pass"),
        play_pb2.Answer(turn=2, error="it failed", time_taken=0.5),
    ]
    assert frame.leaving
    assert not frame.HasField("hello")


def test_no_other_package_builds_a_message_of_play():
    building = re.compile(r"\b(play_pb2\.[A-Z]\w*|PlayRequest|PlayResponse)\(")
    files = [
        file for part in ("arena", "referee", "workers") for file in (ROOT / part).rglob("*.py")
    ]
    builders = {file.parent for file in files if building.search(file.read_text("utf-8"))}
    assert builders - {ROOT / "arena/v1"} == {ROOT / "arena/wire"}


@pytest.mark.parametrize("last", [(9, "pass", "", 0.0), (9, "", "failed", 0.0), (9, "a", "", 0.5)])
def test_answers_go_in_columns_unless_that_would_lose_something(last):
    replies = [*((turn, f"bid {turn}", "", 0.0) for turn in range(9)), last]
    frame = bots_frame((), replies, False, columns=True)
    assert list(replies_in(frame)) == replies
    assert frame.HasField("answer_columns") == (last[1] == "pass")


def test_columns_of_unequal_length_are_refused():
    frame = play_pb2.PlayRequest(answer_columns={"turns": [1, 2], "moves": ["pass"]})
    with pytest.raises(InvalidInput, match="2 turns, but 1 moves"):
        replies_in(frame)
