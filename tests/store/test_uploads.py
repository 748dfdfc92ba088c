import asyncio
from hashlib import sha256

import pytest
from msgspec.structs import replace

from arena.errors import Unavailable
from arena.files.uploads.archive import Packed
from arena.limits import limits
from arena.rules import GAMES
from arena.store import Store
from arena.store.database import Database, connect
from arena.store.upload_values import Fingerprint, fingerprint_key
from tests.end_to_end.relay import Relay


class Trials:
    """Submits uploads, each known by a word, and plays the runners' part."""

    def __init__(self, store, bot):
        self.store, self.uploads, self.bot = store, store.uploads, bot

    async def beat(self, runner="r1", slots=2):
        await self.store.runners.beat(runner, runner, slots, {}, "")

    async def submit(self, word):
        packed = Packed(sha256(word.encode()).hexdigest(), word, "", 10, 1)
        return await self.uploads.add(self.bot, packed, await self.store.now())

    async def claim(self, runner="r1"):
        return await self.store.trials.claim(runner)

    async def finish(self, upload, failure="", runner="r1", output="", games=()):
        await self.store.trials.finish(runner, upload, failure=failure, output=output, games=games)
        return await self.uploads.get(self.bot, upload.label)

    async def tried(self, word, failure="", **verdict):
        await self.submit(word)
        return await self.finish(await self.claim(), failure, **verdict)

    async def current(self):
        hash = (await self.uploads.current()).get(self.bot)
        return hash and (await self.uploads.get(self.bot, hash)).entry

    async def taken(self):
        return sum(runner.taken for runner in await self.store.runners.live())


@pytest.fixture
async def trials(store, stage):
    await stage.register("a")
    trials = Trials(store, stage.ids["a"])
    await trials.beat()
    return trials


async def test_an_upload_plays_only_once_it_has_passed_and_a_failure_changes_nothing(trials, store):
    await trials.submit("one")
    assert (await store.trials.waiting(), await trials.current()) == (1, None)
    one = await trials.finish(await trials.claim(), games=["standard"])
    two = await trials.tried("two", "it broke", output="Traceback \udc80")
    assert (two.state, two.failure, two.output) == ("failed", "it broke", "Traceback ?")
    bot = await store.bots.get(trials.bot)
    assert (await trials.current(), bot.version, bot.games) == ("one", one.label, ("standard",))
    assert (await store.trials.waiting(), await trials.taken()) == (0, 0)
    await trials.tried("three")
    assert (await store.bots.get(trials.bot)).games == ()


async def test_trials_go_oldest_first_to_free_slots_and_the_last_submitted_wins(trials):
    for word in ("one", "two", "three"):
        await trials.submit(word)
    assert await trials.claim("unknown") is None
    one, two, none = [await trials.claim() for _ in range(3)]
    assert (one.entry, two.entry, none, await trials.taken()) == ("one", "two", None, 2)
    assert await trials.store.trials.count_of(trials.bot) == 3
    await trials.finish(two)
    assert (await trials.finish(one)).state == "passed"
    assert await trials.current() == "two"


async def test_the_same_content_again_is_the_same_version_and_keeps_its_receipt(trials, clock):
    first = await trials.tried("one")
    await trials.tried("two")
    await trials.tried("bad", "it broke")
    clock.seconds += 1.25
    again = await trials.submit("one")
    assert (again.received, again.submitted) == (first.received, first.received + 1.25)
    assert (await trials.current(), await trials.claim()) == ("one", None)
    retried = [await trials.submit("bad") for _ in range(2)]
    assert [(each.state, each.failure) for each in retried] == [("waiting", "")] * 2
    assert await trials.store.trials.waiting() == 1
    versions = await trials.uploads.versions(trials.bot)
    assert [each.entry for each in versions] == ["two", "one", "bad"]


