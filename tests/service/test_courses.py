"""Courses, teams and their history, on a real Redis."""

from datetime import UTC, datetime

import pytest

from arena.errors import Forbidden, InvalidInput, NotFound, Refused, Unauthenticated
from arena.rules import GAMES
from arena.service import bots, leagues
from arena.service.access import ORGANISER, identify
from arena.service.backup import back_up, restore
from arena.service.exporting import grades
from arena.service.people import courses, erasure, owners, roster, teams
from arena.service.privacy import store_run_by, store_seen_by
from arena.service.uploading.arrivals import admit
from arena.v1.courses_pb2 import UpdateCourseRequest
from arena.v1.leagues_pb2 import LeagueSettings
from arena.v1.roster_pb2 import CorrectTeamRequest
from tests.service.classroom import Classroom
from tests.service.stage import create_season


@pytest.fixture
async def spring(stage, tmp_path):
    return await Classroom(stage, tmp_path, "spring").open(Ada="Team 1", Bo="Team 1", Cy="Team 2")


@pytest.fixture
async def default(stage, tmp_path):
    """The default course, with a season whose deadline has passed."""
    room = Classroom(stage, tmp_path, "")
    await room.enrol(Ada="Team 1", Bo="Team 1", Cy="Team 2", Di="")
    await room.submit("Ada"), await room.submit("Cy")
    await create_season(
        stage.store, "final", deadline=datetime.fromtimestamp(stage.clock() + 1, UTC)
    )
    stage.clock.seconds += 100
    await stage.work()
    return room


async def graded(store, season="final"):
    return {
        each.name: (each.team, each.bot, each.note)
        for each in await grades.grades(store, season, ())
    }


async def test_a_new_term_shares_nothing_with_the_last(spring, stage, tmp_path):
    autumn = await Classroom(stage, tmp_path, "autumn").open(Ada="Team 1", Eve="Team 1")
    assert await autumn.bot("Ada") == await autumn.bot("Eve") != await spring.bot("Ada")
    with pytest.raises(Forbidden):
        await admit(stage.store, await autumn.caller("Eve"), (await spring.bot("Ada")).name)
    with pytest.raises(Refused, match="give --course 'spring' or 'autumn'"):
        await roster.find(stage.store, "ada@example.org")
    await courses.update(stage.store, ORGANISER, UpdateCourseRequest(course="spring", closed=True))
    assert (await roster.find(stage.store, "Ada")).owner == (await autumn.bot("Ada")).owner


async def test_a_course_is_closed_to_outsiders(spring, store):
    await leagues.create(
        store, "lab", GAMES["standard"], course=await courses.find(store, "spring")
    )
    await spring.enrol(Di="")
    stranger = await identify(store, (await owners.create(store, "stranger"))[1])
    seen = store_seen_by(store, stranger)
    assert [each.name for each in await seen.leagues.all()] == ["main"]
    assert await seen.bots.all() == await seen.courses.all() == []
    assert (
        len((await leagues.show(store_seen_by(store, await spring.caller("Di")), "lab")).entrants)
        == 3
    )
    with pytest.raises(InvalidInput, match="always private"):
        await leagues.update(store, "lab", LeagueSettings(private=False))


async def test_an_assistant_runs_one_course_until_removed(spring, stage, store, tmp_path):
    autumn = await Classroom(stage, tmp_path, "autumn").open(Eve="")
    token = await courses.add_assistant(store, "spring", "Helper")
    own = store_run_by(store, assistant := await identify(store, token))
    assert [each.name for each in await roster.list_all(own)] == ["Ada", "Bo", "Cy"]
    assert await admit(store, assistant, (await spring.bot("Cy")).name)
    with pytest.raises(NotFound):
        await roster.find(own, "Eve")
    with pytest.raises(Forbidden, match="not a bot of your course"):
        await admit(store, assistant, (await autumn.bot("Eve")).name)
    await courses.remove_assistant(store, "spring", "helper")
    with pytest.raises(Unauthenticated):
        await identify(store, token)


async def test_no_later_change_of_teams_reaches_a_deadline(default, store):
    before = await graded(store)
    assert before["Di"][2] == "nothing was submitted"
    notes = await default.enrol(Ada="Team 3", Di="Team 2", Eve="Team 1", Fay="")
    await teams.drop(store, "Cy")
    await owners.create(store, "a stranger")
    assert await graded(store) == before
    assert [note.split()[0] for note in notes if "has already played" in note] == ["'Di'", "'Eve'"]
    await teams.regroup(store, "")
    assert await graded(store) == before


async def test_the_organiser_can_correct_a_team_at_a_deadline_and_nowhere_else(
    default, store, clock
):
    before, bot = await graded(store), await default.bot("Cy")
    await teams.correct(store, CorrectTeamRequest(who="Di", at="final", bot=bot.name))
    assert await graded(store) == before | {"Di": before["Cy"]}
    di, deadline = await roster.find(store, "Di"), (await store.seasons.named("final")).deadline
    assert di.at(deadline - 1).owner == di.at(deadline + 1).owner == di.owner != bot.owner


