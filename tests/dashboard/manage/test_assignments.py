import re
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from html import unescape

import pytest

from arena.dashboard.manage import lms, previews
from arena.limits import limits
from arena.service import leagues
from arena.service.assignments import assignments
from arena.store.upload_values import Fingerprint
from tests.dashboard.manage.reading import action, alert, offered, rows, words
from tests.dashboard.manage.rows import COURSE, LATER, WORK
from tests.files.lms.test_submissions import FILES, under, zipped

CREATE = f"{COURSE}/new-assignment/create"
BOT = b"from arena.sdk import Bot\nclass Mine(Bot): ...\n"
HANDED_IN = under("ada_501_9001_", FILES) | {"cy_LATE_502_9002_notes.txt": "", "zed_503_9_b.py": ""}
ZIP = "all.zip", zipped(HANDED_IN).getvalue()


async def uploads_of(store, name):
    return await store.uploads.versions((await store.bots.named(name)).id)


async def test_an_assignment_is_set_with_a_sample_and_a_file_as_baselines(
    staff, room, stage, store
):
    await stage.runner()
    lines = "greedy 40%=10 50%=20\r\nhard: solution.py scale 20%=0 50%=7.5"
    typed = {"name": "work", "game": "standard", "baselines": lines, "move_time": "250ms", **LATER}
    assert (
        alert(staff.post(CREATE, **typed).text) == "Choose 'solution.py' under Files of baselines."
    )
    assert (
        "the baseline"
        in alert(staff.post(CREATE, **typed, files=("solution.py", b"PK\x03\x04")).text).lower()
    )
    assert not await store.assignments.all()

    page = staff.do(CREATE, **typed, files=("solution.py", BOT), late_days=2, late_penalty="10%")
    assert "due on Saturday 14 March 2099, 23:59 (Europe/Paris, +0100)" in page
    assert "Late for up to 2 days, less 10% a day" in page
    assert [each.entry for each in await uploads_of(store, "ai-work-hard")] == ["solution.py"]
    assert (await leagues.show(store, "ai-work")).conditions.move_ms == 250


def test_no_file_of_the_server_is_read_for_a_game_or_a_baseline(staff, room, tmp_path):
    (rules := tmp_path / "rules.toml").write_text('base = "standard"')
    (bot := tmp_path / "bot.py").write_bytes(BOT)
    typed = {"name": "work", "baselines": "greedy 1%=1", **LATER}
    assert "no game named" in alert(staff.post(CREATE, **typed, other_game=rules).text)
    assert alert(staff.post(CREATE, **typed | {"baselines": f"{bot} 1%=1"}).text).startswith(
        "Choose"
    )


async def test_a_change_keeps_the_deadline_and_the_baselines_bots(staff, room, store):
    before = await room.assign(
        baselines=[{"name": "my easy.v", "steps": [{"percent": 1, "points": 2.5}]}]
    )
    shown = re.search(r"(?s)<textarea.*?>\n(.*?)<", staff.get(f"{WORK}/settings").text)[1]
    lines = unescape(shown).replace("2.5", "4") + "\ngreedy 50%=6"
    save = f"{WORK}/settings/save"
    refused = staff.post(save, baselines=lines, fault_limit="none")
    assert alert(refused.text).startswith("Fault limit:")
    assert "greedy 50%=6" in refused.text
    assert (await assignments.find(store, room.named())).out_of == 2.5

    staff.do(save, baselines=lines, deadline="", timezone="UTC", bank="2s")
    after = await assignments.find(store, room.named())
    assert (after.out_of, after.deadline) == (10, before.deadline)
    assert after.baselines[0].bots == before.baselines[0].bots
    assert (await leagues.show(store, "ai-work")).conditions.bank_ms == 2000


async def test_an_open_page_shows_who_has_submitted(site, organiser, room):
    await room.assign(seconds=3600)
    with site.events(f"{WORK}?html=1", organiser) as events:
        assert "0 of 3 students" in next(events)[1]
        await room.submit("Ada")
        assert any("2 of 3 students" in html for _, html in events)