async def test_a_lost_runners_trial_goes_to_another_and_its_late_verdict_is_ignored(trials, clock):
    await trials.submit("one")
    upload = await trials.claim()
    clock.seconds += 600
    await trials.beat("r2")
    assert (await trials.claim("r2")).hash == upload.hash
    assert (await trials.finish(upload, "too late")).state == "playing"
    assert (await trials.finish(upload, runner="r2")).state == "passed"


async def test_a_trial_that_we_keep_failing_to_hold_fails_without_blame(trials):
    await trials.submit("one")
    for failure in ("", "", "", "no sandbox", "no sandbox", "no disk"):
        await trials.store.trials.release("r1", upload := await trials.claim(), failure)
    assert (await trials.claim(), await trials.taken()) == (None, 0)
    failure = (await trials.uploads.get(trials.bot, upload.hash)).failure
    assert "not the bot's fault (no disk)" in failure


async def test_a_trial_outlasts_seven_deaths_of_its_runners_but_not_eight(trials, store, clock):
    upload = await trials.submit("one")
    for _ in range(2):  # Submitted again, it starts afresh.
        for runner in "abcdefgh":
            await trials.beat(runner)
            assert (await trials.claim(runner)).hash == upload.hash
            await store.runners.expire([runner, "of another arena"])
        assert await trials.claim() is None
        assert "not the bot's fault" in (await store.uploads.get(trials.bot, upload.hash)).failure
        clock.seconds += 1
        await trials.submit("one")


@pytest.mark.parametrize("replies_lost", [1, 2])
async def test_a_claim_whose_reply_is_lost_takes_one_trial(
    trials, redis_server, clock, replies_lost
):
    await trials.submit("one")
    await trials.submit("two")
    losses = [True] * replies_lost
    with Relay(redis_server.url.removeprefix("unix://")) as relay:
        relay.loses_reply_to = lambda request: b"claim" in request and losses and losses.pop()
        async with Store(Database(connect(f"redis://{relay.address}"), clock)) as far:
            if replies_lost > 1:
                with pytest.raises(Unavailable):
                    await far.trials.claim("r1")
            assert (await far.trials.claim("r1")).entry == "one"
    assert (losses, await trials.taken()) == ([], 1)


async def test_claims_at_once_get_different_trials(trials):
    await trials.submit("one")
    await trials.submit("two")
    claimed = await asyncio.gather(trials.claim(), trials.claim())
    assert {each.entry for each in claimed} == {"one", "two"}


async def test_a_retired_bot_is_in_no_league_and_no_upload_of_its_can_come_to_play(trials, store):
    one = await trials.tried("one")
    await trials.submit("two")
    await trials.submit("three")
    playing = await trials.claim()
    await store.uploads.retire(trials.bot)
    await trials.finish(playing)
    assert (await trials.submit("one"), await store.uploads.choose(one)) == (None, False)
    assert (await trials.current(), await trials.claim(), await trials.taken()) == (None, None, 0)
    states = [each.state for each in await store.uploads.versions(trials.bot)]
    assert states == ["passed", "failed", "failed"]
    assert (await store.bots.get(trials.bot)).retired
    assert await store.leagues.entrants(await store.leagues.named("main")) == []


@pytest.mark.parametrize("first", ["retire", "verdict", "submit", "choose"])
async def test_a_change_that_another_overtakes_is_decided_again(trials, store, monkeypatch, first):
    one = await trials.tried("one")
    await trials.submit("two")
    two = await trials.claim()
    changes = {
        "retire": lambda: store.uploads.retire(trials.bot),
        "verdict": lambda: trials.finish(two),
        "submit": lambda: trials.submit("three"),
        "choose": lambda: store.uploads.choose(one),
    }
    run, overtakers = Database.run, [changes["submit" if first == "retire" else "retire"]]

    async def overtaken(database, script, *arguments):
        if script in ("commit", "trials") and overtakers:
            await overtakers.pop()()
        return await run(database, script, *arguments)

    monkeypatch.setattr(Database, "run", overtaken)
    await changes[first]()
    assert (await store.bots.get(trials.bot)).retired
    assert (overtakers, await trials.current(), await store.trials.waiting()) == (
        [],
        None,
        0,
    )


