"""Uploads whose last byte has come, with whoever was finishing them gone."""

import asyncio
from tempfile import TemporaryFile

import fsspec
import pytest

from arena.errors import Unavailable
from arena.service import bots
from arena.service.access import ORGANISER, new_token
from arena.service.backup import back_up, check_backup, restore
from arena.service.people.erasure import erase
from arena.service.uploading.arrivals import admit, finish, finish_abandoned
from arena.service.uploading.submission import Intake
from arena.store import Bot, Caller
from arena.store.arrivals import LEASE_SECONDS
from arena.store.owners import Owner
from arena.store.upload_folder import UploadFolder
from arena.v1.uploads_pb2 import UploadHeader
from tests.referee.pretend_runner import RUNTIME
from tests.service.arriving import arrive, zip_of

DATA = zip_of(b"first")


@pytest.fixture(params=["file", "memory"])
def url(request, tmp_path):
    return f"{request.param}://{tmp_path}/uploads"


@pytest.fixture
def folder(url):
    return UploadFolder(url)


@pytest.fixture
def files(url):
    system, root = fsspec.url_to_fs(url)
    return lambda: [path.rpartition("/")[2] for path in system.find(root)]


@pytest.fixture
def take_over(store, folder, clock):
    async def after_the_lease():
        clock.seconds += LEASE_SECONDS + 1
        return await finish_abandoned(store, folder)

    return after_the_lease


@pytest.fixture
async def submit(store, folder):
    await store.tokens.add(token := new_token(), ORGANISER)

    async def as_one_submission(data=DATA, caller=ORGANISER):
        async def chunks():
            yield data

        await store.runners.beat("r", "here", 1, RUNTIME)
        header = UploadHeader(bot="ada", size=len(DATA), id="one")
        return await Intake(store, folder).submit(caller, token, header, chunks())

    return as_one_submission


def away(*_):
    raise Unavailable("it is away")


async def versions(store, name="ada"):
    return await store.uploads.versions((await store.bots.named(name)).id)


async def test_it_is_finished_with_its_time_once_its_lease_has_run_out(
    store, folder, files, take_over
):
    arrival = await arrive(store, folder, "ada")
    assert not await finish_abandoned(store, folder)
    assert await take_over()
    [upload] = await versions(store)
    assert (upload.times, files()) == ((arrival.received,), [f"{upload.hash}.zip"])
    assert not await take_over()


async def test_two_referees_that_finish_it_at_once_make_one_version(store, folder):
    arrival = await arrive(store, folder, "ada", DATA)
    with open_copy(DATA) as one, open_copy(DATA) as two:
        both = await asyncio.gather(*(finish(store, folder, arrival, each) for each in (one, two)))
    assert sorted(bool(each.token) for each in both) == [False, True]
    assert [each.times for each in await versions(store)] == [(arrival.received,)]
    assert await store.trials.waiting() == 1


@pytest.mark.long
async def test_one_that_was_held_up_does_not_displace_a_later_one(store, folder, clock, take_over):
    async def passes(data):
        arrival = await arrive(store, folder, "ada", data)
        with open_copy(data) as sent:
            await finish(store, folder, arrival, sent)
        await store.runners.beat("r", "here", 1, RUNTIME)
        upload = await store.trials.claim("r")
        await store.trials.finish("r", upload, failure="", output="", games=())
        clock.seconds += 1
        return upload

    await passes(DATA)
    await arrive(store, folder, "ada", DATA)
    clock.seconds += 1
    latest = await passes(zip_of(b"later"))
    assert await take_over()
    assert await store.uploads.current_of(latest.bot) == latest.hash


async def test_one_that_is_refused_leaves_nothing(store, folder, files, take_over, redis_server):
    await arrive(store, folder, "ada", b"not a zip")
    assert await take_over()
    assert not [*files(), *await store.bots.all(), *redis_server.client.keys("arena:arrival*")]


