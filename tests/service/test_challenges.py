import pytest

from arena.errors import Forbidden, InvalidInput, NotFound, OverLimit, Refused
from arena.limits import limits
from arena.service.access import ORGANISER
from arena.service.play import challenges
from arena.service.rating import ratings
from arena.store import Caller, Lease
from tests.service.ladder import LEAGUE, Ladder
from tests.service.stage import submit, upload


@pytest.fixture
def ladder(store, clock):
    return Ladder(store, clock)


async def test_a_challenge_is_played_with_no_ladder_and_moves_no_rating(ladder, store):
    await ladder.open("ab", matchmaking=False)
    id = await ladder.challenge("a", "b", games=3)
    await ladder.round()
    await ladder.work()
    shown = await ladder.match(id)
    assert (shown["state"], shown["challenge"]) == ("finished", True)
    assert [game["rated"] for game in shown["games"]] == [False] * 3
    assert not (await ratings.ladder(store, LEAGUE)).rungs
    assert (await ladder.why("a"))["games_today"] == 0


@pytest.mark.parametrize(
    ("opponents", "games", "error", "cause"),
    [
        ("a", 0, InvalidInput, "against itself"),
        ("bc", 0, InvalidInput, "names 1 other bot, not 2"),
        ("b", 25, OverLimit, "at most 24 games"),
        ("c", 0, Refused, "not connected: 'c'"),
        ("z", 0, Refused, "not an entrant"),
    ],
)
async def test_a_challenge_that_cannot_be_played_is_refused(ladder, opponents, games, error, cause):
    await ladder.open("abc")
    await ladder.register("z")
    await ladder.connect("abz")
    with pytest.raises(error, match=cause):
        await ladder.challenge("a", *opponents, games=games)


async def test_a_bot_challenges_only_for_itself(ladder, store):
    await ladder.open("ab")
    caller = Caller("bot", ladder.ids["a"])
    with pytest.raises(Forbidden):
        await challenges.create(store, caller, LEAGUE, "b", ["a"], 0)
    assert (await challenges.create(store, caller, LEAGUE, "", ["b"], 0)).bots[0] == caller.bot


async def test_challenges_are_bounded_and_take_one_table_of_a_bot(ladder, store):
    await ladder.open("abcdv", tables=9, matchmaking=False)
    for name in "abc":
        await ladder.challenge(name, "v")
    with pytest.raises(OverLimit, match="one challenge at a time"):
        await ladder.challenge("a", "b")
    with pytest.raises(OverLimit, match="has 3 challenges to answer"):
        await ladder.challenge("d", "v")
    await ladder.wait(2)
    assert await ladder.leased() == ["0-1"]
    for _ in range(limits().challenges):
        await store.casual.drop(Lease(await ladder.challenge("d", "a"), 0), "a test")
    with pytest.raises(OverLimit, match="at most 50 challenges in a day"):
        await ladder.challenge("d", "a")


async def test_seasons_go_first_and_then_challenges_take_turns_with_the_ladder(ladder):
    await ladder.open("ab")
    await ladder.challenge("a", "b")
    await ladder.challenge("b", "a")
    await ladder.season("ab")
    for _ in range(4):
        await ladder.round()
    assert [result.match for result in await ladder.log()] == ["1-1", "0-1", "0-3", "0-2"]


async def test_challenges_hold_a_quarter_of_the_slots(ladder):
    await ladder.open("abcdef", connect=False, matchmaking=False)
    await ladder.connect("")
    await ladder.upload("abcdef")
    await ladder.runner(slots=8)
    for pair in ("ab", "cd", "ef"):
        await ladder.challenge(*pair)
    await ladder.wait(2)
    assert await ladder.leased() == ["0-1", "0-2"]


async def test_a_challenge_whose_bot_has_gone_is_dropped_in_the_end(ladder, clock):
    await ladder.open("ab")
    id = await ladder.challenge("a", "b")
    await ladder.connect("a")
    await ladder.wait(1)
    assert (await ladder.match(id))["state"] == "waiting"
    clock.seconds += challenges.WAIT_SECONDS
    await ladder.wait(1)
    shown = await ladder.match(id)
    assert (shown["state"], "not free together" in shown["reason"]) == ("cancelled", True)


@pytest.fixture
async def versions(ladder):
    """The hashes of the two uploads of `a`, which plays by the second."""
    await ladder.open("ab", connect=False, matchmaking=False)
    await ladder.connect("b")
    both = await ladder.upload("a", "old", language="c"), await ladder.upload("a", "new")
    await ladder.runner(slots=1, languages=["c"])
    return [each[ladder.ids["a"]] for each in both]


async def challenge_itself(ladder, version="previous", opponents=()):
    return await challenges.create(ladder.store, ORGANISER, LEAGUE, "a", opponents, 0, version)


async def test_a_bot_plays_its_earlier_upload_and_again_after_an_interruption(
    ladder, store, versions
):
    for version in ("previous", versions[0][:12].upper()):
        id = (await challenge_itself(ladder, version)).match
        await ladder.wait(1)
        [lease] = await ladder.leases()
        await ladder.begin(lease)
        await store.matches.release(lease)
        await ladder.wait(70)  # It is resumed, and its stand-in is not taken to be away.
        [assignment] = await store.runners.assigned("u1", 0)
        assert sorted(assignment.uploads.values()) == sorted(versions)
        await ladder.finish(assignment.lease)
        await ladder.work()
        old, new = (hash[:12] for hash in versions)
        players = [(each["bot"], each["version"]) for each in (await ladder.match(id))["players"]]
        assert players == [("a", new), (f"a@{old}", old)]
    assert [bot.name for bot in await store.bots.all()] == ["a", "b"]
    assert await store.uploads.current() == {ladder.ids["a"]: versions[1]}
    assert not (await ratings.ladder(store, LEAGUE)).rungs


async def test_an_earlier_upload_waits_for_a_runner_with_its_language(ladder, versions):
    await ladder.runner(slots=1, languages=[])
    await challenge_itself(ladder)
    await ladder.wait(1)
    assert await ladder.leased() == []


async def test_only_an_upload_that_can_play_is_challenged(ladder, store, versions):
    other_game = await upload(store, ladder.ids["a"], "other", games=("two-handed",))
    await store.uploads.choose(await store.uploads.get(ladder.ids["a"], versions[1]))
    others = await upload(store, ladder.ids["b"])
    untried = await submit(store, ladder.ids["a"], "untried")
    for version, opponents, error, cause in [
        (other_game.label, "", Refused, "does not play partnership"),
        (untried.label, "", Refused, "has not passed its trial"),
        (others.label, "", NotFound, "'a' has no version"),
        ("previous", "b", InvalidInput, "names no other bot beside the version, not 1"),
        ("", "a", InvalidInput, "give --version"),
    ]:
        with pytest.raises(error, match=cause):
            await challenge_itself(ladder, version, list(opponents))
