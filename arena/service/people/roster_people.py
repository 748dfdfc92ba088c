"""Telling who each row of a class list is: somebody new, somebody known, or a repeated row."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from arena.errors import InvalidInput, about, quoted
from arena.files.lms.matching import id_key
from arena.names import check_name, fold, is_printable
from arena.store.roster import Person
from arena.v1.roster_pb2 import RosterRow

_LONGEST = 200
_FIELDS = {
    "name": "name",
    "email": "e-mail address",
    "student_id": "student id",
    "section": "section",
    "team": "team",
    "bot": "bot",
}
_EMAIL = re.compile(r'[^\s@,;<>"]+@[^\s@,;<>"]+')


class ListedPerson(NamedTuple):
    """A row, and the person as it finds and leaves them."""

    number: int
    row: RosterRow
    before: Person | None
    after: Person

    @property
    def is_new(self) -> bool:
        """Whether they have no token: somebody who was dropped has none either."""
        return not self.before or bool(self.before.dropped)


_KEYS: dict[str, Callable[[str], str]] = {"student_id": id_key, "email": fold}


def recognise(rows: Sequence[RosterRow], people: Sequence[Person]) -> list[ListedPerson]:
    """A person is known by their student id or their e-mail address, or else by their name."""
    distinct = _distinct(rows)
    known = _by_keys(distinct, people)
    known |= _by_names(distinct, people, known)
    return [
        ListedPerson(number, row, known.get(number), _corrected(known.get(number), row))
        for number, row in distinct.items()
    ]


def _check(row: RosterRow) -> None:
    if not row.name.strip():
        raise InvalidInput(f"{row.place} has no name")
    for field, what in _FIELDS.items():
        if len(value := getattr(row, field)) > _LONGEST or not is_printable(value):
            raise InvalidInput(
                f"{row.place}: the {what} must be at most {_LONGEST} printable characters, and "
                f"{quoted(value)} is not"
            )
    if row.email and not _EMAIL.fullmatch(row.email):
        raise InvalidInput(f"{row.place}: {quoted(row.email)} is not one e-mail address")
    if row.bot:
        with about(row.place):
            row.bot = check_name(row.bot, "bot's name")


def _keys(each: RosterRow | Person) -> dict[str, str]:
    return {field: key(value) for field, key in _KEYS.items() if (value := getattr(each, field))}


def _distinct(rows: Sequence[RosterRow]) -> dict[int, RosterRow]:
    seen: dict[tuple[str, str], RosterRow] = {}
    distinct, any_keys = {}, any(map(_keys, rows))
    for number, row in enumerate(rows):
        _check(row)
        if any_keys and not _keys(row):
            raise InvalidInput(
                f"{row.place}, {quoted(row.name)}, has no e-mail address and no student id, as "
                "the others have: give one, or remove the row"
            )
        for key in (_keys(row) or {"name": fold(row.name)}).items():
            if (first := seen.setdefault(key, row)) is not row:
                _check_repeats(first, row, key[0])
                break
        else:
            distinct[number] = row
    return distinct


def _check_repeats(first: RosterRow, row: RosterRow, shared: str) -> None:
    start = f"{row.place} has the same {_FIELDS[shared]} as {first.place}"
    if shared == "name":
        raise InvalidInput(f"{start}: add e-mail addresses or student ids to tell them apart")
    for field, what in _FIELDS.items():
        key = _KEYS.get(field, fold)
        if key(getattr(first, field)) != key(getattr(row, field)):
            raise InvalidInput(f"{start}, {quoted(getattr(row, shared))}, but another {what}")


def _by_keys(rows: dict[int, RosterRow], people: Sequence[Person]) -> dict[int, Person]:
    holders = {key: person for person in people for key in _keys(person).items()}
    known, claims = {}, dict[Person, RosterRow]()
    for number, row in rows.items():
        found = list(dict.fromkeys(holders[key] for key in _keys(row).items() if key in holders))
        if len(found) > 1:
            raise InvalidInput(
                f"{row.place} has the student id of {quoted(found[0].name)} and the e-mail "
                f"address of {quoted(found[1].name)}, who were imported as two people"
            )
        for person in found:
            if (first := claims.setdefault(person, row)) is not row:
                raise InvalidInput(
                    f"{first.place} and {row.place} are both {quoted(person.name)}, one by "
                    "student id and one by e-mail address"
                )
            if fold(row.name) != fold(person.name) and _clashes(row, person):
                raise InvalidInput(
                    f"{row.place} has the e-mail address or the student id of "
                    f"{quoted(person.name)}, but not the other, nor their name: if it is they, "
                    "correct one thing at a time"
                )
            known[number] = person
    return known


def _by_names(
    rows: dict[int, RosterRow], people: Sequence[Person], known: dict[int, Person]
) -> dict[int, Person]:
    claimed, namesakes = set(known.values()), defaultdict(list)
    for person in people:
        if person not in claimed:
            namesakes[fold(person.name)].append(person)
    # In a whole list, a namesake with another address is a correction. In a list of latecomers, or
    # with another address and another id as well, it is somebody else.
    most_clashes = 1 if 2 * len(known) >= len(rows) else 0
    found, claims = {}, dict[Person, RosterRow]()
    for number, row in rows.items():
        if number in known:
            continue
        likely = [each for each in namesakes[fold(row.name)] if _clashes(row, each) <= most_clashes]
        if len(likely) > 1 or (likely and claims.setdefault(likely[0], row) is not row):
            raise InvalidInput(
                f"{row.place}: it is not clear which {quoted(row.name)} this is: list each one "
                "who has been imported, with the details that `arena roster list` shows"
            )
        if likely:
            found[number] = likely[0]
    return found


def _clashes(row: RosterRow, person: Person) -> int:
    theirs = _keys(person)
    return sum(theirs.get(field, key) != key for field, key in _keys(row).items())


def _corrected(before: Person | None, row: RosterRow) -> Person:
    before = before or Person("", "")
    lost_zeros = before.student_id.lstrip("0") == row.student_id
    return replace(
        before,
        name=row.name,
        email=row.email or before.email,
        student_id=row.student_id if row.student_id and not lost_zeros else before.student_id,
        section=row.section or before.section,
        team=row.team if row.HasField("team") else before.team,
        dropped=0,
    )
