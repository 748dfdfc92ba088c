"""Telling whose each downloaded submission is: which person's, or which team's."""

from collections import defaultdict
from collections.abc import Sequence, Set
from hashlib import sha256
from typing import Generic, NamedTuple, Protocol, TypeVar

from arena.errors import InvalidInput, quoted
from arena.files.lms import words
from arena.files.lms.matching import Identity, Listed, Match, match, spellings, team_key
from arena.files.lms.submissions import Submission
from arena.files.lms.words import plain


class ListedInTeam(Listed, Protocol):
    @property
    def team(self) -> str: ...


Person = TypeVar("Person", bound=ListedInTeam)


class Matched(NamedTuple, Generic[Person]):
    submission: Submission
    people: list[Person]
    """Those whose bot it is: one person, or a whole team."""
    sender: Person | None
    """None if the zip names only the team, or has a copy for each of its members."""


class Ambiguous(NamedTuple, Generic[Person]):
    submission: Submission
    candidates: list[Person]
    why: str


class Submitters(NamedTuple, Generic[Person]):
    matched: list[Matched[Person]]
    """If a bot has several, they came at different times, and the earlier come first."""
    ambiguous: list[Ambiguous[Person]]
    unmatched: list[Submission]
    """Those that name nobody on the class list."""
    missing: list[Person]
    """Those for whom nothing is in `matched`."""


def match_submitters(
    submissions: Sequence[Submission], people: Sequence[Person], directory: Sequence[Identity] = ()
) -> Submitters[Person]:
    """Match by the names of people and of teams, which is all that a zip has in common with a list.

    A `directory` tells namesakes apart, and finds those whose name is hidden or has changed. It is
    `read_identities` of Canvas's gradebook, or of this assignment's grading worksheet in Moodle.

    Teammates' submissions count as one if they have the same files. Those that differ are
    ambiguous, unless the zip tells which came first.
    """
    owners, teams = defaultdict[str | int, list[int]](list), defaultdict[str, set[str]](set)
    for place, person in enumerate(people):
        owners[team_key(person.team) or place].append(place)
        teams[plain(person.team)].add(team_key(person.team))
    teams.pop("", None)
    numbered = {each.system_id: each for each in directory if each.system_id}
    names = {spelling for person in people for spelling in spellings(person.name)}
    labels = [_group_and_name(each.name, teams.keys(), names) for each in submissions]
    identities = [
        _identity(name, each.system_id, numbered)
        for each, (_, name) in zip(submissions, labels, strict=True)
    ]
    matches = match(identities, people)
    found = Submitters[Person]([], [], [], [])
    sent = defaultdict[str | int, list[Matched[Person]]](list)
    for submission, (group, _), matched in zip(submissions, labels, matches, strict=True):
        # Every team that it may be from, and the person if they are in none.
        whose: set[str | int] = {team_key(people[at].team) or at for at in matched.candidates}
        whose |= teams.get(group, set())
        if not whose:
            found.unmatched.append(submission)
        elif why := _doubt(matched, len(whose), submission):
            members = {at for team in teams.get(group, ()) for at in owners[team]}
            candidates = [people[at] for at in sorted({*matched.candidates, *members})]
            found.ambiguous.append(Ambiguous(submission, candidates, why))
        else:
            sender = None if matched.person is None else people[matched.person]
            owner = whose.pop()
            sent[owner].append(Matched(submission, [people[at] for at in owners[owner]], sender))
    for owner in owners:
        if not _settle(sent[owner], found):
            found.missing.extend(people[at] for at in owners[owner])
    return found


def _group_and_name(label: str, teams: Set[str], names: Set[str]) -> tuple[str, str]:
    """What may be a group, as `plain` gives it, and what may be a person.

    Older Moodles have a copy for each member of a group, as `Red-Ada Example`.
    """
    for at in (at for at, char in enumerate(label) if char == "-"):
        group, name = plain(label[:at]), label[at + 1 :]
        is_person = plain(name) in names or words.PARTICIPANT.fullmatch(name)
        if is_person and (group in teams or group in words.NO_TEAM):
            return group, name
    return plain(label), label


def _identity(name: str, number: str, directory: dict[str, Identity]) -> Identity:
    """Moodle numbers its groups apart from its participants, so the name must fit the number."""
    known, is_hidden = directory.get(number), words.PARTICIPANT.fullmatch(name.rpartition("-")[2])
    if known and (is_hidden or any(each in plain(name) for each in spellings(known.name))):
        return known
    return Identity(name, system_id=number)


def _doubt(matched: Match, bots: int, submission: Submission) -> str:
    several = f"{quoted(submission.name)} fits people who have different bots"
    return matched.doubt or (several if bots > 1 else "")


def _settle(sent: list[Matched[Person]], found: Submitters[Person]) -> bool:
    """Of all that was sent for one bot, add those that can count. Returns whether there are any."""
    sent = sorted([each for each in sent if each.submission.files] or sent[:1], key=_when)
    copies = defaultdict[object, list[Matched[Person]]](list)
    for each in sent:
        copies[_contents(each.submission) if sent[1:] else None].append(each)
    firsts = [first._replace(sender=None) if rest else first for first, *rest in copies.values()]
    if len(set(map(_when, firsts))) < len(firsts):
        why = f"{len(sent)} submissions are for one bot, and their files differ"
        found.ambiguous.extend(Ambiguous(each.submission, each.people, why) for each in sent)
        return False
    found.matched.extend(firsts)
    return bool(firsts)


def _when(matched: Matched[Person]) -> tuple[bool, float]:
    late, uploaded = matched.submission.late, matched.submission.uploaded
    return bool(late), uploaded.timestamp() if uploaded else 0


def _contents(submission: Submission) -> object:
    digests = set()
    for file in submission.files:
        digest = sha256()
        try:
            for piece in file.read():
                digest.update(piece)
        except InvalidInput:
            return object()  # What is damaged is like nothing else.
        digests.add((file.path, digest.digest()))
    return frozenset(digests)
