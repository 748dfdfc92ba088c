import pytest

from arena.errors import InvalidInput, NotFound, Refused
from arena.league_settings import SETTINGS
from arena.rules import GAMES
from arena.service import bots, leagues
from arena.v1.leagues_pb2 import SEATING_HOUSE, SEATING_MIXED, SEATING_TEAM, LeagueSettings
from arena.wire.terms import protections


@pytest.fixture
async def change(store):
    for name in ("counter", "greedy", "ada"):
        await bots.register(store, name)
    return lambda **settings: leagues.update(store, "main", LeagueSettings(**settings))


def test_the_table_has_a_row_for_each_field_of_the_protocol():
    assert {row.field for row in SETTINGS.values()} == set(LeagueSettings.DESCRIPTOR.fields_by_name)


async def test_a_setting_that_is_left_out_stays_as_it_is(change):
    before = await change(luck=True, private=True, anchor="ada", daily_games=7, matchmaking=False)
    after = await change(same_owner=True)
    assert (after.luck, after.private, after.anchor, after.daily_games) == (True, True, "ada", 7)
    before.same_owner = True
    assert after == before
    assert (await change(anchor="")).anchor == ""


async def test_the_house_is_counter_until_another_sample_is_named(change):
    assert (await change(seating=SEATING_HOUSE)).house == "counter"
    assert (await change(house="greedy")).house == "greedy"
    assert (await change(seating=SEATING_HOUSE)).house == "greedy"
    assert (await change(seating=SEATING_TEAM)).house == ""


@pytest.mark.parametrize(
    ("settings", "error", "cause"),
    [
        ({"seating": SEATING_HOUSE, "house": "ada"}, Refused, "sample bots"),
        ({"house": "greedy"}, InvalidInput, "needs house seating"),
        ({"seating": 9}, InvalidInput, "no seating number 9"),
        ({"anchor": "adda"}, NotFound, "did you mean"),
        ({"daily_games": 0}, InvalidInput, "--no-matchmaking"),
    ],
)
async def test_a_bad_setting_is_refused_and_changes_nothing(store, change, settings, error, cause):
    before = await leagues.show(store, "main")
    with pytest.raises(error, match=cause):
        await change(luck=True, **settings)
    assert await leagues.show(store, "main") == before


async def test_only_a_game_of_pairs_has_a_seating(store):
    with pytest.raises(InvalidInput, match="nobody has a partner"):
        await leagues.create(
            store, "duel", GAMES["two-handed"], LeagueSettings(seating="SEATING_MIXED")
        )


async def test_partners_are_kept_apart_by_any_seating_but_team(change):
    def apart(league):
        return next(holds for holds, what in protections(league) if "both seats" in what)

    assert not apart(await change(seating=SEATING_TEAM))
    assert apart(await change(seating=SEATING_MIXED))
