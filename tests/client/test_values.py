from math import inf, nan

import pytest

from arena.client import Client
from arena.errors import InvalidInput
from arena.wire.arguments import milliseconds, texts
from arena.wire.endpoint import Endpoint

BAD_BYTES = "caf\udce9"


@pytest.fixture
def client():
    """It has no address, so whatever it does not refuse by itself is `Unavailable`."""
    return Client(Endpoint(()))


@pytest.mark.parametrize(
    "call",
    [
        lambda client: client.register(BAD_BYTES),
        lambda client: client.register("ada", games=[BAD_BYTES]),
        lambda client: client.create_league(BAD_BYTES, "standard"),
        lambda client: client.create_league("club", BAD_BYTES),
        lambda client: client.league(BAD_BYTES),
        lambda client: client.update_league(BAD_BYTES),
        lambda client: client.join_league("club", [BAD_BYTES]),
        lambda client: client.leave_league(BAD_BYTES),
        lambda client: client.ladder(BAD_BYTES),
        lambda client: client.create_season(BAD_BYTES),
        lambda client: client.create_season("spring", [BAD_BYTES]),
        lambda client: client.create_season("spring", league=BAD_BYTES),
        lambda client: client.season(BAD_BYTES),
        lambda client: client.match(BAD_BYTES),
        lambda client: list(client.matches(BAD_BYTES)),
        lambda client: client.record(BAD_BYTES),
    ],
)
def test_text_from_undecodable_bytes_is_refused(client, call):
    with pytest.raises(InvalidInput, match="not valid UTF-8"):
        call(client)


@pytest.mark.parametrize(
    ("value", "flaw"),
    [
        (-1, "cannot be negative"),
        (-inf, "cannot be negative"),
        (2**32, "is far too large"),
        pytest.param(10**5000, "is far too large", id="beyond-floats"),
        (inf, "is far too large"),
        (nan, "must be a .*, not nan"),
    ],
)
def test_a_number_that_no_request_can_carry_is_refused(client, value, flaw):
    for option in ("games", "cycles", "allowance"):
        with pytest.raises(InvalidInput, match=f"{option} {flaw}"):
            client.create_season("spring", **{option: value})
    for option in ("move_time", "bank", "fault_limit", "absence"):
        with pytest.raises(InvalidInput, match=flaw):
            client.update_league("club", **{option: value})
    with pytest.raises(InvalidInput, match=flaw):
        client.status(fixtures=value)


def test_a_count_must_be_whole(client):
    with pytest.raises(InvalidInput, match=r"must be a whole number, not 1\.5"):
        client.create_season("spring", games=1.5)


def test_entry_is_open_or_closed(client):
    with pytest.raises(InvalidInput, match="open or closed, not 'ajar'"):
        client.update_league("club", entry="ajar")


def test_seconds_are_rounded_to_the_nearest_millisecond():
    assert [milliseconds(each, "time") for each in (0, 1.001, 0.25, None)] == [0, 1001, 250, None]


def test_a_lone_string_is_one_name():
    assert texts("ada") == ["ada"]
