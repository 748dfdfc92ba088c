from datetime import UTC, datetime, timedelta, timezone
from stat import S_IFREG

import pytest

from arena.errors import InvalidInput
from arena.files.lms.hand_ins import Timing, plan_collection
from arena.files.lms.submissions import Download, Submission
from arena.files.uploads.members import Member
from arena.units import DAY_SECONDS
from arena.v1.assignments_pb2 import StudentMark

NOON = datetime(2030, 5, 1, 12)
DEADLINE = NOON.replace(tzinfo=UTC).timestamp() + 0.5
TIMING = Timing(DEADLINE)
CLASS = [
    StudentMark(name="Ada Example", team="Red", bot="red", deadline=DEADLINE),
    StudentMark(name="Bo Sample", team="Red", bot="red", deadline=DEADLINE),
    StudentMark(name="Cy Specimen", bot="cy", deadline=DEADLINE + DAY_SECONDS),
    StudentMark(name="Di Dummy", deadline=DEADLINE),
]


def sent(name, **when):
    file = Member(("bot.py",), S_IFREG, len(name), lambda: iter([name.encode()]))
    return Submission(name, "", files=[file], **when)


def plan(*submissions, timing=TIMING, days=5):
    download = Download(list(submissions), [])
    return plan_collection(download, CLASS, timing, DEADLINE + days * DAY_SECONDS)


@pytest.mark.parametrize(
    ("when", "timing", "days"),
    [
        ({}, TIMING, 0),
        ({"late": True}, TIMING, 1),
        ({"late": True}, TIMING._replace(late=3), 3),
        ({"late": True}, TIMING._replace(late=0), 0),
        ({"uploaded": NOON}, TIMING._replace(zone=UTC), 0),
        ({"uploaded": NOON}, TIMING._replace(zone=timezone(timedelta(hours=-1))), 1),
        ({"uploaded": NOON + timedelta(2)}, TIMING._replace(ignore=True), 0),
    ],
)
def test_how_late_a_submission_is_follows_from_what_the_zip_says(when, timing, days):
    [hand_in] = plan(sent("Ada Example", **when), timing=timing).hand_ins
    assert (hand_in.bot, hand_in.sent_by, hand_in.days_late) == ("red", "Ada Example", days)


def test_a_time_with_no_zone_is_not_guessed():
    with pytest.raises(InvalidInput, match="--timezone"):
        plan(sent("Ada Example", uploaded=NOON))


def test_an_extension_covers_a_late_mark():
    assert plan(sent("Cy Specimen", late=True)).hand_ins[0].days_late == 0


def test_teammates_different_work_is_taken_in_its_order_and_only_if_it_has_one():
    ordered = plan(sent("Ada Example", late=True), sent("Bo Sample", late=False))
    assert [each.sent_by for each in ordered.hand_ins] == ["Bo Sample", "Ada Example"]
    level = plan(sent("Ada Example"), sent("Bo Sample"))
    assert (level.hand_ins, len(level.left_out)) == ([], 2)


def test_nothing_is_dated_in_the_future_or_given_to_somebody_with_no_bot():
    early = plan(sent("Ada Example"), sent("Cy Specimen", late=True), sent("Di Dummy"), days=-1)
    assert [each.time for each in early.hand_ins] == [None]
    late, botless = (each.why for each in early.left_out)
    assert "cannot be so late yet" in late
    assert "needs an extension" in botless
