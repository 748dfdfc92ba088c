"""Assignments, from setting one to its marks, with the workers' own tasks."""

import pytest
from msgspec.structs import replace

from arena.errors import AlreadyExists, InvalidInput, NotFound, Refused
from arena.service.access import ORGANISER
from arena.service.assignments import assignments
from arena.service.privacy import store_run_by, store_seen_by
from arena.service.season import rulings
from arena.service.viewing import matches
from arena.store import Caller
from arena.units import DAY_SECONDS
from arena.v1.assignments_pb2 import AssignmentName, WithdrawFromAssignmentRequest
from tests.service.classroom import EASY, Classroom
from tests.service.stage import create_season, upload

EVEN = {"name": "even", "steps": [{"percent": 50, "points": 10}]}


@pytest.fixture
async def room(stage, tmp_path):
    room = await Classroom(stage, tmp_path, "ai").open(Ada="Red", Bo="Red", Cy="", Di="")
    await room.submit("Ada"), await room.submit("Cy")
    return room


def column(marks, name):
    return [mark.get(name) for mark in marks.values()]


async def test_a_mark_is_played_for_until_it_is_sure_and_flagged_at_the_cap(room, store):
    await room.assign(baselines=[EASY, EVEN], max_games=60)
    assert column(await room.marks(), "state") == ["open"] * 4
    await room.play_out(11)
    marks = await room.marks()
    assert column(marks, "state") == ["marked", "marked", "marked", "missing"]
    easy, even = marks["Ada"]["baselines"]
    assert (easy["games"], easy["points"], easy["near_boundary"]) == (20, 10, False)
    assert (even["games"], even["near_boundary"], len(even["matches"])) == (60, True, 3)
    assert marks["Ada"]["percent"] == marks["Bo"]["percent"] == 50 + 5 * even["points"]
    assert (marks["Di"]["points"], marks["Di"]["note"]) == (0, "nothing was submitted")


async def test_the_final_is_the_students_alone_and_ends_the_practice(room, stage, store):
    made = await room.assign()
    await stage.wait(12)
    assert not (await store.leagues.get(made.league)).matchmaking
    await room.play_out()
    final = await stage.show("ai-work-final")
    assert final["state"] == "finished"
    assert {each["bot"] for each in final["standings"]} == set(
        column(await room.marks(), "bot")[:3]
    )


@pytest.mark.parametrize("matchmaking", [True, False])
async def test_practice_goes_on_as_before_if_a_passed_deadline_is_put_back(
    room, stage, store, clock, matchmaking
):
    made = await room.assign()
    await store.leagues.update(made.league, lambda x: replace(x, matchmaking=matchmaking))
    for _ in range(2):
        await stage.wait(12)
        assert not (await store.leagues.get(made.league)).matchmaking
        await room.change(deadline=clock() + 10.5)
        await stage.work()
        assert (await store.leagues.get(made.league)).matchmaking == matchmaking


async def test_an_extension_after_the_start_holds_nobody_up_and_meets_the_same_baseline(
    room, store, clock
):
    made = await room.assign()
    await room.play_out(11)
    before = await room.marks()
    await upload(store, made.baselines[0].bots[0], "changed")
    await room.enrol(Eve="")
    for who in ("di@example.org", "Eve"):
        assert (
            await assignments.extend(store, room.named(), who, clock() + 100.5)
        ).deadline > clock()
    await room.submit("Di"), await room.submit("Eve")
    await room.play_out()
    assert column(await room.marks(), "state") == ["marked"] * 3 + ["open"] * 2
    await room.play_out(101)
    after = await room.marks()
    assert column(after, "points") == [10] * 5
    assert after["Ada"] == before["Ada"]
    rounds, _ = await store.seasons.of_league(made.marking_league)
    assert len(rounds) == 2
    assert len({each.entries[made.baselines[0].bots[0]].hash for each in rounds}) == 1


async def test_a_late_upload_pays_by_the_day_and_never_lowers_a_mark(room, clock):
    await room.assign(late_days=3, late_penalty=10)
    await room.play_out(11)
    first = await room.marks()
    assert column(first, "state") == ["marked"] * 3 + ["open"]
    clock.seconds += DAY_SECONDS
    await room.submit("Di"), await room.submit("Ada", "tinkered")
    await room.play_out(2 * DAY_SECONDS)
    marks = await room.marks()
    assert (column(marks, "points"), column(marks, "days_late")) == ([10, 10, 10, 8], [0, 0, 0, 2])
    assert marks["Ada"]["version"] == first["Ada"]["version"]


async def test_a_student_sees_their_own_mark_and_games_only_once_released(room, store):
    await room.assign()
    await room.play_out(11)
    ada, marks = await room.caller("Ada"), await room.marks()
    own, other = (marks[name]["baselines"][0]["matches"][0] for name in ("Ada", "Cy"))

    async def sees(match):
        try:
            return bool(await matches.show(store_seen_by(store, ada), match))
        except NotFound:
            return False

    [mark] = await assignments.marks(store_seen_by(store, ada), ada, AssignmentName(name="work"))
    assert (mark.version, mark.HasField("points"), mark.baselines) == (
        marks["Ada"]["version"],
        False,
        [],
    )
    assert not await sees(own)
    await room.change(released=True)
    [mark] = await assignments.marks(store_seen_by(store, ada), ada, AssignmentName(name="work"))
    assert (mark.name, mark.points, await sees(own), await sees(other)) == ("Ada", 10, True, False)


