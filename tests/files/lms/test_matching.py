"""Who on a class list a learning system means."""

import pytest

from arena.files.lms.matching import Identity, match

ADA = Identity("Ada Example", "aexample@example.org", "007")
CLASS = [
    ADA,
    Identity("Zoë van Sample Jr.", "zoe@example.org", "8"),
    Identity("Cy Twin", "cy1@example.org", "9"),
    Identity("Cy Twin", "cy2@example.org", "10"),
    Identity("Di Dummy", "di@elsewhere.example"),
]


@pytest.mark.parametrize(
    ("who", "person"),
    [
        (Identity(student_id="#7"), 0),
        (Identity(login="007"), 0),
        (Identity(email="AExample@example.org"), 0),
        (Identity(login="aexample@example.org"), 0),
        (Identity(login="aexample"), 0),
        (Identity("Ada Married", "private@example.net", "007"), 0),
        (Identity("Example Ada"), 0),
        (Identity("vansamplezoejr"), 1),
        (Identity("Cy Twin", system_id="10"), 3),
        (Identity("Di Dummy", student_id="11"), 4),
    ],
)
def test_somebody_is_known_by_id_address_or_login_or_else_by_name(who, person):
    assert match([who], CLASS)[0].person == person


@pytest.mark.parametrize(
    ("who", "doubt"),
    [
        (Identity("Cy Twin"), "2 people on the class list have that name"),
        (Identity(email="zoe@example.org", student_id="7"), "have that id, address or login"),
        (Identity("Ada Example", student_id="70"), "'Ada Example' has another id"),
        (Identity("Ada Example", "other@example.org"), "has another address"),
        (Identity("Ed Other", "ed@example.org", "7"), "has another name and address"),
        (Identity("Ed Other", login="aexample"), "has another name"),
        (Identity("Ed Other", system_id="7"), ""),
        (Identity(login="di"), ""),
        (Identity(), ""),
    ],
)
def test_what_is_in_doubt_is_not_guessed(who, doubt):
    [found] = match([who], CLASS)
    assert (found.person, bool(found.doubt)) == (None, bool(doubt))
    assert doubt in found.doubt


@pytest.mark.parametrize(
    ("rows", "people"),
    [
        ([Identity(ADA.name), Identity(ADA.name)], [None, None]),
        ([Identity(ADA.name), Identity(student_id="7")], [None, 0]),
        ([Identity(email=ADA.email), Identity(student_id="7")], [None, None]),
        ([ADA, ADA], [0, 0]),
    ],
)
def test_two_rows_are_one_person_only_if_they_say_the_same(rows, people):
    assert [each.person for each in match(rows, CLASS)] == people


def test_another_login_tells_against_a_name_where_the_ids_are_logins():
    people = [Identity(name, student_id=name.lower()) for name in ("Ada", "Bo", "Cy")]
    rows = [Identity("Ada", login="ada"), Identity("Bo", login="bo"), Identity("Cy", login="cy2")]
    assert [each.person for each in match(rows, people)] == [0, 1, None]
