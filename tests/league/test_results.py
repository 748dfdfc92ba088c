import msgspec
import pytest

from arena.errors import InvalidInput
from arena.league import Result
from tests.league.matches import game, match

STORED = (
    b'{"kind":"result","match":"m","league":"main","season":"s",'
    b'"entrants":[{"bot":"a","version":"1"},{"bot":"b","version":"2"}],'
    b'"games":[{"places":[2,1],"scores":[-250,1510],"deals":5,"rated":true}],'
    b'"faults":[1,0],"began":7.0,"ended":8.0,"digest":"d"}'
)


def test_the_stored_form_of_a_result_never_changes():
    result = match("a b@2", game(2, 1, scores=(-250, 1510)), faults=(1, 0), began=7.0)
    assert msgspec.json.encode(result) == STORED
    assert msgspec.json.decode(STORED, type=Result) == result


def test_another_kind_of_entry_is_not_taken_for_a_result():
    with pytest.raises(msgspec.ValidationError, match="kind"):
        msgspec.json.decode(STORED.replace(b'"result"', b'"other"'), type=Result)


@pytest.mark.parametrize(
    ("bots", "games", "options", "cause"),
    [
        ("a", [], {}, "2 to 16 entrants"),
        ("a b", [], {"faults": (0,)}, "count of faults"),
        ("a b", [game(1, 2, 3)], {}, "a place and a score"),
        ("a b", [game(1, 2, scores=(5,))], {}, "a place and a score"),
        ("a b", [game(0, 1)], {}, "places run from 1 to 2"),
        ("a b", [game(1, 3)], {}, "places run from 1 to 2"),
        ("a b", [game(1, 2)], {"set_aside": "it crashed"}, "has no games"),
    ],
)
def test_a_result_that_could_not_be_counted_cannot_be_made(bots, games, options, cause):
    with pytest.raises(InvalidInput, match=cause):
        match(bots, *games, **options)