async def test_marks_are_flagged_released_downloaded_and_put_in_a_gradebook(staff, room):
    await room.submit("Ada")
    steps = [{"percent": 1, "points": 10}, {"percent": 50, "points": 20}]
    await room.assign(max_games=2, baselines=[{"name": "easy", "steps": steps}])
    await room.play_out(11)
    mark = (await room.marks())["Ada"]
    near = staff.get(f"{WORK}?show=near_boundary").text
    assert re.findall(r'/students/\d+"><bdi>(\w+)', near) == ["Ada", "Bo"]
    assert f"/matches/{mark['baselines'][0]['matches'][0]}" in staff.get(f"{WORK}/students/1").text
    assert "Hide the marks" in staff.do(f"{WORK}/release", released="true")
    assert "Release the marks" in staff.do(f"{WORK}/release")
    sheet = rows(staff.get(f"{WORK}/marks.csv").text)
    assert [float(each["points"]) for each in sheet] == [mark["points"], mark["points"], 0]

    book = "Name,Email,Homework\nAda,Ada@example.org,\nCy,Cy@example.org,\nZed,z@example.org,1\n"
    page = staff.do(f"{WORK}/gradebook/preview", file=("book.csv", book.encode()))
    assert "'Homework'" in alert(page)
    page = staff.do(action(page, "preview"), column="Homework", points="100")
    assert [each["Homework"] for each in rows(offered(staff, page))] == [
        f"{mark['percent']:g}",
        "0",
        "1",
    ]
    assert "Students who have no row Bo (Bo@example.org)" in words(page)


async def test_a_student_is_given_time_and_their_bot_is_withdrawn(staff, room):
    made, ada = await room.assign(), f"{WORK}/students/1"
    assert "Ada, with all of Red, has until" in staff.do(f"{ada}/extend", who="Ada", days="2")
    assert (await room.marks())["Bo"]["deadline"] == made.deadline + 2 * 86_400
    assert "either" in alert(staff.post(f"{ada}/extend", who="Ada", days="2", **LATER).text)
    assert "at most" in alert(staff.post(f"{ada}/extend", who="Ada", days="9" * 9).text)
    page = staff.do(f"{ada}/extend", who="Ada", **LATER)
    assert "14 March 2099, 23:59 (Europe/Paris, +0100)" in page
    assert "Give the mark back" in staff.do(f"{ada}/withdraw", who="Ada", reason="under review")
    assert (await room.marks())["Bo"]["state"] == "withdrawn"
    staff.do(f"{ada}/withdraw", who="Ada", undo="true")
    assert (await room.marks())["Bo"]["state"] == "open"


async def test_a_zip_of_submissions_is_previewed_and_then_taken_as_in_time(
    staff, room, stage, store, clock
):
    made, bot = await room.assign(), (await room.bot("Ada")).name
    clock.seconds += 2 * 86_400
    page = staff.do(f"{WORK}/collect/preview", zip=ZIP)
    assert "1 submission to take, and 2 left out" in words(page)
    assert "zed (503): not on the class list" in words(page)
    assert "takes no uploads" in alert(staff.post(action(page, "submit")).text)
    assert not await uploads_of(store, bot)

    await stage.runner()
    assert "Took 1 submission" in staff.do(action(page, "submit"))
    [upload] = await uploads_of(store, bot)
    assert (upload.submitted <= made.deadline, upload.sender) == (True, "1")


async def test_a_zip_that_is_too_large_to_keep_is_asked_for_again(staff, room, stage, monkeypatch):
    monkeypatch.setattr(previews, "limits", lambda: replace(limits(), file_bytes=10))
    await room.assign(seconds=3600)
    await stage.runner()
    page = staff.do(f"{WORK}/collect/preview", zip=ZIP)
    assert "all.zip is too large to keep" in page
    assert "choose it again" in alert(staff.post(action(page, "submit")).text)
    assert "Took 1 submission" in staff.do(action(page, "submit"), zip=ZIP)


@pytest.mark.parametrize(
    ("reader", "end", "field"),
    [("plan_collection", "collect", "zip"), ("fill_gradebook", "gradebook", "file")],
)
async def test_the_site_answers_while_a_file_is_read(staff, room, monkeypatch, reader, end, field):
    def slowly(*arguments, read=getattr(lms, reader)):  # noqa: B008
        began.set()
        assert answered.wait(20)
        return read(*arguments)

    began, answered = threading.Event(), threading.Event()
    monkeypatch.setattr(lms, reader, slowly)
    await room.assign()
    with ThreadPoolExecutor() as pool:
        sending = pool.submit(staff.post, f"{WORK}/{end}/preview", **{field: ZIP})
        assert began.wait(20)
        assert staff.get(WORK).status == 200
        answered.set()
        assert sending.result().status == 303


async def test_copies_are_checked_for_and_listed(staff, room, store):
    await room.assign(seconds=3600)
    for name in ("Ada", "Cy"):
        await room.submit(name)
    assert "2 still to be examined, but no runner is up" in staff.do(f"{WORK}/copies/check")
    await store.runners.beat("r", "r", 1, {})
    while upload := await store.trials.claim("r"):
        await store.trials.keep_fingerprint("r", upload, Fingerprint(code="same", choices=()))
    page = words(staff.get(f"{WORK}/copies").text)
    assert re.search("never a verdict.* 1 group found.* The same code .*Ada, Bo", page)