async def test_a_withdrawn_bot_has_no_mark_until_that_is_undone(room, stage, store):
    await room.assign()
    await room.play_out(11)
    request = WithdrawFromAssignmentRequest(assignment=room.named(), who="Bo", reason="copied")
    bot = await assignments.withdraw(store, request)
    assert column(await room.marks(), "points") == [None, None, 10, 0]
    assert (await stage.show("ai-work-final"))["withdrawn"] == [
        {"bot": bot.name, "reason": "copied"}
    ]
    request.undo, request.who = True, bot.name
    await assignments.withdraw(store, request)
    assert column(await room.marks(), "points") == [10, 10, 10, 0]


async def test_a_void_match_is_made_up_for(room, store):
    await room.assign()
    await room.play_out(11)
    [match] = (await room.marks())["Cy"]["baselines"][0]["matches"]
    await rulings.void(store, match, "a power cut")
    assert (await room.marks())["Cy"]["state"] == "playing"
    await room.play_out()
    [baseline] = (await room.marks())["Cy"]["baselines"]
    assert (baseline["games"], match in baseline["matches"]) == (20, False)


async def test_in_a_game_for_three_both_opponents_are_the_baseline(room, stage, store):
    made = await room.assign(game="three-handed", max_games=12, final="FINAL_FORMAT_NONE")
    await room.play_out(11)
    await stage.runner()
    copy = await store.trials.claim("u1")
    await store.trials.finish("u1", copy, failure="", output="")
    await room.play_out()
    assert (await room.marks())["Cy"]["baselines"][0]["games"] == 12
    for result in await stage.log():
        assert set(made.baselines[0].bots) < {each.bot for each in result.entrants}


async def test_marking_waits_for_a_baseline_and_says_why(room, store):
    await room.assign()
    await room.change(baselines=[EASY, EVEN])
    await room.play_out(11)
    report = await assignments.report(store, await assignments.find(store, room.named()), ORGANISER)
    assert "no upload: use `arena bot submit FILE --name 'ai-work-even'`" in report.held_up_by
    assert (await room.marks())["Ada"]["state"] == "playing"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"baselines": []}, "at least one --baseline"),
        ({"baselines": [EASY, EASY]}, "same name"),
        ({"baselines": [{"name": "none"}]}, "the baseline 'none'"),
        ({"late_penalty": 5}, "--late-days"),
        ({"max_games": 1}, "from 2 to"),
        ({"game": "three-handed", "final": "FINAL_FORMAT_SWISS"}, "a Swiss"),
    ],
)
async def test_a_refused_assignment_leaves_nothing(room, store, settings, cause):
    bots = await store.bots.all()
    with pytest.raises(InvalidInput, match=cause):
        await room.assign(**settings)
    assert (await store.bots.all(), len(await store.leagues.all())) == (bots, 1)


async def test_two_courses_can_set_the_same_assignment(room, stage, store, tmp_path):
    await room.assign()
    await (await Classroom(stage, tmp_path, "ml").open(Eve="")).assign()
    with pytest.raises(Refused, match="give --course 'ai' or 'ml'"):
        await assignments.find(store, AssignmentName(name="work"))
    assert (await assignments.find(store, AssignmentName(name="ml-work"))).title == "work"


@pytest.fixture
async def other_course(stage, store, tmp_path):
    """The store as its assistant runs it. Its league is `ml-work`."""
    other = await Classroom(stage, tmp_path, "ml").open(Eve="", Flo="")
    await other.submit("Eve"), await other.submit("Flo")
    made = await other.assign()
    return store_run_by(store, Caller("assistant", course=made.course))


@pytest.mark.parametrize("name", ["ai-work-final", "ai-work-marking-2", "AI-work\uff0dFinal"])
async def test_no_staff_can_take_the_name_of_an_assignments_season(room, store, other_course, name):
    await room.assign()
    for staff in (store, other_course):
        with pytest.raises(Refused, match="is kept for an assignment"):
            await create_season(staff, name, "ml-work")
    await create_season(other_course, "ai-work-finale", "ml-work")


@pytest.mark.parametrize("name", ["ai-work-final", "ai-work-marking-2"])
async def test_no_assignment_is_set_whose_seasons_name_is_taken(room, store, other_course, name):
    await create_season(other_course, name, "ml-work")
    course = await store.courses.named("ai")
    room.store = store_run_by(store, Caller("assistant", course=course.id))
    with pytest.raises(AlreadyExists, match=f"already a season named '{name}'"):
        await room.assign()


async def test_an_extension_that_is_taken_back_does_not_outlast_an_earlier_deadline(room, store):
    made = await room.assign(seconds=1000)
    for deadline in (made.deadline + DAY_SECONDS, made.deadline):
        await assignments.extend(store, room.named(), "Ada", deadline)
    await room.change(deadline=made.deadline - 500)
    assert len(set(column(await room.marks(), "deadline"))) == 1


async def test_an_assignment_that_cannot_be_read_holds_up_no_other(room, store):
    broken = await room.assign("first")
    await store.assignments.update(broken.id, lambda stored: replace(stored, league="404"))
    await room.assign(max_games=2)
    await room.play_out(11)
    assert (await room.marks())["Ada"]["state"] == "marked"
