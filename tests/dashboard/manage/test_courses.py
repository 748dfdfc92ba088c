import re

import pytest

from arena.dashboard.manage import class_lists
from arena.errors import Unauthenticated, Unavailable
from arena.service.access import identify
from arena.service.people import courses, roster
from tests.dashboard.manage.reading import action, alert, offered, rows, words

COURSE = "/manage/courses/ai"
PREVIEW = f"{COURSE}/class-list/preview"
LIST = "Wer;Email;Projekt\r\nZoë Example;zoe@example.org;=Rot\r\nDi Sample;di@example.org;=Rot\r\n"
FILE = "Kurs.csv", LIST.encode("cp1252")
COLUMNS = {"column-name": "Wer", "column-team": "Projekt"}


def token_in(page):
    return re.search(r"token=([\w-]+)", page)[1]


async def names(store):
    return [person.name for person in await roster.list_all(store, "ai")]


async def test_a_class_list_is_chosen_once_mended_previewed_and_imported(staff, store):
    staff.do("/manage/new-course", name="ai")
    page = staff.do(PREVIEW, file=FILE)
    assert alert(page).endswith("give yours under Columns.")
    page = staff.do(action(page, "preview"), **COLUMNS)
    assert "2 people with 1 bot: 2 added." in words(page)
    assert "team from 'Projekt'" in words(page)
    assert not await names(store)

    done = staff.do(action(page, "import"), url="grpcs://arena.example.org")
    zoe, _ = rows(offered(staff, done))
    assert await names(store) == ["Zoë Example", "Di Sample"]
    assert (zoe["team"], zoe["bot"] in page) == ("'=Rot", True)
    assert zoe["login"].startswith("arena login")
    assert "grpcs://arena.example.org" in zoe["login"]
    assert token_in(zoe["sign_in"]) == zoe["token"]
    assert (await identify(store, zoe["token"])).person

    assert "no new logins" in staff.do(action(page, "import"))
    assert len(rows(offered(staff, staff.do(action(page, "import"), new_tokens="on")))) == 2


def test_a_large_group_is_warned_of_and_can_be_left_unread(staff, room):
    people = "".join(f"Student {n},s{n}@example.org,Tutorial A\n" for n in range(8))
    page = staff.do(PREVIEW, file=("class.csv", f"Name,Email,Group\n{people}".encode()))
    assert "'Tutorial A' has 8 people. If a group is no team, name it under Not teams" in words(
        page
    )
    for mended in ({"not_teams": "Tutorial*"}, {"column-team": "-"}):
        assert "8 people with 8 bots" in words(staff.do(action(page, "preview"), **mended))


@pytest.mark.parametrize("stored", [True, False])
async def test_no_token_is_lost_if_an_import_is_cut_off(
    site, staff, organiser, room, store, monkeypatch, redis_server, stored
):
    async def cut_off(*arguments, whole=roster.import_all):
        if stored:
            await whole(*arguments)
        raise Unavailable("the store has gone")

    importing = action(staff.do(PREVIEW, file=FILE, **COLUMNS), "import")
    with monkeypatch.context() as patch:
        patch.setattr(class_lists.roster, "import_all", cut_off)
        assert staff.post(importing).status == 503
    assert "logins" in staff.do(importing)
    assert f"{COURSE}/logins.csv" in staff.get(f"{COURSE}/people").text
    tokens = [each["token"] for each in rows(staff.get(f"{COURSE}/logins.csv").text)]
    assert len({(await identify(store, token)).person for token in tokens}) == len(tokens) == 2
    assert site.sign_in(organiser).get(f"{COURSE}/logins.csv").status == 409
    client = redis_server.client
    sealed = " ".join(map(client.get, client.keys("*sealed*")))
    assert tokens[0] not in sealed
    assert "zoe@" not in sealed


async def test_nothing_is_imported_but_what_was_previewed_for_that_course(staff, room, store):
    await courses.create(store, "other")
    importing = action(staff.do(PREVIEW, file=FILE, **COLUMNS), "import")
    assert "make another" in alert(staff.post(importing.replace("/ai/", "/other/")).text)
    assert alert(staff.post(f"{COURSE}/class-list/import").text) == "Look at a preview first."
    assert alert(staff.do(PREVIEW)) == "Choose a file first."


async def test_a_person_is_found_given_a_token_and_dropped(staff, room, store):
    found = staff.get(f"{COURSE}/people?find=RED").text
    assert re.findall(r'/people/\d+"><bdi>(\w+)', found) == ["Ada", "Bo"]
    ada, who = f"{COURSE}/people/1", "Ada@example.org"
    first = token_in(staff.do(f"{ada}/token", who=who))
    assert await identify(store, first) == await room.caller("Ada")
    second = token_in(staff.do(f"{ada}/token", who=who, revoke="on"))
    with pytest.raises(Unauthenticated):
        await identify(store, first)
    assert (await identify(store, second)).person
    assert "Dropped Ada" in staff.do(f"{ada}/drop", who=who)
    assert (await roster.list_all(store, "ai"))[0].dropped


async def test_a_person_is_not_reached_through_another_course(site, room, store):
    await courses.create(store, "other")
    token = await courses.add_assistant(store, "other", "Helper")
    assert site.get("/manage/courses/other/people/1", token).status == 404
    assert site.get("/manage/courses/other/people/1/drop", token, {"who": "Ada"}).status == 404


async def test_a_team_is_corrected_after_a_deadline(staff, room, clock):
    await room.assign()
    assert "Correct their team" not in staff.get(f"{COURSE}/people/3").text
    clock.seconds += 60
    red = (await room.bot("Ada")).name
    assert "Correct their team" in staff.do(
        f"{COURSE}/people/3/correct", who="Cy", at="work", bot=red
    )
    assert (await room.marks())["Cy"]["bot"] == red


async def test_a_course_is_staffed_regrouped_closed_and_reopened(site, staff, room, store):
    token = token_in(staff.do(f"{COURSE}/add-assistant", name="Helper"))
    assistant = site.sign_in(token)
    assert "Erase the course" not in assistant.do(f"{COURSE}/team-size", team_size="2")
    assert "3 students · 3 bots · students form teams of up to 2" in words(
        assistant.do(f"{COURSE}/regroup")
    )
    staff.do(f"{COURSE}/remove-assistant", name="Helper")
    assert assistant.get(COURSE).status == 303
    assert "Reopen the course" in staff.do(f"{COURSE}/close", closed="true")
    assert "Close the course" in staff.do(f"{COURSE}/close")


async def test_nothing_is_erased_until_its_name_is_typed(staff, room, store):
    for path in (f"{COURSE}/people/3/erase", f"{COURSE}/erase"):
        assert alert(staff.post(path, confirm="yes").text).startswith("Nothing was erased")
    staff.do(f"{COURSE}/people/3/erase", confirm="cy")
    assert await names(store) == ["Ada", "Bo"]
    assert "Erased 2 people" in staff.do(f"{COURSE}/erase", confirm="ai")
    assert not await names(store)
    assert not [each for each in await store.actions.before(None, 10) if "'cy'" in each.summary]
