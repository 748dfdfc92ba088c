import asyncio
from collections import Counter

import pytest

from arena.errors import InvalidInput, Refused
from arena.league.formats import Divisions, Groups, Knockout, Swiss
from arena.service import bots
from arena.service.season import rulings, scheduling
from arena.service.tasks import Task, perform
from arena.service.viewing import matches
from arena.store import Owner
from tests.service.stage import create_season


def places(season):
    return [line["bot"] for line in season["standings"]]


async def finish_round(stage):
    for lease in await stage.leases():
        await stage.finish(lease)


async def test_a_round_is_written_once_by_the_task_that_follows_its_last_result(stage, store):
    await stage.season("abcd", games=1, format=Swiss(3))
    await stage.connect("abcd")
    await stage.work(Task.PLACE)
    first, second = await stage.leases()
    await stage.finish(first)
    await stage.work(Task.RATE)
    assert await stage.leases() == [second]
    await stage.finish(second)
    await stage.work(Task.RATE)
    assert await stage.leased() == ["1-3", "1-4"]
    await finish_round(stage)
    await asyncio.gather(*(scheduling.write_fixtures(store) for _ in range(5)))
    await stage.finish_all()
    listed = (await matches.list_some(store, "spring")).matches
    assert Counter(match.round for match in listed) == {1: 2, 2: 2, 3: 2}
    assert (await stage.show())["state"] == "finished"


async def test_groups_lead_to_a_play_off_whose_winner_is_first(stage):
    await stage.season("abcdef", games=1, format=Groups(groups=2, advance=1))
    await stage.connect("abcdef")
    await stage.finish_all()
    season = await stage.show()
    groups, play_off = season["stages"]
    [final] = play_off["bracket"][-1]["ties"]
    winners = {group["lines"][0]["bot"] for group in groups["groups"]}
    assert {side["bot"] for side in final["sides"]} == winners
    assert (season["state"], places(season)[0]) == ("finished", final["winner"])
    assert season["played"] == season["fixtures"] == 6 + len(final["matches"])


async def test_a_void_changes_no_tie_of_a_knockout_that_has_been_drawn_from_it(stage, store):
    await stage.season("abcd", games=1, format=Knockout(extra_matches=0))
    await stage.connect("abcd")
    await stage.work()
    await finish_round(stage)
    await stage.work()
    finalists = (await matches.show(store, "1-3")).players
    await rulings.void(store, "1-1", "a power cut")
    await rulings.replay(store, "1-2", "a flood")
    await stage.finish_all()
    season = await stage.show()
    assert (season["state"], season["fixtures"]) == ("finished", 3)
    assert set(places(season)[:2]) == {player.bot for player in finalists}


async def test_a_void_final_is_level_and_so_is_played_again(stage, store):
    await stage.season("ab", games=1, format=Knockout(extra_matches=10))
    await stage.connect("ab")
    await stage.finish_all()
    decisive = (await stage.log())[-1].match
    await rulings.void(store, decisive, "a power cut")
    await stage.work()
    assert ((await stage.show())["state"], len(await stage.leases())) == ("playing", 1)


async def test_divisions_follow_a_finished_season_with_its_promotions(stage):
    await stage.season("abcd", games=1, format=Divisions(2))
    with pytest.raises(Refused, match="has not finished"):
        await stage.season("", "summer", follows="spring")
    await stage.connect("abcd")
    await stage.finish_all()
    top, relegated, promoted, bottom = places(await stage.show())
    await create_season(stage.store, "summer", follows="spring")  # It need not name their league.
    divisions = (await stage.show("summer"))["stages"][0]["groups"]
    assert [{line["bot"] for line in each["lines"]} for each in divisions] == [
        {top, promoted},
        {relegated, bottom},
    ]


async def test_challengers_make_a_gauntlet(stage):
    await stage.season("abcd", challengers=["c"])
    season = await stage.show()
    assert (season["fixtures"], places(season)[0]) == (3, "c")


async def test_seeds_by_rating_put_the_unrated_last(stage, store):
    await stage.season("bc", games=1)
    await stage.connect("bc")
    await stage.finish_all()
    order = [stage.ids[name] for name in places(await stage.show())]
    await stage.season("abc", "summer", seeding="rating")
    assert (await store.seasons.named("summer")).bots == (*order, stage.ids["a"])


async def test_the_house_takes_a_table_is_not_ranked_and_is_waited_for(stage, store):
    await stage.register(["counter"])
    await stage.season("abcd", games=1, seating="house", allowance=1)
    await stage.connect("abcd")
    await stage.wait(4)
    assert (await stage.log(), (await stage.show())["absent"]) == ([], ["counter"])
    await stage.connect([*"abcd", "counter"])
    await stage.work()
    assert await stage.leased() == ["1-1"]
    await stage.finish_all()
    season, match = await stage.show(), await matches.show(store, "1-1")
    assert (season["state"], sorted(places(season))) == ("finished", [*"abcd"])
    assert (len(match.players), match.house, season["remote_pairs"]) == (2, "counter", False)
    with pytest.raises(InvalidInput, match="cannot be an entrant"):
        await stage.season(["a", "counter"], "summer", seating="house")


async def test_mixed_seating_has_four_bots_of_different_owners(stage, store):
    await stage.season("abcd", seating="mixed")
    await stage.connect("abcd")
    await stage.finish_all()
    season = await stage.show()
    assert (season["state"], season["games"]) == ("finished", 3)
    assert {len(result.entrants) for result in await stage.log()} == {4}
    await store.owners.add(Owner(await store.owners.new_id("Ada"), "Ada"), "her token")
    for name in "xy":
        await bots.register(store, name, owner="1")
        stage.ids[name] = (await store.bots.named(name)).id
    with pytest.raises(Refused, match="'x' and 'y' have the same owner"):
        await stage.season("abxy", "summer", seating="mixed")


@pytest.mark.long
async def test_a_season_of_200_bots_plays_before_most_of_it_is_written(stage, store):
    names = [f"bot {number}" for number in range(200)]
    await stage.register(names)
    await stage.connect(names)
    await create_season(store, "spring")
    await perform(store, Task.SCHEDULE, lambda _: None)
    assert (len(await stage.leases()), await store.queue.depth()) == (100, 900)
