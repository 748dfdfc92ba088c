"""Who is reported with whom, and how their sources are laid out."""

import csv
import io
from zipfile import ZipFile

import pytest

from arena.errors import NotFound
from arena.files.season_sources import write_sources
from arena.files.uploads.archive import pack
from arena.league.copies import WAVERED
from arena.service.exporting import copies, sources
from arena.store.upload_values import Fingerprint
from arena.v1.assignments_pb2 import AssignmentName
from tests.files.uploads.samples import BOT, folder
from tests.service.classroom import Classroom

MOVES, OTHER_MOVES = (0, 1) * 50, (1, 0) * 50


@pytest.fixture
async def room(stage, tmp_path):
    teams = {"ada": "Red", "bo": "Red", "cy": "", "di": "", "ed": "", "flo": ""}
    room = await Classroom(stage, tmp_path / "uploads", "ai").open(**teams)
    await room.assign(late_days=1)
    return room


@pytest.fixture
def send(room, store, clock, tmp_path):
    async def send(name, files=None):
        clock.seconds += 1
        place = tmp_path / f"{name} {clock()}"
        files = {"bot.py": BOT, "notes.txt": place.name.encode()} | (files or {})
        packed = pack(folder(place, files), tmp_path / "sent.zip", "bot.py")
        room.folder.put(packed.hash, tmp_path / "sent.zip")
        sender = (await room.caller(name)).person
        await store.uploads.add((await room.bot(name)).id, packed, await store.now(), sender)
        await store.runners.beat("r", "r", 1, {})
        upload = await store.trials.claim("r")
        await store.trials.finish("r", upload, failure="", output="")
        return upload.label

    return send


async def checked(room, **fingerprints):
    store, work = room.store, await sources.work_named(room.store, room.named())
    by_bot = {(await room.bot(name)).id: each for name, each in fingerprints.items()}
    waiting = (await copies.check(store, work)).waiting
    await store.runners.beat("r", "r", 1, {})
    for _ in range(waiting):
        upload = await store.trials.claim("r")
        await store.trials.keep_fingerprint("r", upload, by_bot[upload.bot])
    return await copies.report(store, work)


def names(source):
    return " ".join(each.name for each in source.authors)


async def test_each_kind_of_likeness_makes_a_group_of_the_teams_at_the_deadline(room, send, clock):
    for name in ("cy", "bo", "di", "ed", "flo"):
        await send(name)
    clock.seconds += 60
    await room.enrol(bo="Blue")
    report = await checked(
        room,
        ada=Fingerprint("x", MOVES),
        cy=Fingerprint("x", MOVES),
        di=Fingerprint("y", MOVES),
        ed=Fingerprint("y", (WAVERED,) * 100),
        flo=Fingerprint("", MOVES, trivial=True),
    )
    assert sorted((g.same_code, g.positions, [*map(names, g.uploads)]) for g in report.groups) == [
        (False, 100, ["cy", "ada bo", "di"]),
        (True, 0, ["cy", "ada bo"]),
        (True, 0, ["di", "ed"]),
    ]
    assert [each.sent_by for each in report.groups[-1].uploads] == ["cy", "bo", "di"]
    assert (report.compared, [*map(names, report.left_out)]) == (4, ["flo"])
    assert [(names(each.upload), each.note[-9:]) for each in report.notes] == [("ed", "at random")]
    assert await checked(room) == report  # Nothing is examined twice.


async def test_a_teams_own_versions_and_the_starters_moves_are_no_lead(room, send, clock):
    for name in ("ada", "cy", "di"):
        await send(name)
    clock.seconds += 60
    await send("bo")
    cy, di = (Fingerprint(code, OTHER_MOVES, plays_like="the starter") for code in "yz")
    report = await checked(room, ada=Fingerprint("x", MOVES), cy=cy, di=di)
    assert (report.compared, len(report.groups), len(report.notes)) == (4, 0, 2)


async def test_a_report_alone_asks_for_nothing_and_says_what_it_lacks(room, store, send, clock):
    await send("cy")
    clock.seconds += 60
    work = await sources.work_named(store, room.named())
    assert "no runner has examined it" in (await copies.report(store, work)).notes[0].note
    report = await copies.check(store, work)
    assert (report.waiting, report.needs_runner, len(report.notes)) == (1, True, 0)
    with pytest.raises(NotFound, match="no assignment 'play'"):
        await sources.work_named(store, AssignmentName(name="play"))


async def test_by_student_a_team_has_one_flat_folder_beside_the_base_code(room, send, clock):
    in_time = await send("bo", {"lib/bot.py": b"# two", "lib/my notes.py": b""})
    clock.seconds += 60
    late = await send("ada")
    work, file = await sources.work_named(room.store, room.named()), io.BytesIO()
    parts = [part async for part in sources.sources(room.folder, work, with_base_code=True)]
    write_sources(file, parts, by_student=True)
    with ZipFile(file) as archive:
        paths = {name.removeprefix("sources/") for name in archive.namelist()}
        index = csv.DictReader(io.StringIO(archive.read("sources/sources.csv").decode("utf-8-sig")))
    assert {path for path in paths if path.startswith("students/")} == {
        f"students/ada_bo-{in_time}/{name}"
        for name in ("bot.py", "bot-2.py", "my_notes.py", "notes.txt")
    }
    assert {"base/starter_bot.py", "base/starter_bot.java", "base/greedy.py"} < paths
    assert [(row["students"], row["sent_by"], row["folder"]) for row in index if row["team"]] == [
        ("ada; bo", "bo", f"students/ada_bo-{in_time}"),
        ("ada; bo", "ada", f"other-versions/ada_bo-{late}"),
    ]
