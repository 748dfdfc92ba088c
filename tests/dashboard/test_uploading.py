"""Uploads by a form are those of `arena bot submit`: the same versions, limits and times."""

import asyncio
import time
from contextlib import ExitStack, closing
from dataclasses import replace
from http.client import HTTPConnection
from io import BytesIO
from unittest.mock import patch
from zipfile import ZipFile

import pytest

from arena.dashboard.forms import Form
from arena.dashboard.my import uploading
from arena.errors import Unavailable
from arena.files.starter import write_starter
from arena.files.uploads.archive import as_zip, pack
from arena.limits import limits
from arena.service.people import owners
from tests.dashboard.site import text_of
from tests.files.uploads.samples import BOT
from tests.referee.pretend_runner import RUNTIME
from tests.waiting import eventually


def zip_of(files):
    with ZipFile(zipped := BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return zipped.getvalue()


@pytest.fixture
async def token(stage, store):
    await stage.runner(**RUNTIME)
    return (await owners.create(store, "someone"))[1]


@pytest.fixture
def owner(site, token):
    return site.sign_in(token)


async def versions(store, bot="ada"):
    return await store.uploads.versions((await store.bots.named(bot)).id)


def begin_upload(site, token, length):
    connection = HTTPConnection("127.0.0.1", site.port, timeout=60)
    connection.putrequest("POST", "/my/upload")
    connection.putheader("Authorization", f"Bearer {token}")
    connection.putheader("Content-Type", "multipart/form-data; boundary=b")
    connection.putheader("Content-Length", length)
    connection.endheaders(b"--b\r\n")
    return closing(connection)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("zoë (1).py", BOT),
        ("BOT.C", b'int main() { puts("isready"); }'),
        ("no ending", zip_of({"ada/bot.py": BOT, "ada/w.bin": b"1", "__MACOSX/._ada": b""})),
    ],
    ids=["python", "c", "zip"],
)
async def test_a_file_is_the_version_that_the_command_makes_of_it(
    owner, store, folder, tmp_path, name, data
):
    (tmp_path / name).write_bytes(data)
    expected = pack(tmp_path / name, BytesIO())
    page = owner.do("/my/upload", bot="ada", file=(name, data))
    assert f"Received version {expected.hash[:12]}." in page
    assert [each.packed for each in await versions(store)] == [expected]
    folder.copy(expected.hash, BytesIO())


async def test_a_file_that_is_edited_is_not_taken_for_the_same_form_again(owner, store):
    once = owner.form_id()
    for ending in (b"#1", b"#1", b"#2"):
        owner.do("/my/upload", once=once, bot="ada", file=("bot.py", BOT + ending))
    assert [len(each.times) for each in await versions(store)] == [1, 1]


@pytest.mark.parametrize(
    ("file", "why"),
    [
        (("a.zip", zip_of({"a.py": BOT, "b.py": BOT})), "choose one under Entry file"),
        (("bot.rs", b"fn main() {}"), "no runner of this arena has a toolchain"),
        (("\0", BOT), "holds no files"),
        (("", b""), "Choose a file first"),
    ],
    ids=["two bots", "no toolchain", "no name", "no file"],
)
async def test_a_refusal_says_why_keeps_the_name_and_registers_nothing(owner, store, file, why):
    refused = owner.post("/my/upload", bot="ada <b>", file=file)
    assert (refused.status, why in text_of(refused)) == (400, True)
    assert 'name="bot" value="ada &lt;b&gt;"' in refused.text
    assert not await store.bots.all()


async def test_the_page_of_a_bot_that_is_gone_registers_no_new_one(owner, store):
    assert owner.post("/my/bots/ada/upload", file=("bot.py", BOT)).status == 404
    assert not await store.bots.all()


def test_a_file_past_the_limit_is_refused_before_it_is_sent(site, token):
    with begin_upload(site, token, 2 * limits().upload_bytes) as connection:
        refused = connection.getresponse()
        assert (refused.status, b"ARENA_MAX_UPLOAD_BYTES" in refused.read()) == (413, True)


async def test_an_upload_under_way_is_counted_and_holds_up_a_deadline(
    site, token, owner, redis_server, monkeypatch
):
    one_at_once = replace(limits(), open_uploads=1)
    monkeypatch.setattr("arena.service.uploading.submission.limits", lambda: one_at_once)
    with begin_upload(site, token, 1000):
        eventually(lambda: redis_server.client.zcard("arena:arrivals:expected"))
        assert "1 uploads at once" in owner.post("/my/upload", file=("bot.py", BOT)).text
    eventually(lambda: not redis_server.client.zcard("arena:arrivals:expected"))


async def test_its_time_is_that_of_its_last_byte(owner, store, clock, monkeypatch):
    monkeypatch.setattr(uploading, "as_zip", lambda *given: time.sleep(0.2) or as_zip(*given))
    owner.do("/my/upload", bot="ada", file=("bot.py", BOT))
    [upload] = await versions(store)
    assert upload.received <= clock() - 0.2  # The store's clock has stood still meanwhile.
    assert not await store.arrivals.count(clock())


async def test_it_keeps_its_time_if_redis_is_away_when_its_last_byte_comes(
    site, owner, store, clock, monkeypatch
):
    read, outage = Form.read, ExitStack()

    async def fail(*_, **__):
        raise Unavailable("Redis is away")

    async def read_into_an_outage(self, request, caller):
        fields = await read(self, request, caller)
        outage.enter_context(patch.multiple(site.database, call=fail, run=fail, read=fail))
        asyncio.get_running_loop().call_later(0.2, outage.close)
        return fields

    monkeypatch.setattr(Form, "read", read_into_an_outage)
    owner.do("/my/upload", bot="ada", file=("bot.py", BOT))
    [upload] = await versions(store)
    assert upload.received <= clock() - 0.2


async def test_starters_are_those_of_the_command_for_the_languages_on_offer(
    owner, site, token, tmp_path
):
    assert site.json("/my", token)["offer"]["starters"] == [["python", "Python"], ["c", "C"]]
    for language in ("python", "c"):
        (parent := tmp_path / language).mkdir()
        written = write_starter("a b", parent, language).folder
        with site.open(f"/my/starter?language={language}&name=a%2Fb", token) as response:
            assert response.headers["Content-Disposition"].endswith('filename="a_b.zip"')
            archive = ZipFile(BytesIO(response.read()))
        assert {name: archive.read(name) for name in archive.namelist()} == {
            f"a_b/{each.name}": each.read_bytes() for each in written.iterdir()
        }
    assert owner.get("/my/starter?league=unknown").status == 404
    assert site.get("/my/starter").status == 303