async def test_one_that_cannot_be_unpacked_is_tried_three_times(
    store, folder, files, take_over, monkeypatch
):
    await arrive(store, folder, "ada")
    monkeypatch.setattr("sys.executable", "false")
    assert [await take_over() for _ in range(4)] == [True, True, True, False]
    assert not files()


async def test_one_outlasts_a_folder_that_is_away(store, folder, take_over, monkeypatch):
    await arrive(store, folder, "ada")
    with monkeypatch.context() as patch:
        patch.setattr(folder, "copy_arrival", away)
        assert all([await take_over() for _ in range(5)])
    await take_over()
    assert len(await versions(store)) == 1


async def test_a_sender_that_missed_the_answer_gets_it_again_with_a_token(store, clock, submit):
    first = await submit()
    clock.seconds += 60
    again = await submit()
    assert (again.version.hash, again.version.submitted) == (
        first.version.hash,
        first.version.received,
    )
    assert await store.tokens.caller(again.token) == Caller("bot", "1")


async def test_no_token_is_given_again_for_a_bot_that_was_not_new(store, submit):
    await bots.register(store, "ada")
    assert [(await submit()).token for _ in range(2)] == ["", ""]


@pytest.mark.parametrize(
    ("data", "later"), [(DATA, 0), (zip_of(b"other"), 60)], ids=["same", "not"]
)
async def test_only_the_same_bytes_keep_the_time_of_an_attempt_that_was_lost(
    folder, clock, submit, monkeypatch, data, later
):
    first = clock()
    with monkeypatch.context() as patch:
        patch.setattr(folder, "put_arrival", away)
        with pytest.raises(Unavailable):
            await submit()
    clock.seconds += 60
    assert (await submit(data)).version.received == pytest.approx(first + later, abs=20)


async def test_one_that_may_have_come_in_time_counts_until_it_is_known_that_it_did_not(
    store, clock, take_over
):
    arrivals, deadline = store.arrivals, clock() + 1
    await arrivals.expect("still coming")
    await arrivals.expect("its referee was killed")
    clock.seconds += 3600  # Redis is away.
    await take_over()
    assert await arrivals.count(deadline) == 2
    await arrivals.expect("still coming")
    assert await arrivals.count(deadline) == 1
    await take_over()
    assert await arrivals.count(deadline) == 0


@pytest.mark.long
async def test_a_backup_holds_it(store, folder, clock, redis_server, tmp_path):
    arrival = await arrive(store, folder, "ada")
    await arrive(store, None, "lost")
    await back_up(store, folder, file := tmp_path / "arena.zip")
    assert check_backup(file).uploads == 1
    redis_server.client.flushall()
    await restore(store, moved := UploadFolder(tmp_path / "moved"), file)
    assert await store.arrivals.all() == [arrival]
    assert await finish_abandoned(store, moved)
    assert [each.received for each in await versions(store)] == [arrival.received]


async def test_erasure_removes_it(store, folder, files, redis_server):
    await store.owners.add(Owner(await store.owners.new_id("Ada"), "Ada"), "her token")
    await arrive(store, folder, "hers", caller=Caller("owner", owner="1"))
    other = await arrive(store, folder, "another's")
    assert (await erase(store, folder, "Ada")).uploads == 1
    assert await store.arrivals.all() == [other]
    assert files() == [f"arrival-{other.id}.zip"]
    assert redis_server.client.keys("arena:arrival:*") == [f"arena:arrival:{other.id}"]


def open_copy(data):
    file = TemporaryFile()  # noqa: SIM115
    file.write(data)
    return file


async def test_a_new_name_is_admitted_without_reading_every_bot(store, stage, redis_server):
    await stage.register(["north", "south"])
    redis_server.client.config_resetstat()
    assert (await admit(store, ORGANISER, "nort")) == Bot("", "nort")
    assert "cmdstat_hvals" not in redis_server.client.info("commandstats")
    assert (await admit(store, ORGANISER, "NORTH")).id == stage.ids["north"]