async def test_the_first_time_of_an_upload_is_kept_with_the_last_99(trials, store):
    packed = Packed("1" * 64, "bot.py", "", 1, 1)
    for time in (*range(2, 103), 1):
        await store.uploads.add(trials.bot, packed, float(time))
    [upload] = await store.uploads.versions(trials.bot)
    assert (upload.times, upload.received, upload.submitted) == ((1, *range(4, 103)), 1, 102)


async def test_logs_are_capped_and_withheld_until_their_match_has_ended(store, stage):
    await stage.season("ab")
    await stage.connect("ab")
    await stage.work()
    [lease], bot, most = await stage.leases(), stage.ids["a"], limits()
    await stage.upload("a")
    for game in range(1, most.logs + 2):
        await store.seat_logs.add(bot, lease.match, game, 0, "my hand")
    for text in ("", *["first" + "é" * most.log_bytes + "last"] * 2):
        await store.seat_logs.add(bot, lease.match, 99, 2, text)
    assert await store.seat_logs.of(bot) == []
    await stage.finish(lease)
    logs = await store.seat_logs.of(bot)
    assert [log.game for log in logs] == [*range(3, most.logs + 2), 99]
    text = logs[-1].text
    assert (text[:6], text[-5:]) == ("firsté", "élast")
    assert most.log_bytes - 10 < len(text.encode()) <= most.log_bytes


async def test_an_erased_bot_keeps_nothing_and_is_given_nothing(store, stage, redis_server):
    [bot] = await stage.upload("a")
    on_trial = await store.uploads.add(bot, Packed("2" * 64, "bot.py", "", 1, 1), 1.0)
    await stage.runner()
    await store.trials.claim("u1")
    await store.uploads.retire(bot)
    await store.uploads.erase(bot)
    await store.trials.finish("u1", on_trial, failure="", output="my name", games=())
    await store.seat_logs.add(bot, "1-1", 1, 0, "my name")
    assert (
        redis_server.client.keys("arena:upload:*") + redis_server.client.keys("arena:bot:*") == []
    )
    assert [runner.taken for runner in await store.runners.live()] == [0]


async def test_a_fingerprint_is_taken_after_all_trials_and_changes_nothing_else(trials):
    uploads, rules = trials.uploads, GAMES["standard"]
    passed = await trials.tried("old")
    waiting = await trials.submit("new")
    for _ in range(2):
        await trials.store.trials.ask_for_fingerprints([passed, waiting], rules)
    await trials.submit("newer")
    assert await trials.store.trials.count_of(trials.bot) == 2
    for _ in range(2):
        await trials.finish(await trials.claim())
    claimed, taken = await trials.claim(), Fingerprint("abc", (1, 0))
    assert (claimed.entry, claimed.state, claimed.fingerprint_for) == ("old", "passed", rules)
    await trials.store.trials.keep_fingerprint("r2", claimed, Fingerprint("of another runner", ()))
    await trials.store.trials.keep_fingerprint("r1", claimed, taken)
    kept = replace(passed, fingerprints={fingerprint_key(rules): taken})
    assert await uploads.get(trials.bot, passed.hash) == kept
    assert (await trials.current(), await trials.store.trials.unfinished()) == ("newer", set())


async def test_a_fingerprint_that_keeps_failing_is_given_up_and_fails_no_upload(trials):
    passed = await trials.tried("old")
    for _ in range(2):
        await trials.store.trials.ask_for_fingerprints([passed], GAMES["standard"])
        for _ in range(3):
            await trials.store.trials.release("r1", await trials.claim(), "a full disk")
        assert await trials.claim() is None
    assert (await trials.uploads.get(trials.bot, passed.hash)).state == "passed"
