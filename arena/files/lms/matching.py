"""Telling who on a class list a learning system means. What is in doubt is never guessed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple, Protocol, TypeVar

from arena.errors import quoted
from arena.files.lms.words import plain
from arena.names import fold

_SUFFIXES = ("jr", "sr", "ii", "iii", "iv")


class Listed(Protocol):
    """Somebody on a class list: any of the arena's kinds of person will do."""

    @property
    def name(self) -> str: ...
    @property
    def email(self) -> str: ...
    @property
    def student_id(self) -> str: ...


Person = TypeVar("Person", bound=Listed)


class Identity(NamedTuple):
    """What a learning system says of somebody. Any of it may be empty."""

    name: str = ""
    email: str = ""
    student_id: str = ""
    login: str = ""
    system_id: str = ""
    """Canvas's number for a user, or Moodle's for a participant in one assignment."""

    def __str__(self) -> str:
        key = self.email or self.login or self.student_id or self.system_id
        return f"{self.name} ({key})" if self.name and key else self.name or key


class Match(NamedTuple):
    """People are given by their places in the class list."""

    candidates: tuple[int, ...] = ()
    doubt: str = ""
    """Why none of the candidates can be taken."""

    @property
    def person(self) -> int | None:
        return self.candidates[0] if self.candidates and not self.doubt else None


class _Evidence(IntEnum):
    NAME = 1
    MAILBOX = 2
    """The login is what stands before the `@` of an address."""
    KEY = 3


def id_key(student_id: str) -> str:
    """A spreadsheet drops an id's leading zeros, and Brightspace puts a `#` before it."""
    text = fold(student_id).removeprefix("#")
    return text.lstrip("0") or text[:1]


def team_key(team: str) -> str:
    """`Red` and `red.` are one team, and so are `01` and `1`."""
    return id_key(team.rstrip("."))


def spellings(name: str) -> set[str]:
    """The name as `plain` gives it, starting from each of its words: `exampleada` is Canvas's."""
    words = _words(name)
    suffix = words.pop() if len(words) > 2 and words[-1] in _SUFFIXES else ""
    return {"".join([*words[at:], *words[:at], suffix]) for at in range(len(words))}


def match(identities: Sequence[Identity], people: Sequence[Listed]) -> list[Match]:
    """Who each of the identities is: by id, address or login, or else by name.

    A name counts only if one on each side has it, and no id or address tells against it.
    """
    index = _Index(people, identities)
    found = list(map(index.find, identities))
    claims = defaultdict(list)
    for identity, (evidence, each) in zip(identities, found, strict=True):
        for person in each.candidates:
            claims[person].append((evidence, identity))
    matches = []
    for identity, (evidence, each) in zip(identities, found, strict=True):
        if each.person is not None:
            rivals = [other for theirs, other in claims[each.person] if theirs >= evidence]
            rivals.remove(identity)
            # Somebody who is in two sections may be listed twice.
            if rivals and (evidence < _Evidence.KEY or set(rivals) != {identity}):
                name = quoted(people[each.person].name)
                each = each._replace(doubt=f"{quoted(str(rivals[0]))} may be {name} too")
        matches.append(each)
    return matches


class _Index:
    def __init__(self, people: Sequence[Listed], identities: Sequence[Identity]) -> None:
        self._people = people
        self._ids = _places([id_key(each.student_id)] for each in people)
        self._addresses = _places([fold(each.email)] for each in people)
        self._names = _places(spellings(each.name) for each in people)
        domains = Counter(address.partition("@")[2] for address in self._addresses)
        self._domain = max(domains, key=domains.__getitem__, default="")
        logins = {id_key(each.login) for each in identities}
        self._ids_are_logins = 2 * len(logins & self._ids.keys()) > len(self._ids)

    def find(self, who: Identity) -> tuple[_Evidence, Match]:
        namesakes = self._names.get(plain(who.name), set())
        # A system's own number may be a student's id by chance, so it needs the name too.
        keyed = namesakes & self._ids.get(id_key(who.system_id), set())
        for key in (who.student_id, who.login, who.email):
            keyed |= self._ids.get(id_key(key), set()) | self._addresses.get(fold(key), set())
        mailboxes = self._addresses.get(f"{fold(who.login)}@{self._domain}", set())
        if keyed:
            return _Evidence.KEY, self._judged(who, keyed, _Evidence.KEY)
        if mailboxes:
            return _Evidence.MAILBOX, self._judged(who, mailboxes, _Evidence.MAILBOX)
        return _Evidence.NAME, self._judged(who, namesakes, _Evidence.NAME)

    def _judged(self, who: Identity, places: set[int], evidence: _Evidence) -> Match:
        candidates = tuple(sorted(places))
        if len(candidates) > 1:
            shared = "that name" if evidence == _Evidence.NAME else "that id, address or login"
            return Match(candidates, f"{len(candidates)} people on the class list have {shared}")
        if not candidates:
            return Match()
        person = self._people[candidates[0]]
        against = self._differences(who, person)
        # People have second addresses and nicknames, so one difference does not outweigh a key.
        if len(against) > (evidence == _Evidence.KEY):
            return Match(candidates, f"{quoted(person.name)} has another {' and '.join(against)}")
        return Match(candidates)

    def _differences(self, who: Identity, person: Listed) -> list[str]:
        ids = {id_key(each) for each in (who.student_id, who.login)} - {""}
        has_id = who.student_id or (who.login and self._ids_are_logins)
        addresses = {fold(each) for each in (who.email, who.login) if "@" in each}
        names_meet = any(word in plain(who.name) for word in _words(person.name))
        differs = {
            "name": plain(who.name) and not names_meet,
            "id": person.student_id and has_id and id_key(person.student_id) not in ids,
            "address": person.email and addresses and fold(person.email) not in addresses,
        }
        return [what for what, does in differs.items() if does]


def _places(keys: Iterable[Iterable[str]]) -> dict[str, set[int]]:
    places: dict[str, set[int]] = {}
    for place, theirs in enumerate(keys):
        for key in filter(None, theirs):
            places.setdefault(key, set()).add(place)
    return places


def _words(name: str) -> list[str]:
    return list(filter(None, map(plain, re.split(r"[\s,]+", name))))