async def test_no_student_takes_a_teams_bot_out_of_a_season(default, store):
    bo, bot = await default.caller("Bo"), await default.bot("Bo")
    with pytest.raises(Forbidden, match="has a season to play"):
        await leagues.leave(store, bo, "main", [])
    with pytest.raises(Forbidden, match="has a season to play"):
        await bots.retire(store, bo, bot)
    await leagues.leave(store, ORGANISER, "main", [bot.name])
    assert bot.name in (await leagues.join(store, bo, "main", [])).entrants


async def test_a_dropped_student_loses_their_tokens_and_comes_back_by_an_import(
    spring, store, clock
):
    bot, old = await spring.bot("Bo"), spring.tokens["Bo"]
    assert (await teams.drop(store, "Bo")).dropped
    away = clock.seconds = clock.seconds + 10
    clock.seconds += 10
    assert "had been dropped" in (await spring.enrol(Bo="Team 1"))[0]
    with pytest.raises(Unauthenticated):
        await identify(store, old)
    assert (await spring.caller("Bo")).owner == bot.owner
    assert not (await roster.find(store, "Bo")).at(away).owner


async def test_students_form_teams_by_a_code_within_a_size(stage, store, tmp_path):
    room = await Classroom(stage, tmp_path, "club").open(2, Ada="", Bo="", Cy="")
    code, unused = (await teams.show(store, await room.caller("Ada"))).code, await room.bot("Bo")
    for _ in range(2):
        assert (await teams.join(store, await room.caller("Bo"), code.upper())).members == [
            "Ada",
            "Bo",
        ]
    assert (await store.bots.get(unused.id)).retired
    with pytest.raises(Refused, match="full"):
        await teams.join(store, await room.caller("Cy"), code)
    await room.enrol(Ada="", Bo="", Cy="")
    assert await room.bot("Ada") == await room.bot("Bo")
    assert (await teams.leave(store, await room.caller("Bo"))).members == ["Bo"]
    with pytest.raises(NotFound, match="changes when somebody leaves"):
        await teams.join(store, await room.caller("Bo"), code)


async def test_teams_are_the_staffs_to_make_unless_a_size_is_set(spring, store):
    with pytest.raises(Forbidden, match="the staff make the teams"):
        await teams.leave(store, await spring.caller("Bo"))


async def test_new_teams_of_the_same_names_have_new_bots(spring, store):
    await spring.submit("Ada"), await spring.submit("Cy")
    old = {(await spring.bot(name)).id for name in ("Ada", "Cy")}
    assert (await teams.regroup(store, "spring")).teams == 3
    assert await spring.enrol(Ada="Team 2", Bo="Team 1", Cy="Team 1")
    assert await spring.bot("Bo") == await spring.bot("Cy")
    assert old.isdisjoint([(await spring.bot(name)).id for name in ("Ada", "Bo")])


async def test_a_closed_course_takes_no_upload_and_no_list(spring, store):
    await courses.update(store, ORGANISER, UpdateCourseRequest(course="spring", closed=True))
    for attempt in (admit(store, await spring.caller("Ada"), ""), spring.enrol(Eve="")):
        with pytest.raises(Refused, match="its term is over"):
            await attempt


async def test_a_whole_class_is_erased_in_one_step_and_no_other(spring, stage, store, tmp_path):
    autumn = await Classroom(stage, tmp_path, "autumn").open(Ada="")
    await spring.submit("Ada")
    token = await courses.add_assistant(store, "spring", "Helper")
    report = await erasure.erase_course(store, spring.folder, "spring")
    assert (report.people, report.uploads) == (3, 1)
    assert [each.course for each in await store.roster.all()] == [
        (await autumn.caller("Ada")).course
    ]
    assert await store.tokens.unknown(both := [token, spring.tokens["Ada"]]) == both


async def test_a_person_is_erased_from_every_course_unless_one_is_named(
    spring, stage, store, tmp_path
):
    await Classroom(stage, tmp_path, "autumn").open(Ada="", Cy="")
    await erasure.erase(store, spring.folder, "Ada")
    await erasure.erase(store, spring.folder, "Cy", "autumn")
    assert [each.name for each in await store.roster.all()] == ["Bo", "Cy"]


async def test_a_backup_keeps_courses_and_assignments(spring, store, redis_server, tmp_path):
    token = await courses.add_assistant(store, "spring", "Helper")
    await spring.assign()
    await spring.enrol(Ada="Team 2")

    async def everything():
        parts = (store.courses, store.assignments, store.roster, store.leagues)
        return (
            [await part.all() for part in parts],
            await identify(store, token),
            await spring.marks(),
        )

    before = await everything()
    spring.folder.check = lambda: None
    await back_up(store, spring.folder, tmp_path / "backup.zip")
    redis_server.client.flushall()
    await restore(store, spring.folder, tmp_path / "backup.zip")
    assert await everything() == before
    assert await store.assignments.due()
